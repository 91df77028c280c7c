package bubble

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
)

// candidate is one reason to hold a page: a view, a pin, or its being in every view.
type candidate struct {
	page    *page.Page
	pinned  uint64
	farness float32
	band    uint8
	demoted bool
}

// remoteness is how much farther each degree of importance counts as being.
var remoteness = [...]float32{4, 1, 1.0 / 4, 1.0 / 16}

func (b *Bubble) needsScan() bool {
	s := b.store
	if b.rescan {
		return true
	}
	for _, p := range s.Created {
		if b.sight.Covers(s.Grid, p.Cell, p.Class) {
			return true
		}
	}
	// What is left out depends on counts, which change without notice.
	return s.Tick-b.scanned >= int64(s.Format.TickRate) && (b.limiter.limits() || b.hasCaps())
}

func (b *Bubble) hasCaps() bool {
	return !b.uncapped && slices.ContainsFunc(b.store.Bands, func(band page.Band) bool { return band.Max > 0 })
}

// scan decides which pages to hold, and in which bands. Caps and overload aside,
// that depends only on the anchors and each page's cell.
func (u *Updater) scan() {
	s := u.store
	u.rescan, u.scanned = false, s.Tick
	u.candidates = u.candidates[:0]
	for _, a := range u.sight.Views {
		u.nominate(a)
	}
	u.pages = s.Everywhere(u.pages[:0])
	for _, p := range u.pages {
		u.candidates = append(u.candidates, candidate{page: p})
	}
	for id := range u.sight.Pins {
		if e := &s.Entities[id]; e.Live() {
			u.candidates = append(u.candidates, candidate{page: s.PageOf(e), pinned: 1 << e.Slot, band: off})
		}
	}
	u.replaceHolds()
}

// nominate adds the candidates of one view.
func (u *Updater) nominate(a page.View) {
	s := u.store
	first := len(u.candidates)
	u.pages = s.Near(u.pages[:0], a.Area)
	for _, p := range u.pages {
		band, distance := s.BandIn(&a, p.Cell)
		c := candidate{page: p, band: band, farness: float32(distance) * remoteness[p.Class-lod.Minor]}
		if c.farness > u.limiter.reach {
			c.band, c.demoted = off, true
		}
		u.candidates = append(u.candidates, c)
	}
	if u.hasCaps() {
		u.applyCaps(u.candidates[first:], a)
	}
}

// applyCaps fills the bands nearest first, and moves down what does not fit.
func (u *Updater) applyCaps(candidates []candidate, a page.View) {
	s := u.store
	// Unlike farness, this also ranks the cells that touch the viewer.
	rank := func(p *page.Page) float64 {
		return math.Ldexp(s.Grid.Center(p.Cell).Sub(a.Center).Len(), -2*int(p.Class))
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		p, q := a.page, b.page
		return cmp.Or(cmp.Compare(rank(p), rank(q)), cmp.Compare(p.Cell.Y, q.Cell.Y), cmp.Compare(p.Cell.X, q.Cell.X),
			cmp.Compare(q.Class, p.Class), cmp.Compare(p.Index, q.Index))
	})
	var counts [8]int
	for i := range candidates {
		c := &candidates[i]
		old := u.holdOf(c.page.Index)
		for ; int(c.band) < len(s.Bands); c.band, c.demoted = c.band+1, true {
			limit := s.Bands[c.band].Max
			if old != nil && old.demoted && old.band > c.band {
				limit -= limit / 8 // hysteresis: it comes back only to clear room
			}
			if limit == 0 || counts[c.band] < limit {
				counts[c.band] += bits.OnesCount64(s.Visible(c.page, c.page.Used, u.sight.Viewer))
				break
			}
		}
		if int(c.band) == len(s.Bands) {
			c.band = off
		}
	}
}

// replaceHolds makes the holds those of the candidates.
func (u *Updater) replaceHolds() {
	u.fresh, u.stats.Omitted, u.limiter.cutting = u.fresh[:0], 0, false
	chosen := u.candidates[:0]
	choice := func(p *page.Page) *candidate {
		if i := int(u.chosen[p.Index]); i < len(chosen) && chosen[i].page == p {
			return &chosen[i]
		}
		return nil
	}
	for _, c := range u.candidates {
		if first := choice(c.page); first != nil {
			first.combine(&c)
			continue
		}
		u.chosen[c.page.Index], chosen = int32(len(chosen)), append(chosen, c)
		if u.holdOf(c.page.Index) == nil {
			u.fresh = append(u.fresh, hold{page: c.page, detail: noDetail, unreviewed: true})
		}
	}
	kept := u.holds[:0]
	for i := range u.holds {
		h := &u.holds[i]
		if c := choice(h.page); c != nil {
			u.retune(h, c)
			kept = append(kept, *h)
		} else {
			u.leave(h, h.has)
			u.dropDetail(h)
		}
	}
	for i := range u.fresh {
		u.retune(&u.fresh[i], choice(u.fresh[i].page))
	}
	u.holds = merge(kept, u.fresh)
}

// merge adds holds to some that are in order of page, and keeps that order.
func merge(holds, fresh []hold) []hold {
	slices.SortFunc(fresh, func(a, b hold) int { return int(a.page.Index - b.page.Index) })
	old, n := len(holds), len(holds)+len(fresh)
	if n > cap(holds) || n < cap(holds)/4-32 {
		holds = append(make([]hold, 0, n+n/4+32), holds...)
	}
	holds = holds[:n]
	for len(fresh) > 0 {
		last := &fresh[len(fresh)-1]
		if n--; old > 0 && holds[old-1].page.Index > last.page.Index {
			old--
			holds[n] = holds[old]
		} else {
			holds[n], fresh = *last, fresh[:len(fresh)-1]
		}
	}
	return holds
}

// combine takes in another reason to hold the same page.
func (c *candidate) combine(other *candidate) {
	if other.band < c.band {
		c.band, c.demoted = other.band, other.demoted
	} else if other.band == c.band {
		c.demoted = c.demoted || other.demoted
	}
	c.pinned |= other.pinned
	c.farness = min(c.farness, other.farness)
}

// retune gives a hold its new band and pins. Legs differ between bands, so a change needs them whole.
func (u *Updater) retune(h *hold, c *candidate) {
	if len(u.store.Format.Scopes) > 1 || c.pinned != 0 {
		u.detailed(h)
	}
	if c.band != h.band || c.pinned != h.pinned {
		nearest, same := h.inBand(0), h.inBand(c.band)
		if h.band, h.unreviewed = c.band, true; c.pinned != h.pinned {
			h.pinned = c.pinned
		}
		u.missLegs(h, h.has&^(nearest&h.inBand(0)|same&h.inBand(c.band)), u.store.Tick)
	}
	if h.detail != noDetail && len(h.scopes) == 0 && h.behind()|h.loose|h.unplanned|h.pinned == 0 && h.revealed == 0 {
		u.dropDetail(h)
	}
	h.farness, h.demoted = c.farness, c.demoted
	if c.band == off && c.demoted {
		u.stats.Omitted += bits.OnesCount64(u.store.Visible(c.page, ^c.pinned, u.sight.Viewer))
		u.limiter.cutting = u.limiter.cutting || c.farness > u.limiter.reach
	} else if c.band != off && u.limiter.share < 1 {
		u.stats.Omitted += bits.OnesCount64(u.store.Visible(c.page, u.thinned(h, c.page.Used), u.sight.Viewer))
	}
}
