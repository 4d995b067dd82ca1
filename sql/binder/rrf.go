package binder

import (
	"cmp"
	"slices"

	"searchd/engine/column"
	"searchd/engine/convert"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/plan"
)

// rankConstant damps the lead of the first few places, as in the paper that introduced the fusion.
const rankConstant = 60

// rrf is the table function that fuses rankings by reciprocal rank. Its rows come best first: key, score,
// and the key's rank in each ranking, from 1, or 0 where it is absent.
func (s *scope) rrf(f *ast.TableFunction) (relation, error) {
	rankings, keyType, err := s.rankings(f.Call.Args)
	if err != nil {
		return relation{}, err
	}
	type fused struct {
		first uint32 // where the key first stands among all the rankings' rows
		score float64
		ranks []uint64
	}
	var rows []fused
	all, places := column.New(keyType), map[string]int{}
	for i, ranking := range rankings {
		keys := column.Keys([]column.Column{ranking}, ranking.Len())
		for rank := range ranking.Len() {
			place, known := places[string(keys.At(rank))]
			if !known {
				place, rows = len(rows), append(rows, fused{first: uint32(all.Len() + rank), ranks: make([]uint64, len(rankings))})
				places[string(keys.At(rank))] = place
			}
			if row := &rows[place]; row.ranks[i] == 0 {
				row.ranks[i], row.score = uint64(rank+1), row.score+1/float64(rankConstant+rank+1)
			}
		}
		all.Append(ranking)
	}
	byKey := column.Compare(all, all, column.SortKey{})
	slices.SortFunc(rows, func(a, b fused) int { return cmp.Or(cmp.Compare(b.score, a.score), byKey(int(a.first), int(b.first))) })

	firsts, scores, ranks := make([]uint32, len(rows)), make([]float64, len(rows)), column.VectorOf[uint64]()
	for i, row := range rows {
		firsts[i], scores[i], ranks.Values = row.first, row.score, append(ranks.Values, row.ranks...)
	}
	columns := []plan.Column{s.query.NewColumn("key", keyType), s.query.NewColumn("score", types.Float64), s.query.NewColumn("ranks", types.Array(types.UInt64))}
	block := column.Block{Rows: len(rows), Columns: []column.Column{
		all.Take(firsts), column.VectorOf(scores...), &column.Array{Offsets: column.EvenOffsets(len(rows), len(rankings)), Elems: ranks},
	}}
	return relation{node: plan.NewSource("rrf", columns, block), columns: sourceColumns(columns, qualifier{alias: f.Alias})}, nil
}

// rankings runs each subquery, and returns their first columns in one type.
func (s *scope) rankings(args []ast.Expr) (rankings []column.Column, keyType *types.Type, err error) {
	var keyTypes []*types.Type
	for _, arg := range args {
		subquery, ok := arg.(*ast.Subquery)
		if !ok {
			return nil, nil, errcode.BadArguments.Errorf("each argument of rrf must be a subquery in parentheses, whose first column is the key")
		}
		bound, err := s.standalone(subquery.Query)
		if err != nil {
			return nil, nil, err
		}
		block, err := s.env.Subquery(bound)
		if err != nil {
			return nil, nil, err
		}
		rankings, keyTypes = append(rankings, block.Columns[0]), append(keyTypes, bound.Header[0].Type)
	}
	if len(args) == 0 {
		return nil, nil, errcode.NumberOfArgumentsDoesntMatch.Errorf("rrf needs at least one subquery")
	}
	keyType, err = types.Common(keyTypes...)
	for i := 0; i < len(rankings) && err == nil; i++ {
		rankings[i], err = convert.Column(rankings[i], keyTypes[i], keyType)
	}
	return rankings, keyType, err
}
