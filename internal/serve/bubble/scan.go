package bubble

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
)

// candidate is one reason to hold a page: a view, a pin, or its being in every view.
type candidate struct {
	page     *page.Page
	pinned   uint64
	distance float32
	band     uint8
	demoted  bool
	// zoomed says that the view's resolution chose the band.
	zoomed bool
}

// distanceWeights say how much farther each degree of importance counts as being.
var distanceWeights = [...]float32{4, 1, 1.0 / 4, 1.0 / 16}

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
// that depends only on the sight and each page's cell.
func (u *Updater) scan() {
	b := u.bubble
	s := u.store
	b.rescan = false
	b.scanned = s.Tick
	u.candidates = u.candidates[:0]
	for _, view := range b.sight.Views {
		u.addCandidates(view)
	}
	u.pages = s.GlobalPages(u.pages[:0])
	for _, p := range u.pages {
		u.candidates = append(u.candidates, candidate{page: p})
	}
	for id := range b.sight.Pins {
		if e := &s.Entities[id]; e.Live() {
			u.candidates = append(u.candidates, candidate{page: s.PageOf(e), pinned: 1 << e.Slot, band: noBand})
		}
	}
	u.resubscribe()
}

// addCandidates adds the candidates of one view.
func (u *Updater) addCandidates(view page.View) {
	s := u.store
	first := len(u.candidates)
	u.pages = s.Near(u.pages[:0], view.Area)
	for _, p := range u.pages {
		band, distance := s.BandIn(&view, p.Cell)
		c := candidate{page: p, band: band, zoomed: view.Band != page.ByDistance, distance: float32(distance) * distanceWeights[p.Class-lod.Minor]}
		if c.distance > u.bubble.limiter.maxDistance {
			c.band = noBand
			c.demoted = true
		}
		u.candidates = append(u.candidates, c)
	}
	if u.bubble.hasCaps() {
		u.applyCaps(u.candidates[first:], view)
	}
}

// applyCaps fills the bands nearest first, and moves down what does not fit.
func (u *Updater) applyCaps(candidates []candidate, view page.View) {
	s := u.store
	// Unlike distance, this also ranks the cells that touch the viewer.
	rank := func(p *page.Page) float64 {
		return math.Ldexp(s.Grid.Center(p.Cell).Sub(view.Center).Len(), -2*int(p.Class))
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		p, q := a.page, b.page
		return cmp.Or(cmp.Compare(rank(p), rank(q)), cmp.Compare(p.Cell.Y, q.Cell.Y), cmp.Compare(p.Cell.X, q.Cell.X),
			cmp.Compare(q.Class, p.Class), cmp.Compare(p.Index, q.Index))
	})
	var counts [wire.MaxBands]int
	for i := range candidates {
		c := &candidates[i]
		old := u.subscriptionTo(c.page.Index)
		for ; int(c.band) < len(s.Bands); c.band++ {
			limit := s.Bands[c.band].Max
			if old != nil && old.demoted && old.band > c.band {
				limit -= limit / 8 // hysteresis: it comes back only to clear room
			}
			if limit == 0 || counts[c.band] < limit {
				counts[c.band] += bits.OnesCount64(s.Visible(c.page, c.page.Used, u.bubble.sight.Viewer))
				break
			}
			c.demoted = true
		}
		if int(c.band) == len(s.Bands) {
			c.band = noBand
		}
	}
}

// resubscribe makes the subscriptions those of the candidates.
func (u *Updater) resubscribe() {
	b := u.bubble
	u.fresh = u.fresh[:0]
	b.stats.Omitted = 0
	b.limiter.omitsPages = false
	chosen := u.candidates[:0]
	choice := func(p *page.Page, index int32) *candidate {
		if i := int(u.chosen[index]); i < len(chosen) && chosen[i].page == p {
			return &chosen[i]
		}
		return nil
	}
	for _, c := range u.candidates {
		if first := choice(c.page, c.page.Index); first != nil {
			first.combine(&c)
			continue
		}
		u.chosen[c.page.Index] = int32(len(chosen))
		chosen = append(chosen, c)
		if u.subscriptionTo(c.page.Index) == nil {
			u.fresh = append(u.fresh, subscription{page: c.page, index: c.page.Index, detail: noDetail, flags: unreviewed})
		}
	}
	kept := b.subs[:0]
	for i := range b.subs {
		sub := &b.subs[i]
		if c := choice(sub.page, sub.index); c != nil {
			u.assign(sub, c)
			kept = append(kept, *sub)
		} else {
			u.sendLeaves(sub, sub.has)
			b.unsubscribe(sub)
		}
	}
	for i := range u.fresh {
		u.assign(&u.fresh[i], choice(u.fresh[i].page, u.fresh[i].index))
	}
	b.subs = merge(kept, u.fresh)
}

// merge adds subscriptions to some that are in order of page, and keeps that order.
func merge(subs, fresh []subscription) []subscription {
	slices.SortFunc(fresh, func(a, b subscription) int { return int(a.index - b.index) })
	old := len(subs)
	n := old + len(fresh)
	if n > cap(subs) || n < cap(subs)/4-32 {
		subs = append(make([]subscription, 0, n+n/4+32), subs...)
	}
	subs = subs[:n]
	for len(fresh) > 0 {
		last := &fresh[len(fresh)-1]
		n--
		if old > 0 && subs[old-1].index > last.index {
			old--
			subs[n] = subs[old]
		} else {
			subs[n] = *last
			fresh = fresh[:len(fresh)-1]
		}
	}
	return subs
}

// combine takes in another reason to hold the same page.
func (c *candidate) combine(other *candidate) {
	if other.band < c.band {
		c.band = other.band
		c.demoted = other.demoted
		c.zoomed = other.zoomed
	} else if other.band == c.band {
		c.demoted = c.demoted || other.demoted
		c.zoomed = c.zoomed && other.zoomed
	}
	c.pinned |= other.pinned
	c.distance = min(c.distance, other.distance)
}

// assign gives a subscription its new band and pins. Legs differ between bands, so a change needs them whole.
func (u *Updater) assign(sub *subscription, c *candidate) {
	b := u.bubble
	if len(u.store.Format.Scopes) > 1 || c.pinned != 0 {
		b.ensureDetail(sub)
	}
	var distant flags
	if c.band != 0 && c.band != noBand && !c.demoted && !c.zoomed {
		distant = byDistance
	}
	if c.band != sub.band || c.pinned != sub.pinned || distant != sub.flags&byDistance {
		wasNearest, oldBand := sub.nearest(sub.page.Calm^sub.page.Regraded), sub.band
		sub.band = c.band
		sub.flags = sub.flags&^byDistance | distant | unreviewed
		if c.pinned != sub.pinned { // else it may have noDetail, which must not be written to
			sub.pinned = c.pinned
			sub.flags |= irregular
		}
		changed := wasNearest ^ sub.inBand(0)
		if oldBand != sub.band {
			changed |= ^wasNearest
		}
		b.markLegsStale(sub, sub.has&changed, u.store.Tick)
	}
	b.dropIdleDetail(sub)
	sub.distance = c.distance
	sub.demoted = c.demoted
	if c.band == noBand && c.demoted {
		b.stats.Omitted += bits.OnesCount64(u.store.Visible(c.page, ^c.pinned, b.sight.Viewer))
		b.limiter.omitsPages = b.limiter.omitsPages || c.distance > b.limiter.maxDistance
	} else if c.band != noBand && b.limiter.share < 1 {
		b.stats.Omitted += bits.OnesCount64(u.store.Visible(c.page, b.thinned(sub, c.page.Used), b.sight.Viewer))
	}
}
