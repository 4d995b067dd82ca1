package sql

import (
	"slices"
	"time"

	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/binder"
	"searchd/sql/explain"
	"searchd/sql/plan"
)

func (r *run) explain(s *ast.Explain) error {
	options, err := r.explainOptions(s)
	if err != nil {
		return err
	}
	query, isQuery := s.Statement.(*ast.Query)
	switch {
	case s.Kind == ast.ExplainAST:
		return r.answerLines("explain", ast.Dump(maskedStatement(s.Statement))...)
	case s.Kind == ast.ExplainSyntax:
		return r.answerLines("explain", ast.Format(s.Statement))
	case !isQuery:
		return errcode.IncorrectQuery.Errorf("only a SELECT has a plan to explain")
	}
	started := time.Now()
	q, err := r.bind(func(env *binder.Env) (*plan.Query, error) { return binder.Query(env, query) })
	if err != nil {
		return err
	}
	if s.Kind == ast.ExplainQueryTree {
		return r.answerLines("explain", explain.QueryTree(q)...)
	}
	if err := r.optimize(q); err != nil {
		return err
	}
	var lines []string
	switch s.Kind {
	case ast.ExplainEstimate:
		return r.answer(explain.Estimate(q))
	case ast.ExplainPipeline:
		lines = explain.Pipeline(q, r.execution.Threads())
	case ast.ExplainWhatIf:
		lines, err = explain.WhatIf(r.ctx, q, r.trials)
	case ast.ExplainAnalyze:
		lines, err = r.analyze(q, options, time.Since(started))
	default:
		lines, err = r.explainPlan(q, options)
	}
	if err != nil {
		return err
	}
	return r.answerLines("explain", lines...)
}

func (r *run) explainOptions(s *ast.Explain) (explain.Options, error) {
	options := explain.Options{Indexes: s.Kind == ast.ExplainAnalyze, Legacy: r.settings.ExplainLayout == "legacy"}
	for _, option := range s.Options {
		value, ok := option.Value.(*ast.Literal)
		switch {
		case !ok || value.Kind != ast.UintLiteral && value.Kind != ast.BoolLiteral:
			return options, errcode.BadArguments.Errorf("the EXPLAIN option %s must be 0 or 1", option.Name)
		case option.Name == "indexes":
			options.Indexes = value.Uint != 0
		case option.Name == "header":
			options.Header = value.Uint != 0
		case option.Name == "pretty":
			options.Legacy = value.Uint == 0
		case !slices.Contains([]string{"actions", "description", "compact"}, option.Name): // a plan always has these
			return options, errcode.NotImplemented.Errorf("the EXPLAIN option %s is not supported", option.Name)
		}
	}
	return options, nil
}

// explainPlan runs the searches, since each chooses its method from what it finds.
func (r *run) explainPlan(q *plan.Query, options explain.Options) ([]string, error) {
	err := plan.EachRanked(q.Root, func(search *plan.Ranked) error {
		_, err := r.execution.Collect(search)
		return err
	})
	if err != nil {
		return nil, err
	}
	return explain.Plan(q, options), nil
}

func (r *run) analyze(q *plan.Query, options explain.Options, planning time.Duration) ([]string, error) {
	started := time.Now()
	steps, err := r.execution.Analyze(q.Root)
	if err != nil {
		return nil, err
	}
	stats := r.execution.Stats()
	options.Run = &explain.Run{
		Profile: steps, Planning: planning, Execution: time.Since(started),
		ReadRows: stats.ReadRows, ReadBytes: stats.ReadBytes, PeakMemory: stats.PeakMemory,
	}
	return explain.Plan(q, options), nil
}
