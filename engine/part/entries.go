package part

import "searchd/engine/column"

// Dictionary returns the distinct values of a column, deleted rows included, in order of first
// appearance; or nil if the part does not store it by dictionary.
func (r *Reader) Dictionary(ref ColumnRef) (column.Flat, error) {
	d, err := r.decoder(ref)
	if dictionary, ok := d.(*dictionaryDecoder); ok && hasDictionary(ref.Type) {
		return dictionary.all()
	}
	return nil, err
}
