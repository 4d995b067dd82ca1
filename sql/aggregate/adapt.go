package aggregate

import (
	"searchd/engine/column"
)

// adapter changes what goes into a function or what comes out of it.
type adapter struct {
	States
	add    func(inner States, b Batch) error
	result func(inner Merge) (column.Flat, error)
	err    error // of the first batch that failed
}

func adapting(inner func() States, add func(States, Batch) error, result func(Merge) (column.Flat, error)) func() States {
	return func() States { return &adapter{States: inner(), add: add, result: result} }
}

// after shows a function the rows that prepare makes of each batch.
func after(prepare func(Batch) (Batch, error), inner func() States) func() States {
	return adapting(inner, func(s States, b Batch) error {
		b, err := prepare(b)
		if err == nil && b.Args.Rows > 0 {
			s.Add(b)
		}
		return err
	}, Merge.Finish)
}

// then passes the results of a function through change.
func then(inner func() States, change func(column.Flat) (column.Flat, error)) func() States {
	return adapting(inner, addAsIs, func(m Merge) (column.Flat, error) {
		results, err := m.Finish()
		if err != nil {
			return nil, err
		}
		return change(results)
	})
}

func addAsIs(s States, b Batch) error {
	s.Add(b)
	return nil
}

func (a *adapter) Add(b Batch) {
	if a.err == nil {
		a.err = a.add(a.States, b)
	}
}

// unwrap returns the merge of what adapters hold, unless one has failed.
func unwrap(m Merge) (Merge, error) {
	for _, s := range m.States {
		if err := s.(*adapter).err; err != nil {
			return m, err
		}
	}
	return m.of(func(s States) States { return s.(*adapter).States }), nil
}

func (a *adapter) finish(m Merge) (column.Flat, error) {
	inner, err := unwrap(m)
	if err != nil {
		return nil, err
	}
	return a.result(inner)
}

func (a *adapter) summarize(m Merge) (Batch, error) {
	inner, err := unwrap(m)
	if err != nil {
		return Batch{}, err
	}
	return a.States.summarize(inner)
}
