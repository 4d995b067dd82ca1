package fulltext

import (
	"strings"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/sql/ast"
	"searchd/sql/function"
	"searchd/sql/parser"
	"searchd/textindex/tokenize"
)

var cutters = []*function.Scalar{
	{
		Name: "tokens", MinArgs: 1, MaxArgs: 5, HandlesNulls: true, Bind: bindCutter(tokenizerArgs(tokensOf)),
		Doc:     "tokens(s[, tokenizer[, parameters...]]) cuts text into tokens. The tokenizers are " + strings.Join(tokenize.Names(), ", ") + ".",
		Example: function.Example{SQL: "SELECT tokens('Café au lait!', 'words')", Want: "['cafe','au','lait']"},
	},
	{
		Name: "tokensForLikePattern", MinArgs: 1, MaxArgs: 5, HandlesNulls: true, Bind: bindCutter(tokenizerArgs(likeTokensOf)),
		Doc:     "tokensForLikePattern(pattern[, tokenizer[, parameters...]]) gives the tokens that every text matching a LIKE pattern has.",
		Example: function.Example{SQL: "SELECT tokensForLikePattern('%a b c%')", Want: "['b']"},
	},
	{
		Name: "ngrams", MinArgs: 2, MaxArgs: 2, HandlesNulls: true, Bind: bindCutter(ngrams),
		Doc:     "ngrams(s, n) gives every run of n characters.",
		Example: function.Example{SQL: "SELECT ngrams('tree', 3)", Want: "['tre','ree']"},
	},
	{
		Name: "sparseGrams", MinArgs: 1, MaxArgs: 4, Bind: bindCutter(sparseGrams(false)),
		Doc:     "sparseGrams(s[, min[, max[, cutoff]]]) gives the runs of bytes whose two ends hash higher than everything between them.",
		Example: function.Example{SQL: "SELECT sparseGrams('abc')", Want: "['abc']"},
	},
	{
		Name: "sparseGramsUTF8", MinArgs: 1, MaxArgs: 4, Bind: bindCutter(sparseGrams(true)),
		Doc:     "sparseGrams for runs of characters.",
		Example: function.Example{SQL: "SELECT sparseGramsUTF8('été')", Want: "['été']"},
	},
}

// cutter returns, for one goroutine, a function that adds the tokens of a text to dst.
type cutter func(dst *column.Strings) func(text []byte)

func bindCutter(cutterOf func(parameters []function.Arg) (cutter, error)) function.Bind {
	return func(args []function.Arg) (*types.Type, function.Eval, error) {
		if err := checkString(args[0].Type); err != nil {
			return nil, nil, err
		}
		newCut, err := cutterOf(args[1:])
		return types.Array(types.String), func(args []column.Column, rows int) (column.Column, error) {
			const maxBytes = 1 << 30 // grams multiply a text by their length
			tokens, source := column.StringsOf(), textsOf(args[0])
			result, cut := &column.Array{Offsets: column.Offsets{0}, Elems: tokens}, newCut(tokens)
			for row := range rows {
				for _, text := range source.ofRow(row) {
					cut(text)
				}
				if result.EndRow(); tokens.Size() > maxBytes {
					return nil, errcode.TooLargeArraySize.Errorf("the tokens of one block take more than %d bytes", maxBytes)
				}
			}
			return result, nil
		}, err
	}
}

func tokensOf(t *tokenize.Tokenizer) cutter {
	return func(dst *column.Strings) func([]byte) {
		var row tokenize.Row
		return func(text []byte) {
			row.Reset()
			row.AddText(t, text)
			for i := range row.Tokens {
				dst.Add(row.Bytes(i))
			}
		}
	}
}

func likeTokensOf(t *tokenize.Tokenizer) cutter {
	return func(dst *column.Strings) func([]byte) {
		return func(pattern []byte) {
			tokens, _ := t.LikeTokens(string(pattern))
			dst.Append(column.StringsOf(tokens...))
		}
	}
}

func ngrams(parameters []function.Arg) (cutter, error) {
	n, err := integerConstants(parameters, "n")
	if err != nil {
		return nil, err
	}
	t, err := tokenize.New("ngrams", tokenize.Parameters{Numbers: n})
	return tokensOf(t), err
}

func sparseGrams(characters bool) func([]function.Arg) (cutter, error) {
	return func(parameters []function.Arg) (cutter, error) {
		lengths, err := integerConstants(parameters, "a length")
		if err != nil {
			return nil, err
		}
		sparse, err := tokenize.NewSparse(lengths...)
		return func(dst *column.Strings) func([]byte) {
			return func(text []byte) { sparse.Cut(text, characters, func(start, end int) { dst.Add(text[start:end]) }) }
		}, err
	}
}

func tokenizerArgs(cutterOf func(*tokenize.Tokenizer) cutter) func([]function.Arg) (cutter, error) {
	return func(args []function.Arg) (cutter, error) {
		t, err := tokenizerOf(args)
		return cutterOf(t), err
	}
}

// tokenizerOf reads a tokenizer's name, with its parameters inside it or after it.
func tokenizerOf(args []function.Arg) (*tokenize.Tokenizer, error) {
	if len(args) == 0 {
		return new(tokenize.Tokenizer), nil
	}
	name, err := stringConstant(args[0], "the tokenizer")
	var p tokenize.Parameters
	switch {
	case err != nil:
	case len(args) == 1:
		return ParseTokenizer(ast.NewString(name))
	case len(args) == 2 && args[1].Type.Kind == types.KindArray:
		p.Separators, err = stringsConstant(args[1], "the separators")
	case len(args) == 2 && args[1].Type.IsString():
		p.Language, err = stringConstant(args[1], "the language")
	default:
		p.Numbers, err = integerConstants(args[1:], "a tokenizer's parameter")
	}
	if err != nil {
		return nil, err
	}
	return tokenize.New(name, p)
}

// ParseTokenizer reads a tokenizer as SQL writes it: a name or a call, quoted or not.
func ParseTokenizer(e ast.Expr) (*tokenize.Tokenizer, error) {
	malformed := errcode.BadArguments.Errorf("%s is not a tokenizer, such as splitByNonAlpha, ngrams(3) or words('english')", ast.Format(e))
	if text, ok := stringLiteral(e); ok {
		e, _ = parser.ParseExpr(text)
	}
	var p tokenize.Parameters
	if name, ok := e.(*ast.Ident); ok {
		return tokenize.New(strings.Join(name.Parts, "."), p)
	}
	call, ok := e.(*ast.Call)
	if !ok {
		return nil, malformed
	}
	for _, arg := range call.Args {
		if !addParameter(&p, arg) {
			return nil, malformed
		}
	}
	return tokenize.New(call.Name, p)
}

func addParameter(p *tokenize.Parameters, e ast.Expr) (ok bool) {
	if number, ok := e.(*ast.Literal); ok && number.Kind == ast.UintLiteral {
		p.Numbers = append(p.Numbers, int(min(number.Uint, 1<<30)))
		return true
	}
	list, ok := e.(*ast.Call)
	if !ok || list.Name != "array" {
		p.Language, ok = stringLiteral(e)
		return ok
	}
	p.Separators = make([]string, len(list.Args))
	for i := 0; i < len(list.Args) && ok; i++ {
		p.Separators[i], ok = stringLiteral(list.Args[i])
	}
	return ok
}

func stringLiteral(e ast.Expr) (string, bool) {
	if literal, ok := e.(*ast.Literal); ok && literal.Kind == ast.StringLiteral {
		return literal.Str, true
	}
	return "", false
}
