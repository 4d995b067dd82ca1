package parser

import "iter"

// TokenKind is the lexical class of a Token.
type TokenKind tokenKind

// The kinds of Token.
const (
	Word       = TokenKind(wordToken) // a keyword or a bare name
	QuotedName = TokenKind(quotedToken)
	Number     = TokenKind(numberToken)
	String     = TokenKind(stringToken)
	Symbol     = TokenKind(symbolToken)
	Invalid    = TokenKind(invalidToken) // such as a quote or a comment that is not closed
)

// Token is a piece of SQL, for those who look at text that may not parse.
type Token struct {
	Kind       TokenKind
	Text       string // decoded, for strings and quoted names
	Start, End int
}

// Is reports whether t is this symbol, or this upper-case keyword in any case.
func (t Token) Is(text string) bool { return token{kind: tokenKind(t.Kind), text: t.Text}.is(text) }

// Tokens yields the tokens of any text. White space and comments lie between them.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for t := lex(text, token{}); t.kind != endToken; t = lex(text, t) {
			if !yield(Token{TokenKind(t.kind), t.text, t.start, t.end}) {
				return
			}
		}
	}
}
