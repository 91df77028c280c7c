package codec

import "github.com/dunlin-net/dunlin/internal/protocol/bitio"

// A hunk says that some items of an old collection gave way to some of a new one. Either run may be empty.
type hunk struct{ beforeFrom, beforeTo, afterFrom, afterTo int }

// aligner finds the hunks between two encodings of a collection, in time that grows as their size does.
type aligner struct {
	before, after encodedItems
	// hunks are in order. rival is another way to the same end.
	hunks, rival []hunk
	// beforeSeen and afterSeen find a place by the hash of the items from there on.
	beforeSeen, afterSeen map[uint64]int
}

// align leaves its result in hunks. n is not adapted, and an empty span stands for a collection without items.
func (a *aligner) align(n *node, before, after bitio.Span) {
	a.before.index(n, before)
	a.after.index(n, after)
	a.hunks = a.hunks[:0]
	if n.Type == "map" {
		a.alignByKey(n.key())
		return
	}
	rest := a.trim()
	a.alignInPlace(rest)
	// Where the items have only been overwritten, no search can do better than to find one place, or two.
	if n.op == opArray || rest.beforeFrom == rest.beforeTo || rest.afterFrom == rest.afterTo || a.cost(a.hunks) <= 2*(hunkBits+n.Of.minBits) {
		return
	}
	a.hunks, a.rival = a.rival[:0], a.hunks
	a.alignShifted(rest, (anchorBits+n.Of.minBits-1)/n.Of.minBits)
	if a.cost(a.rival) <= a.cost(a.hunks) {
		a.hunks, a.rival = a.rival, a.hunks
	}
}

// trim returns what lies between the items that two lists begin with and those that they end with.
func (a *aligner) trim() hunk {
	same := common(&a.before, 0, a.before.count, &a.after, 0, a.after.count)
	h := hunk{same, a.before.count, same, a.after.count}
	if stride := a.before.stride; stride > 0 {
		same = a.before.span(h.beforeFrom, h.beforeTo).CommonSuffix(a.after.span(h.afterFrom, h.afterTo)) / stride
		h.beforeTo -= same
		h.afterTo -= same
	}
	for h.beforeTo > h.beforeFrom && h.afterTo > h.afterFrom && a.before.span(h.beforeTo-1, h.beforeTo).Equal(a.after.span(h.afterTo-1, h.afterTo)) {
		h.beforeTo--
		h.afterTo--
	}
	return h
}

// add appends a hunk that is not empty, or lengthens the last if they touch.
func (a *aligner) add(h hunk) {
	last := len(a.hunks) - 1
	switch {
	case h.beforeFrom == h.beforeTo && h.afterFrom == h.afterTo:
	case last >= 0 && a.hunks[last].beforeTo == h.beforeFrom && a.hunks[last].afterTo == h.afterFrom:
		a.hunks[last].beforeTo = h.beforeTo
		a.hunks[last].afterTo = h.afterTo
	default:
		a.hunks = append(a.hunks, h)
	}
}

// skipCommon passes over the items that two runs begin with.
func (a *aligner) skipCommon(rest *hunk) {
	same := common(&a.before, rest.beforeFrom, rest.beforeTo, &a.after, rest.afterFrom, rest.afterTo)
	rest.beforeFrom += same
	rest.afterFrom += same
}

// take makes a hunk of so many of the first items of two runs.
func (a *aligner) take(rest *hunk, before, after int) {
	a.add(hunk{rest.beforeFrom, rest.beforeFrom + before, rest.afterFrom, rest.afterFrom + after})
	rest.beforeFrom += before
	rest.afterFrom += after
}

func (h *hunk) twoSided() bool { return h.beforeFrom < h.beforeTo && h.afterFrom < h.afterTo }

// alignInPlace pairs the items of two runs off in order.
func (a *aligner) alignInPlace(rest hunk) {
	for a.skipCommon(&rest); rest.twoSided(); a.skipCommon(&rest) {
		a.take(&rest, 1, 1)
	}
	a.add(rest)
}

const (
	// hunkBits is about what it takes to say where a hunk is.
	hunkBits = 24
	// anchorBits is how much two runs must share before that is taken for more than chance.
	anchorBits = 32
	// searchLimit is how many items that are all different end the search, beyond those that the lengths differ by.
	searchLimit = 2048
)

func (a *aligner) cost(hunks []hunk) (bits int) {
	for _, h := range hunks {
		bits += hunkBits + a.after.span(h.afterFrom, h.afterTo).Len()
	}
	return bits
}

// alignShifted allows for items that were inserted and removed. An anchor is so many items.
func (a *aligner) alignShifted(rest hunk, anchor int) {
	if a.beforeSeen == nil || len(a.beforeSeen) > searchLimit/8 { // to clear a map takes as long as it is large
		a.beforeSeen, a.afterSeen = map[uint64]int{}, map[uint64]int{}
	}
	clear(a.beforeSeen)
	clear(a.afterSeen)
	for a.skipCommon(&rest); rest.twoSided(); a.skipCommon(&rest) {
		before, after, found := a.nextAnchor(rest, anchor)
		if !found {
			break
		}
		a.take(&rest, before, after)
	}
	a.alignInPlace(rest)
}

// nextAnchor returns how many items to pass over in each run to get to the nearest place from which they agree.
func (a *aligner) nextAnchor(rest hunk, anchor int) (before, after int, found bool) {
	beforeLeft, afterLeft := rest.beforeTo-rest.beforeFrom, rest.afterTo-rest.afterFrom
	longest := 0
	consider := func(i, j int) {
		if i < rest.beforeFrom || j < rest.afterFrom || i >= rest.beforeTo || j >= rest.afterTo {
			return
		}
		same := common(&a.before, i, rest.beforeTo, &a.after, j, rest.afterTo)
		if same > longest && (same >= anchor || i+same == rest.beforeTo || j+same == rest.afterTo) {
			before, after, longest = i-rest.beforeFrom, j-rest.afterFrom, same
		}
	}
	limit := min(max(beforeLeft, afterLeft), searchLimit+max(beforeLeft-afterLeft, afterLeft-beforeLeft))
	for step := 0; step < limit && longest == 0; step++ {
		i, j := rest.beforeFrom+step, rest.afterFrom+step
		consider(i, j)
		consider(i, rest.afterFrom)
		consider(rest.beforeFrom, j)
		if i+anchor <= rest.beforeTo {
			consider(i, meet(a.beforeSeen, a.afterSeen, a.before.span(i, i+anchor), i, rest.beforeFrom))
		}
		if j+anchor <= rest.afterTo {
			consider(meet(a.afterSeen, a.beforeSeen, a.after.span(j, j+anchor), j, rest.afterFrom), j)
		}
	}
	return before, after, longest > 0
}

// meet notes that an anchor is at a place, unless it was seen at or after from. It returns where the other side has it, or −1.
func meet(own, other map[uint64]int, anchor bitio.Span, place, from int) int {
	sum := hash(anchor)
	if seen, ok := own[sum]; !ok || seen < from {
		own[sum] = place
	}
	if seen, ok := other[sum]; ok {
		return seen
	}
	return -1
}

// alignByKey makes a hunk of each entry that was removed, added or changed.
func (a *aligner) alignByKey(key *node) {
	rest := hunk{0, a.before.count, 0, a.after.count}
	for a.skipCommon(&rest); rest.beforeFrom < rest.beforeTo || rest.afterFrom < rest.afterTo; a.skipCommon(&rest) {
		order := (rest.afterTo - rest.afterFrom) - (rest.beforeTo - rest.beforeFrom)
		if rest.twoSided() {
			order = key.compareKeys(a.before.span(rest.beforeFrom, rest.beforeTo), a.after.span(rest.afterFrom, rest.afterTo))
		}
		h := hunk{rest.beforeFrom, rest.beforeFrom, rest.afterFrom, rest.afterFrom}
		if order <= 0 {
			h.beforeTo++
		}
		if order >= 0 {
			h.afterTo++
		}
		a.hunks = append(a.hunks, h)
		rest.beforeFrom, rest.afterFrom = h.beforeTo, h.afterTo
	}
}
