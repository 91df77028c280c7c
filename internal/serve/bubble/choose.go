package bubble

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/dunlin-net/dunlin/internal/base/prefetch"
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
func (u *Updater) choose(allowed Allowance) {
	s := u.store
	u.addressedEvents()
	limit, cell := 8*allowed.Updates, float32(s.Grid.Size)
	if u.mayRunOut(limit) {
		u.rank(func(h *hold) float32 {
			age := int64(0)
			if h.behind() != 0 {
				age = s.Tick - h.since
			}
			return (h.farness + cell) / float32(1+age)
		})
	}
	skipped, waiting := false, 0
	for _, j := range u.jobs {
		skipped = !u.serve(j.hold, u.spent() < limit) || skipped
		waiting += bits.OnesCount64(j.hold.want &^ j.hold.has)
	}
	for _, link := range u.optional {
		if u.spent() < limit {
			u.takeEvent(link)
		} else {
			skipped = true
			u.stats.DroppedEvents++
		}
	}
	updateBits := u.spent()
	if waiting > 0 {
		entered := u.admit(8 * allowed.Enters)
		waiting -= entered
		u.stats.Held += entered
	}
	u.stats.Waiting = waiting
	u.adapt(allowed, skipped, updateBits)
}

// mayRunOut reports whether it is worth ranking the jobs.
func (u *Updater) mayRunOut(limit int) bool {
	const perStaleEntity = 256
	need := u.spent()
	for _, j := range u.jobs {
		need += 2*int(j.hold.page.Bits) + perStaleEntity*bits.OnesCount64(j.hold.behind())
	}
	return need > limit
}

// rank sorts the jobs. Ties go by place, since a page's index depends on entities that the client may not see.
func (u *Updater) rank(cost func(*hold) float32) {
	for i := range u.jobs {
		u.jobs[i].cost = cost(u.jobs[i].hold)
	}
	slices.SortFunc(u.jobs, func(a, b job) int {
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
func (u *Updater) serve(h *hold, afford bool) bool {
	s := u.store
	if afford && h.detail == noDetail && u.oneBand {
		u.serveAll(h)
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
			u.records.add(uint32(link - 1))
			u.sharedBits += int(r.Bits) + wire.IDBits
		case r.Run == wire.Entries:
			u.missRows(h, bit, s.Tick)
		default:
			u.missLegs(h, bit, s.Tick)
		}
		link = r.Next
	}
	if h.behind() == 0 || h.staleLeg|h.owed()|h.staleRows&prompt == 0 && s.Tick-h.since < every-1 {
		return true
	}
	if afford {
		u.catchUp(h)
	}
	return afford
}

// serveAll is serve where the client is up to date, and has all of a page in the only band, with its plans.
func (u *Updater) serveAll(h *hold) {
	records, spent := u.store.Records, 0
	for link := h.page.Records; link != 0; {
		r := &records[link-1]
		if h.has>>(r.Slot&63)&1 != 0 && r.Key != page.UnplannedKey {
			u.records.add(uint32(link - 1))
			spent += int(r.Bits) + wire.IDBits
		}
		link = r.Next
	}
	u.sharedBits += spent
}

// catchUp sends the current state of all that the client has missed in a page.
func (u *Updater) catchUp(h *hold) {
	s := u.store
	for slot := range page.Slots(h.staleLeg) {
		id := h.page.IDs[slot]
		var m wire.Whole
		u.motionOf(&m, h, slot)
		u.own.Leg(id, &m, s.Teleported(id) >= h.since)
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
			u.own.Entry(id, s.Entry(row))
		}
	}
	h.staleLeg, h.staleRows = 0, 0
	for i := range h.scopes {
		h.scopes[i].owed = 0
	}
}

// admit lets entities enter until so many bits are spent, and returns how many did.
func (u *Updater) admit(limit int) (entered int) {
	u.jobs = slices.DeleteFunc(u.jobs, func(j job) bool { return j.hold.want == j.hold.has })
	if len(u.jobs) > 1 {
		u.rank(func(h *hold) float32 { return h.farness })
	}
	if len(u.jobs) > 0 && u.spent() < limit {
		u.prefetch(u.jobs[0].hold)
	}
	for i, j := range u.jobs {
		h := j.hold
		if i+1 < len(u.jobs) && u.spent() < limit {
			u.prefetch(u.jobs[i+1].hold)
		}
		for slot := range page.Slots(h.want &^ h.has) {
			if u.spent() >= limit {
				return entered
			}
			u.enter(h, slot)
			h.has |= 1 << slot
			entered++
		}
	}
	return entered
}

// prefetch asks for what it takes to have the entities that a hold lacks enter.
func (u *Updater) prefetch(h *hold) {
	for slot := range page.Slots(h.want &^ h.has) {
		id := h.page.IDs[slot]
		prefetch.Value(&u.store.Entities[id])
		prefetch.Value(&u.store.Legs[h.bandOf(slot)][id])
	}
}
