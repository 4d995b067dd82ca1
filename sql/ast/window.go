package ast

// Window is what follows OVER, or a definition of the WINDOW clause.
type Window struct {
	Base        string // the named window that it extends, or ""
	PartitionBy []Expr
	OrderBy     []Order
	Frame       *Frame
}

// NamedWindow is one definition of the WINDOW clause.
type NamedWindow struct {
	Name   string
	Window *Window
}

// FrameUnit is what the offsets of a frame count.
type FrameUnit string

// The units of a Frame.
const (
	Rows   FrameUnit = "ROWS"
	Range  FrameUnit = "RANGE"
	Groups FrameUnit = "GROUPS"
)

// Frame is Unit BETWEEN Start AND End.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
}

// FrameBound is one end of a frame. Without an Offset it is UNBOUNDED, unless it is the current row.
type FrameBound struct {
	Side   FrameSide
	Offset Expr
}

// FrameSide says where a bound lies.
type FrameSide string

// The sides of a FrameBound.
const (
	Preceding  FrameSide = "PRECEDING"
	CurrentRow FrameSide = "CURRENT ROW"
	Following  FrameSide = "FOLLOWING"
)

// Exprs returns the expressions of w, which may be nil.
func (w *Window) Exprs() (exprs []Expr) {
	if w == nil {
		return nil
	}
	exprs = append(exprs, w.PartitionBy...)
	for _, order := range w.OrderBy {
		exprs = append(exprs, order.Expr)
	}
	if w.Frame != nil {
		exprs = append(exprs, w.Frame.Start.Offset, w.Frame.End.Offset)
	}
	return exprs
}

func (p *printer) over(w *Window) {
	if w.Base != "" && w.PartitionBy == nil && w.OrderBy == nil && w.Frame == nil {
		p.name(w.Base)
	} else {
		p.window(w)
	}
}

func (p *printer) window(w *Window) {
	p.text("(")
	start := len(p.buf)
	keyword := func(present bool, text string) {
		p.textIf(present && len(p.buf) > start, " ")
		p.textIf(present, text)
	}
	if w.Base != "" {
		p.name(w.Base)
	}
	keyword(len(w.PartitionBy) > 0, "PARTITION BY ")
	p.exprs("", w.PartitionBy)
	keyword(len(w.OrderBy) > 0, "ORDER BY ")
	list(p, w.OrderBy, p.order)
	if f := w.Frame; f != nil {
		keyword(true, string(f.Unit)+" BETWEEN ")
		p.frameBound(f.Start)
		p.text(" AND ")
		p.frameBound(f.End)
	}
	p.text(")")
}

func (p *printer) frameBound(b FrameBound) {
	if b.Offset != nil {
		p.operand(b.Offset)
		p.text(" ")
	} else {
		p.textIf(b.Side != CurrentRow, "UNBOUNDED ")
	}
	p.text(string(b.Side))
}
