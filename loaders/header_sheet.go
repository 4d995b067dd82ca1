package loaders

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"searchd/engine/text"
	"searchd/engine/types"
	"searchd/internal/errcode"
)

// ErrUnclearHeader is the cause of a failure to infer the columns of a handmade file, which Stated.Header settles.
var ErrUnclearHeader = errors.New("may be a header or a row of data")

var (
	// columnName takes milliseconds to compile, which no other command should wait for.
	columnName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_][^\s@]{0,63}( \S{1,30}){0,3}$`) })
	usualName  = regexp.MustCompile(`(^|_)(id|key|name|title|text|body|content|description|summary|abstract|question|answer|query|` +
		`url|label|category|tags?|author|source|lang|language|comment|email|city|country|type)$`)
)

// judgeHeader decides whether a row of a handmade file names its columns. A wrong yes would lose
// a row and a wrong no would add one, so one weak sign is not enough for either.
func (l *layout) judgeHeader(i int) {
	row, below := l.rows[i], l.rows[i+1:]
	usual, headsValues := 0, false
	for position, g := range l.guess(below, len(row)) {
		name := l.name(row[position])
		if usualName.MatchString(foldName(name)) && !l.recurs(i, position) {
			usual++
		}
		headsValues = headsValues || isWords([]byte(name)) && !g.result(Inference{handmade: true}).NotNull().IsString()
	}
	allText, couldName := !slices.ContainsFunc(l.guess(l.rows[i:i+1], len(row)), isTyped), l.looksLikeNames(i)
	l.takeHeader(i, nil)
	if l.typeNames != nil || allText && (headsValues || l.countsRows()) || couldName && 2*usual > filled(row) {
		return
	}
	if l.standsOut(i) || couldName || headsValues || usual > 0 {
		l.unclear = errcode.IncorrectData.Errorf("%s %w: say which with --header or --no-header",
			text.Excerpt([]byte(strings.Join(l.names, string(l.delimiter)))), ErrUnclearHeader)
		return
	}
	l.names, l.start = nil, 0
}

// findStrangeHeader takes a row that reads as names and cannot be data, though it names none of the
// columns. The load then fails for that reason, and not over the row's width or values.
func (l *layout) findStrangeHeader(columns []types.Field) {
	width := l.width()
	for i, row := range l.rows[:min(len(l.rows), maxTitleRows)] {
		if filled(row) == 0 || l.isTitle(i, width) {
			continue
		}
		isData := l.anyWidth || len(row) >= len(columns) && filled(row[len(columns):]) == 0
		for position, c := range row[:min(len(row), len(columns))] {
			isData = isData && l.accepts(columns[position].Type, c)
		}
		if !isData && l.looksLikeNames(i) && !slices.ContainsFunc(l.guess(l.rows[i:i+1], len(row)), isTyped) {
			l.takeHeader(i, columns)
		}
		return
	}
}

// isWords reports whether a cell is neither a value of some type, nor a code of digits, nor what stands in for a missing one.
func isWords(b []byte) bool {
	var g guess
	g.cell(cell{text: b}, true)
	return g.only(sawString) && wordEvidence(b) == 0
}

// looksLikeNames reports whether a row could name the columns of a file that is all text: its cells are
// a few words each, and come nowhere else in the row or their column.
func (l *layout) looksLikeNames(i int) bool {
	seen := map[string]bool{}
	for position, c := range l.rows[i] {
		name := l.name(c)
		if name != "" && (seen[name] || l.recurs(i, position) || !columnName().MatchString(name) || wordEvidence(c.text) != 0) {
			return false
		}
		seen[name] = true
	}
	return true
}

// recurs reports whether a cell comes again further down its column.
func (l *layout) recurs(i, position int) bool {
	return slices.ContainsFunc(l.rows[i+1:], func(row []cell) bool {
		return position < len(row) && string(row[position].text) == string(l.rows[i][position].text)
	})
}
