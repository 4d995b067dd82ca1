package jsonscan

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func value(s *Scanner) (v any, err error) {
	switch s.Peek() {
	case '{':
		object := map[string]any{}
		return object, s.Object(func(key string) (err error) {
			object[key], err = value(s)
			return err
		})
	case '[':
		array := []any{}
		err = s.Array(func() error {
			element, err := value(s)
			array = append(array, element)
			return err
		})
		return array, err
	case '"':
		return s.String()
	}
	err = s.Decode(&v)
	return v, err
}

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, 2.5e3, {"b": null}], "c\"\\": "\u00e9", "d": true}`, `[1,]`, `{"a":1,}`, `{"a" 1}`, `"a`, `"a\"`, `[[]] x`, ``, `{,}`, "\"\t\"", `[1 2]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var got, want any
		err := Read([]byte(text), func(s *Scanner) (err error) {
			got, err = value(s)
			return err
		})
		if !utf8.ValidString(text) || err != nil && strings.HasSuffix(err.Error(), "given twice") {
			return
		}
		if wantErr := json.Unmarshal([]byte(text), &want); (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v (%v), want %v (%v)", text, got, err, want, wantErr)
		}
	})
}
