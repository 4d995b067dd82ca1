package engine

import (
	"cmp"
	"slices"
)

// mergePolicy chooses which parts to merge.
//
// A merge takes parts of similar size, and at least doubles the largest. So a row is rewritten a
// logarithmic number of times, and a logarithmic number of parts is left.
type mergePolicy struct {
	maxInputs  int
	smallBytes int // all smaller parts count as this size
	maxRows    int
	maxBytes   int
}

const minMergeInputs = 4

func (db *DB) diskPolicy() mergePolicy {
	return mergePolicy{maxInputs: 16, smallBytes: 1 << 20, maxRows: db.options.MaxPartRows, maxBytes: db.options.MaxPartBytes}
}

func (db *DB) memoryPolicy() mergePolicy {
	return mergePolicy{maxInputs: 256, smallBytes: 64 << 10, maxRows: db.options.MaxPartRows, maxBytes: db.options.FlushBytes / 4}
}

func (m mergePolicy) weight(p *PartView) int { return max(p.liveBytes(), m.smallBytes) }

// choose returns, in their own order, the parts of the merge that removes a part most cheaply; failing
// that, a part of which a third is deleted; or nil.
func (m mergePolicy) choose(parts []PartView) []PartView {
	bySize := make([]int, len(parts))
	for i := range bySize {
		bySize[i] = i
	}
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(parts[a].liveBytes(), parts[b].liveBytes()) })
	var best []int
	bestCost := 0
	for end := len(bySize); end >= minMergeInputs; end-- {
		start, weight, rows, bytes := end, 0, 0, 0
		for ; start > 0 && end-start < m.maxInputs; start-- {
			p := &parts[bySize[start-1]]
			if rows, bytes = rows+p.LiveRows(), bytes+p.liveBytes(); rows > m.maxRows || bytes > m.maxBytes {
				break
			}
			weight += m.weight(p)
		}
		if end-start < minMergeInputs || weight < 2*m.weight(&parts[bySize[end-1]]) {
			continue
		}
		if cost := weight / (end - start - 1); best == nil || cost < bestCost {
			best, bestCost = bySize[start:end], cost
		}
	}
	var chosen []PartView
	for _, i := range slices.Sorted(slices.Values(best)) {
		chosen = append(chosen, parts[i])
	}
	if i := slices.IndexFunc(parts, func(p PartView) bool { return 3*p.DeletedRows >= p.Rows() }); chosen == nil && i >= 0 {
		return parts[i : i+1]
	}
	return chosen
}

// pack deals parts into as few groups as the limits on a part allow, by first fit.
func (m mergePolicy) pack(parts []PartView) (groups [][]PartView) {
	type room struct{ rows, bytes int }
	var left []room
	for _, p := range parts {
		i := slices.IndexFunc(left, func(r room) bool { return p.LiveRows() <= r.rows && p.liveBytes() <= r.bytes })
		if i < 0 {
			i, groups, left = len(groups), append(groups, nil), append(left, room{m.maxRows, m.maxBytes})
		}
		groups[i], left[i] = append(groups[i], p), room{left[i].rows - p.LiveRows(), left[i].bytes - p.liveBytes()}
	}
	return groups
}
