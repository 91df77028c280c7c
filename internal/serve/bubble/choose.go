package bubble

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/dunlin-net/dunlin/internal/base/cache"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// job is a hold with something to send.
type job struct {
	hold *hold
	// cost orders the jobs: the lowest goes first.
	cost float32
}

// choose spends the allowance: on updates, the longest overdue and nearest first;
// then on unreliable events; then on entities that enter, nearest first.
func (w *Scratch) choose(allowed Allowance) {
	s := w.store
	w.addressedEvents()
	limit, cell := 8*allowed.Updates, float32(s.Grid.Size)
	if w.mayRunOut(limit) {
		w.rank(func(h *hold) float32 {
			age := int64(0)
			if h.behind() != 0 {
				age = s.Tick - h.since
			}
			return (h.farness + cell) / float32(1+age)
		})
	}
	skipped, waiting := false, 0
	for _, j := range w.jobs {
		skipped = !w.serve(j.hold, w.spent < limit) || skipped
		waiting += bits.OnesCount64(j.hold.want &^ j.hold.has)
	}
	for _, link := range w.optional {
		if w.spent < limit {
			w.takeEvent(link)
		} else {
			skipped = true
			w.stats.DroppedEvents++
		}
	}
	updateBits := w.spent
	if waiting > 0 {
		entered := w.admit(8 * allowed.Enters)
		waiting -= entered
		w.stats.Held += entered
	}
	w.stats.Waiting = waiting
	w.adapt(allowed, skipped, updateBits)
}

// mayRunOut reports whether it is worth ranking the jobs.
func (w *Scratch) mayRunOut(limit int) bool {
	const perStaleEntity = 256
	need := w.spent
	for _, j := range w.jobs {
		need += 2*int(j.hold.page.Bits) + perStaleEntity*bits.OnesCount64(j.hold.behind())
	}
	return need > limit
}

// rank sorts the jobs. Ties go by place, since a page's index depends on entities that the client may not see.
func (w *Scratch) rank(cost func(*hold) float32) {
	for i := range w.jobs {
		w.jobs[i].cost = cost(w.jobs[i].hold)
	}
	slices.SortFunc(w.jobs, func(a, b job) int {
		if a.cost != b.cost {
			return cmp.Compare(a.cost, b.cost)
		}
		p, q := a.hold.page, b.hold.page
		return cmp.Or(cmp.Compare(q.Class, p.Class), cmp.Compare(p.Cell.Y, q.Cell.Y), cmp.Compare(p.Cell.X, q.Cell.X), cmp.Compare(p.Index, q.Index))
	})
}

// serve brings what the client has of a page up to date, if it can be afforded, or else
// notes what is missed. It reports whether nothing was put off for want of room.
// A page is served whole, so that none of its entities can starve.
func (w *Scratch) serve(h *hold, afford bool) bool {
	s := w.store
	if afford && h.detail == noDetail && w.oneBand {
		w.serveAll(h)
		return true
	}
	every := int64(1)
	if h.band != off {
		every = s.Bands[h.band].Every
	}
	// In slower bands, changes to fields wait for the band's interval.
	prompt := h.pinned
	if every == 1 {
		prompt = ^uint64(0)
	}
	for link := h.page.Records; link != 0; {
		r := &s.Records[link-1]
		bit := uint64(1) << r.Slot & h.has
		var current bool
		if r.Run != wire.Entries {
			bit &= h.following(r.Key)
			current = afford && (h.loose|h.staleLeg)&bit == 0
		} else {
			scope := s.Format.Parts[r.Key].Scope
			bit &= h.granted(scope) &^ h.owedIn(scope)
			current = afford && prompt&bit != 0 && h.staleRows&bit == 0
		}
		switch {
		case bit == 0:
		case current:
			w.records.add(link)
			w.spent += int(r.Bits) + idBits
		case r.Run == wire.Entries:
			w.missRows(h, bit, s.Tick)
		default:
			w.missLegs(h, bit, s.Tick)
		}
		link = r.Next
	}
	if h.behind() == 0 || h.staleLeg|h.owed()|h.staleRows&prompt == 0 && s.Tick-h.since < every-1 {
		return true
	}
	if afford {
		w.catchUp(h)
	}
	return afford
}

// serveAll is serve where the client is up to date, and has all of a page in the only band, with its plans.
func (w *Scratch) serveAll(h *hold) {
	records, spent := w.store.Records, 0
	for link := h.page.Records; link != 0; {
		r := &records[link-1]
		if h.has>>(r.Slot&63)&1 != 0 && r.Key != page.UnplannedKey {
			w.records.add(link)
			spent += int(r.Bits) + idBits
		}
		link = r.Next
	}
	w.spent += spent
}

// catchUp sends the current state of all that the client has missed in a page.
func (w *Scratch) catchUp(h *hold) {
	s := w.store
	for slot := range page.Slots(h.staleLeg) {
		id := h.page.IDs[slot]
		from := w.data.Len()
		w.data.Bool(s.Teleported(id) >= h.since)
		w.writeWhole(h, slot)
		w.add(wire.Legs, id, from)
	}
	for slot := range page.Slots(h.staleRows | h.owed()) {
		id, bit := h.page.IDs[slot], uint64(1)<<slot
		rows := s.Rows(&s.Entities[id])
		for i := range rows {
			row := &rows[i]
			scope := s.Format.Parts[row.Part].Scope
			if h.owedIn(scope)&bit != 0 {
				// The client has nothing of this scope, and what once was in it is none of its business.
				if row.Gone() {
					continue
				}
			} else if h.granted(scope)&h.staleRows&bit == 0 || !s.ChangedSince(row, h.since) {
				continue
			}
			from := w.data.Len()
			s.WriteRow(&w.data, row)
			w.add(wire.Entries, id, from)
		}
	}
	h.staleLeg, h.staleRows = 0, 0
	for i := range h.scopes {
		h.scopes[i].owed = 0
	}
}

// admit lets entities enter until so many bits are spent, and returns how many did.
func (w *Scratch) admit(limit int) (entered int) {
	w.jobs = slices.DeleteFunc(w.jobs, func(j job) bool { return j.hold.want == j.hold.has })
	if len(w.jobs) > 1 {
		w.rank(func(h *hold) float32 { return h.farness })
	}
	if len(w.jobs) > 0 && w.spent < limit {
		w.prefetch(w.jobs[0].hold)
	}
	for i, j := range w.jobs {
		h := j.hold
		if i+1 < len(w.jobs) && w.spent < limit {
			w.prefetch(w.jobs[i+1].hold)
		}
		for slot := range page.Slots(h.want &^ h.has) {
			if w.spent >= limit {
				return entered
			}
			w.enter(h, slot)
			h.has |= 1 << slot
			entered++
		}
	}
	return entered
}

// prefetch asks for what it takes to have the entities that a hold lacks enter.
func (w *Scratch) prefetch(h *hold) {
	for slot := range page.Slots(h.want &^ h.has) {
		id := h.page.IDs[slot]
		cache.Want(&w.store.Entities[id])
		cache.Want(&w.store.Legs[h.bandOf(slot)][id])
	}
}
