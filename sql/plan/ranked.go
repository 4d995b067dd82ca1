package plan

import (
	"context"
	"fmt"
	"slices"
	"time"

	"searchd/engine"
	"searchd/internal/bitmap"
	"searchd/internal/topk"
)

// Ranker finds the rows of a table that come first by some function, without computing it for them all.
type Ranker interface {
	// Rank searches the allowed rows of each part, where a nil bitmap allows all. It may return more than
	// o.K hits. Their scores are the function's values, negated if greater values come first.
	Rank(ctx context.Context, allowed []bitmap.Bitmap, o topk.Options) ([]topk.Hit, topk.Stats, error)
	// Method names how the last call searched, and Describe says more.
	Method() string
	Describe() []string
}

// Ranked yields, in order, the address and value of the K first rows of a Scan, whose columns it leaves unread.
type Ranked struct {
	leaf
	Scan           *Scan
	Call           *Call // that gives the value
	Ranker         Ranker
	Descending     bool
	K              int
	KeepTies       bool
	Address, Value Column

	// The executor sets these: the rows of each part that pass the filter, and the first of them.
	Allowed []bitmap.Bitmap
	Hits    []topk.Hit
}

// Outputs implements Node.
func (r *Ranked) Outputs() []Column { return []Column{r.Address, r.Value} }

// Explain describes the step, once it has run.
func (r *Ranked) Explain(expr func(Expr) string) (title string, details []string) {
	details = []string{"Rank by: " + expr(r.Call), fmt.Sprint("Limit ", r.K)}
	for _, lookup := range r.Scan.Lookups {
		details = append(details, lookup.String())
	}
	if r.Scan.Filter != nil {
		details = append(details, "Prewhere filter column: "+expr(r.Scan.Filter))
	}
	return fmt.Sprintf("Search (%s)", r.Scan.Table.Name), append(details, r.Ranker.Describe()...)
}

// Widening runs its input again with a larger K for the Ranked within, until that yields enough rows or there are no more.
type Widening struct {
	Unary
	Ranked *Ranked
	Enough int
	// If the input is a LIMIT BY of stored columns, these are set, and the search can leave out full groups.
	By   *LimitBy
	Keys []StoredColumn
}

// Stored returns the stored column that e is nothing but a reference to.
func (s *Scan) Stored(e Expr) (engine.ColumnRef, bool) {
	if ref, ok := e.(*Ref); ok {
		for _, columns := range [...][]StoredColumn{s.Columns, s.FilterColumns} {
			if i := slices.IndexFunc(columns, func(c StoredColumn) bool { return c.ID == ref.ID }); i >= 0 {
				return columns[i].Source, true
			}
		}
	}
	return engine.ColumnRef{}, false
}

// ScanOf returns the Scan that n is or searches, or nil.
func ScanOf(n Node) *Scan {
	if ranked, ok := n.(*Ranked); ok {
		return ranked.Scan
	}
	scan, _ := n.(*Scan)
	return scan
}

// EachRanked calls visit for each search under n, until one fails.
func EachRanked(n Node, visit func(*Ranked) error) error {
	if ranked, ok := n.(*Ranked); ok {
		return visit(ranked)
	}
	for _, input := range n.Inputs() {
		if err := EachRanked(*input, visit); err != nil {
			return err
		}
	}
	return nil
}

// Lookup records that an index cut a table down from one number of rows to another.
type Lookup struct {
	Index         string
	Before, After int
	Elapsed       time.Duration
}

func (l Lookup) String() string {
	return fmt.Sprintf("Text index %s: %d/%d rows", l.Index, l.After, l.Before)
}

// SetFilter replaces the filter with some conditions over its columns.
func (s *Scan) SetFilter(conditions []Expr) error {
	filter, err := And(conditions)
	if err != nil {
		return err
	}
	s.Filter, s.FilterColumns = filter, slices.DeleteFunc(s.FilterColumns, func(c StoredColumn) bool {
		return !Contains(filter, func(e Expr) bool { ref, ok := e.(*Ref); return ok && ref.ID == c.ID })
	})
	return nil
}
