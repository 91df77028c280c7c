package bubble

import (
	"hash/maphash"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// overview is how far a client's overview has been sent. One goes out in sheets, from
// what is left over of the allowance, so a large one takes several ticks.
type overview struct {
	due int64
	// started says that some sheets are out. The next begins after the square last.
	started bool
	last    wire.Square
	// sum stands for the counts sent, so that an overview that has not changed costs nothing.
	sum uint64
}

var sumSeed = maphash.MakeSeed()

func (u *Updater) sendOverview(limit int) {
	s := u.store
	o := &u.bubble.overview
	if s.Census == nil || s.Tick < o.due || u.spent() >= limit {
		return
	}
	groups := s.Census.Groups
	if o.started {
		from, _ := slices.BinarySearchFunc(groups, o.last, func(g page.Group, last wire.Square) int { return 2*g.Compare(last) - 1 })
		groups = groups[from:]
	}
	u.counts = u.visibleCounts(u.counts[:0], groups)
	rest := u.counts
	if o.started || sum(rest) != o.sum {
		rest = u.sendSheet(rest)
		for o.started && u.spent() < limit {
			rest = u.sendSheet(rest)
		}
	}
	if !o.started {
		o.due = s.Tick + int64(s.Format.TickRate)
	}
}

// sendSheet sends the first of some counts, and returns the others.
func (u *Updater) sendSheet(counts []wire.Count) []wire.Count {
	s := u.store
	o := &u.bubble.overview
	rest := u.writer.Sheet(wire.Sheet{First: !o.started, Last: true, Side: s.Census.Side, Counts: counts})
	sent := counts[:len(counts)-len(rest)]
	if !o.started {
		o.sum = 0
	}
	o.sum += sum(sent)
	o.started = len(rest) > 0
	if o.started {
		o.last = sent[len(sent)-1].Square
	}
	return rest
}

func (u *Updater) visibleCounts(counts []wire.Count, groups []page.Group) []wire.Count {
	for i := range groups {
		g := &groups[i]
		if !u.bubble.sight.Viewer.Sees(&g.Access) {
			continue
		}
		if n := len(counts); n > 0 && counts[n-1].Square == g.Square {
			counts[n-1].N += g.N
		} else {
			counts = append(counts, g.Count)
		}
	}
	return counts
}

func sum(counts []wire.Count) (total uint64) {
	for _, c := range counts {
		total += maphash.Comparable(sumSeed, c)
	}
	return total
}
