package collection

import (
	"slices"

	"searchd/engine"
	"searchd/engine/column"
	"searchd/engine/text"
	"searchd/internal/errcode"
	"searchd/sql/ast"
)

// gathered is a copy of the blocks of a result.
type gathered struct{ column.Block }

func (g *gathered) add(block column.Block) error {
	for i, c := range block.Columns {
		if flat := column.Flatten(c); i < len(g.Columns) {
			g.Columns[i].(column.Flat).Append(flat)
		} else {
			g.Columns = append(g.Columns, flat.Take(engine.RowsBetween(0, block.Rows)))
		}
	}
	if g.Rows += block.Rows; g.Size() > MaxAnswerSize {
		return ErrAnswerTooLarge
	}
	return nil
}

// appendPage looks up the fields and snippets of hits, whose columns are those of the key and then a score.
func (r *searchRun) appendPage(hits column.Block) error {
	if hits.Rows == 0 {
		return nil
	}
	keys, scores := hits.Columns[:len(r.c.order)], hits.Columns[len(r.c.order)]
	found, places := gathered{hits}, []uint32(nil)
	if len(r.selected)+len(r.highlighted) == 0 {
		found.Columns = keys
	} else {
		where, err := r.c.among(keys, hits.Rows)
		if err != nil {
			return err
		}
		found = gathered{}
		query := ast.NewQuery(&ast.Select{Columns: slices.Concat(idents(r.c.order), idents(r.selected), r.snippets()), From: r.c.table(), Where: where})
		if err := r.query(query, found.add); err != nil {
			return err
		}
		if places, err = placesOf(keys, found.Block); err != nil {
			return err
		}
		found.Block = found.Take(places)
	}
	var id []column.Column
	if r.c.Key != nil {
		id = keys[:1]
	}
	return r.appendHits(scored, column.Block{Rows: hits.Rows, Columns: slices.Concat(id, found.Columns[len(keys):], []column.Column{scores})})
}

// among returns a condition that holds for some keys, in a form that finds their rows without a scan.
func (c *Collection) among(keys []column.Column, rows int) (ast.Expr, error) {
	terms := make([]ast.Expr, len(keys))
	for i, f := range c.order {
		values, write := make([]ast.Expr, rows), text.NewPrinter(f.Column.Type, keys[i], text.Raw)
		for row := range values {
			var err error
			if values[row], err = f.constant(string(write(nil, row))); err != nil {
				return nil, err
			}
		}
		terms[i] = ast.NewCall("in", ast.NewIdent(f.Name), ast.NewCall("tuple", values...))
	}
	return all(terms), nil
}

// placesOf returns the row of found, whose first columns are keys too, that has each of keys.
func placesOf(keys []column.Column, found column.Block) ([]uint32, error) {
	wanted, rows := column.Keys(keys, keys[0].Len()), map[string][]uint32{}
	if found.Rows > 0 {
		present := column.Keys(found.Columns[:len(keys)], found.Rows)
		for row := range found.Rows {
			rows[string(present.At(row))] = append(rows[string(present.At(row))], uint32(row))
		}
	}
	places := make([]uint32, wanted.Len())
	for i := range places {
		same := rows[string(wanted.At(i))]
		if len(same) != 1 {
			return nil, errcode.BadArguments.Errorf("%d rows have the key of one hit, and a hybrid search needs keys that are unique", len(same))
		}
		places[i] = same[0]
	}
	return places, nil
}
