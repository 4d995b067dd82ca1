package builtin

import (
	"bytes"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/function"
)

// These read pairs of keys and values out of URLs and log lines.
func keyValueFunctions() []definition {
	const sample = "'/p?a=1&b=2'"
	return []definition{
		define("extractURLParameter(url String, name const String)", bindURLParameter, "The first value of a parameter, not decoded.").example("extractURLParameter("+sample+", 'b')", "2"),
		define("extractURLParameters(url String)", listing(urlParameters(true)), "Each parameter as name=value.").example("extractURLParameters("+sample+")[2]", "b=2"),
		define("extractURLParameterNames(url String)", listing(urlParameters(false)), "The name of each parameter.").example("extractURLParameterNames("+sample+")[2]", "b"),
		define("cutURLParameter(url String, names)", bindCutURLParameter, "The URL without the first parameter of a name, or of each in an array.").example("cutURLParameter("+sample+", 'a')", "/p?b=2"),
		define("extractKeyValuePairs(s String[, keyEnd const String, pairEnds const String, quote const String])", bindKeyValuePairs,
			`The map of the pairs in s. By default a key ends at :, a pair at any of space, comma and semicolon, and " quotes.`).
			example("extractKeyValuePairs('a:1, b:2')['b']", "2").alias("str_to_map", "mapFromString").anyCase(),
	}
}

var (
	parameterStarts   = byteSetOf("?#&")
	parameterEnds     = byteSetOf("&#")
	parameterNameEnds = byteSetOf("=&#?")
)

// parameterBounds finds name=value, or returns zeros.
func parameterBounds(url, assignment []byte) (from, to int) {
	for from = queryOrFragmentBytes.span(url, false) + 1; from < len(url); from += parameterStarts.span(url[from:], false) + 1 {
		if rest, ok := bytes.CutPrefix(url[from:], assignment); ok {
			return from, from + len(assignment) + parameterEnds.span(rest, false)
		}
	}
	return 0, 0
}

func bindURLParameter(args []function.Arg) (*types.Type, function.Eval, error) {
	assignment := []byte(constantString(args[1]) + "=")
	return mapTexts(func(url []byte) []byte {
		from, to := parameterBounds(url, assignment)
		return url[min(from+len(assignment), to):to]
	})(args)
}

func urlParameters(withValues bool) func(list *column.Strings, url []byte) {
	return func(list *column.Strings, url []byte) {
		for from, to := queryOrFragmentBytes.span(url, false)+1, 0; from < len(url); from = to + 1 {
			nameEnd := from + parameterNameEnds.span(url[from:], false)
			if to = nameEnd; to == len(url) || url[to] == '?' {
				continue
			}
			if to += parameterEnds.span(url[to:], false); withValues {
				nameEnd = to
			}
			list.Add(url[from:nameEnd])
		}
	}
}

func bindCutURLParameter(args []function.Arg) (*types.Type, function.Eval, error) {
	t, names := args[1].Type, args[1].Const
	if names != nil && t.Kind == types.KindArray {
		t, names = t.Elem, arraysOf(names).elems
	}
	if names == nil || !t.IsString() && names.Len() > 0 {
		return nil, nil, errcode.IllegalColumn.Errorf("the names must be a constant string or array of strings")
	}
	assignments := make([][]byte, names.Len())
	for i := range assignments {
		assignments[i] = append(bytes.Clone(textsOf(names).at(i)), '=')
	}
	return types.String, rewrite(func(dst, url []byte) []byte {
		start := len(dst)
		dst = append(dst, url...)
		for _, assignment := range assignments {
			url = dst[start:]
			from, to := parameterBounds(url, assignment)
			if from > 0 && to < len(url) && url[to] == '&' {
				to++
			} else if from > 0 && url[from-1] == '&' {
				from--
			}
			dst = append(dst[:start+from], url[to:]...)
		}
		return dst
	}), nil
}

// pairSyntax is how extractKeyValuePairs reads a text.
type pairSyntax struct {
	keyEnd, quote     byte
	pairEnds, keyEnds *byteSet
}

func bindKeyValuePairs(args []function.Arg) (*types.Type, function.Eval, error) {
	options := []string{":", " ,;", `"`}
	for i, arg := range args[1:] {
		options[i] = constantString(arg)
	}
	if len(options[0]) != 1 || len(options[2]) != 1 {
		return nil, nil, errcode.BadArguments.Errorf("the end of a key and the quote must be one byte each")
	}
	p := pairSyntax{options[0][0], options[2][0], byteSetOf(options[1]), byteSetOf(options[0] + options[1] + options[2])}
	return types.Map(types.String, types.String), func(in []column.Column, rows int) (column.Column, error) {
		s, keys, values, offsets := textsOf(in[0]), column.StringsOf(), column.StringsOf(), make(column.Offsets, rows+1)
		for row := range rows {
			p.read(s.at(row), keys, values)
			offsets[row+1] = keys.Len()
		}
		return joinMap(offsets, keys, values), nil
	}, nil
}

func (p pairSyntax) read(s []byte, keys, values *column.Strings) {
	for len(s) > 0 {
		key, rest, _ := p.word(s, p.keyEnds)
		if len(key) == 0 || len(rest) == 0 || rest[0] != p.keyEnd {
			s = s[max(len(s)-len(rest), 1):]
			continue
		}
		value, rest, whole := p.word(rest[1:], p.pairEnds)
		if s = rest; whole {
			keys.Add(key)
			values.Add(value)
		}
	}
}

// word reads a quoted text, which is whole if it is closed, or up to one of the ends.
func (p pairSyntax) word(s []byte, ends *byteSet) (word, rest []byte, whole bool) {
	if len(s) > 0 && s[0] == p.quote {
		return bytes.Cut(s[1:], s[:1])
	}
	n := ends.span(s, false)
	return s[:n], s[n:], true
}
