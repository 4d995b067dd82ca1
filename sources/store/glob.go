package store

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"searchd/internal/errcode"
	"searchd/internal/parallel"
)

// MaxFiles is how many files a pattern may match.
const MaxFiles = 1_000_000

const (
	maxAlternatives = 10_000 // that the braces of a pattern stand for
	maxLookups      = 16     // at once
)

// braces matches {a,b} and {01..20}.
var braces = regexp.MustCompile(`\{(?:(\d{1,18})\.\.(\d{1,18})|([^{}]*,[^{}]*))\}`)

// IsPattern reports whether a path may stand for several files.
func IsPattern(s Store, path string) bool {
	_, lists := s.(Lister)
	return braces.MatchString(path) || lists && strings.ContainsAny(path, "*?")
}

// Find returns the files that a path stands for. In a store that can be listed, * and ? match within a name and **
// across folders, and the files come sorted. Elsewhere each alternative in braces must exist.
func Find(ctx context.Context, s Store, pattern string) ([]Object, error) {
	alternatives, err := Expand(pattern)
	if err != nil {
		return nil, err
	}
	if lister, ok := s.(Lister); ok && IsPattern(s, pattern) {
		found, err := list(ctx, lister, pattern, alternatives)
		return found, About(s.Show(pattern), err)
	}
	found := make([]Object, len(alternatives))
	return found, Each(ctx, len(found), func(ctx context.Context, i int) (err error) {
		found[i], err = s.Stat(ctx, alternatives[i])
		return About(s.Show(alternatives[i]), err)
	})
}

// Each runs tasks that mostly wait for a store, more of them at once than there are cores.
func Each(ctx context.Context, tasks int, do func(ctx context.Context, task int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(maxLookups)
	for task := 0; task < tasks && running.Err() == nil; task++ {
		group.Go(func() error { return parallel.Guard(func() error { return do(running, task) }) })
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

// About names the file of an error.
func About(file any, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", file, networkError(err))
}

func list(ctx context.Context, s Lister, pattern string, alternatives []string) (found []Object, _ error) {
	prefix := pattern[:strings.IndexAny(pattern, "*?{")]
	deep := strings.Contains(pattern[len(prefix):], "/") || strings.Contains(pattern, "**")
	wildcards := strings.NewReplacer(`\*\*/`, `(?:.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`)
	for i, alternative := range alternatives {
		alternatives[i] = wildcards.Replace(regexp.QuoteMeta(alternative))
	}
	matcher, err := regexp.Compile(`(?s)^(?:` + strings.Join(alternatives, "|") + `)$`)
	if err != nil {
		return nil, errcode.BadArguments.Errorf("the pattern is too large, or is not UTF-8")
	}
	for o, err := range s.List(ctx, prefix, deep) {
		if err != nil {
			return nil, err
		}
		if matcher.MatchString(o.Path) && !strings.HasSuffix(o.Path, "/") {
			found = append(found, o)
		}
		if len(found) > MaxFiles {
			return nil, errcode.LimitExceeded.Errorf("more than %d files match", MaxFiles)
		}
	}
	slices.SortFunc(found, func(a, b Object) int { return strings.Compare(a.Path, b.Path) })
	return found, nil
}

// Expand spells out the braces of a pattern.
func Expand(pattern string) ([]string, error) {
	const maxBytes = 16 << 20
	paths, done := []string{""}, 0
	for _, at := range braces.FindAllStringIndex(pattern, -1) {
		choices := choicesOf(braces.FindStringSubmatch(pattern[at[0]:at[1]]))
		if count := len(paths) * len(choices); count > maxAlternatives || count*len(pattern) > maxBytes {
			return nil, errcode.LimitExceeded.Errorf("the braces of the path stand for more than %d files, or %d MiB of names", maxAlternatives, maxBytes>>20)
		}
		var longer []string
		for _, path := range paths {
			for _, choice := range choices {
				longer = append(longer, path+pattern[done:at[0]]+choice)
			}
		}
		paths, done = longer, at[1]
	}
	for i := range paths {
		paths[i] += pattern[done:]
	}
	return paths, nil
}

// choicesOf stops at one more than is allowed.
func choicesOf(match []string) (choices []string) {
	if match[1] == "" {
		return strings.Split(match[3], ",")
	}
	first, _ := strconv.Atoi(match[1])
	last, _ := strconv.Atoi(match[2])
	width := 0
	for _, end := range match[1:3] {
		if len(end) > 1 && end[0] == '0' {
			width = max(len(match[1]), len(match[2]))
		}
	}
	for n := min(first, last); n <= max(first, last) && len(choices) <= maxAlternatives; n++ {
		choices = append(choices, fmt.Sprintf("%0*d", width, n))
	}
	return choices
}
