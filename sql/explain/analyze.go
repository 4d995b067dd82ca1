package explain

import (
	"fmt"
	"time"

	"searchd/sql/plan"
	"searchd/sql/profile"
)

// Run is what a query cost when it ran.
type Run struct {
	Profile                         *profile.Profile
	Planning, Execution             time.Duration
	ReadRows, ReadBytes, PeakMemory int64
}

func (r *Run) summary() []string {
	total := r.Planning + r.Execution
	rows, bytes := float64(r.ReadRows), float64(r.ReadBytes)
	return []string{
		"Query summary:",
		fmt.Sprintf("  Time:        %s (planning %s · execution %s)", duration(total), duration(r.Planning), duration(r.Execution)),
		fmt.Sprintf("  Read:        %s rows, %s (%s rows/s., %s/s.)", quantity(rows), size(bytes), quantity(rows/total.Seconds()), size(bytes/total.Seconds())),
		"  Peak memory: " + binarySize(float64(r.PeakMemory)),
		"",
	}
}

// costs adds to a step what n cost. What goes into a step without inputs is what it read.
func (r *Run) costs(s *step, n plan.Node) {
	measured := r.Profile.Of(n)
	in, out := &measured.In, &measured.Out
	rowsIn, rowsOut := float64(in.Rows.Load()+measured.Read.Rows.Load()), float64(out.Rows.Load())
	share := ""
	if rowsIn > 0 && rowsIn != rowsOut {
		share = fmt.Sprintf(" (%.2f%%)", 100*rowsOut/rowsIn)
	}
	s.detail("I/O: rows %s → %s%s · %s → %s", quantity(rowsIn), quantity(rowsOut), share,
		size(float64(in.Bytes.Load()+measured.Read.Bytes.Load())), size(float64(out.Bytes.Load())))
	if _, staged := n.(*plan.Aggregate); staged {
		s.detail("  Stage (partial aggregation): %s", r.timing(&measured.Receiving))
		s.detail("  Stage (final aggregation): %s", r.timing(&measured.Rest))
	} else {
		s.detail("  %s", r.timing(&measured.Clock))
	}
	for _, lookup := range lookupsOf(n) {
		s.detail("  Stage (text index %s, while planning): time %s", lookup.Index, duration(lookup.Elapsed))
	}
}

func lookupsOf(n plan.Node) []plan.Lookup {
	if scan := plan.ScanOf(n); scan != nil {
		return scan.Lookups
	}
	return nil
}

func (r *Run) timing(c *profile.Clock) string {
	return fmt.Sprintf("time %s (%.1f%%) · parallelism %.2f/%d", duration(c.Elapsed),
		100*float64(c.Elapsed)/float64(max(r.Execution, 1)), float64(c.Busy)/float64(max(c.Elapsed, 1)), c.Most)
}

// scaled prints a value in the largest unit that it reaches, each being step times the one before.
func scaled(value, step float64, units ...string) string {
	if value < step {
		return fmt.Sprintf("%.0f%s", value, units[0])
	}
	for ; value >= step && len(units) > 1; units = units[1:] {
		value /= step
	}
	return fmt.Sprintf("%.2f%s", value, units[0])
}

func quantity(n float64) string   { return scaled(n, 1000, "", " thousand", " million", " billion") }
func size(n float64) string       { return scaled(n, 1000, " B", " KB", " MB", " GB", " TB") }
func binarySize(n float64) string { return scaled(n, 1024, " B", " KiB", " MiB", " GiB", " TiB") }

func duration(d time.Duration) string { return scaled(float64(d), 1000, " ns", " us", " ms", " s") }
