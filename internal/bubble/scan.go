package bubble

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/dunlin-net/dunlin/internal/page"
	"github.com/dunlin-net/dunlin/lod"
)

// candidate is one reason to hold a page: a view, a pin, or its being in every view.
type candidate struct {
	page          *page.Page
	pinned        uint64
	farness       float32
	band, natural uint8
	demoted       bool
}

func (b *Bubble) needsScan() bool {
	s := b.store
	if b.rescan {
		return true
	}
	for _, p := range s.Created {
		if p.Class == page.Global || slices.ContainsFunc(b.anchors, func(a View) bool { return s.Grid.Distance(p.Cell, a.Area) == 0 }) {
			return true
		}
	}
	// What is left out depends on counts, which change without notice.
	return s.Tick-b.scanned >= int64(s.Format.TickRate) && (b.limiter.limits() || b.hasCaps())
}

func (b *Bubble) hasCaps() bool {
	return slices.ContainsFunc(b.store.Bands, func(band page.Band) bool { return band.Max > 0 })
}

// scan decides which pages to hold, and in which bands. Caps and overload aside,
// that depends only on the anchors and each page's cell.
func (w *Scratch) scan() {
	s := w.store
	w.rescan, w.scanned = false, s.Tick
	w.candidates = w.candidates[:0]
	for _, a := range w.anchors {
		w.survey(a)
	}
	w.pages = s.Everywhere(w.pages[:0])
	for _, p := range w.pages {
		w.candidates = append(w.candidates, candidate{page: p})
	}
	for id := range w.pins {
		if e := &s.Entities[id]; e.Live() {
			w.candidates = append(w.candidates, candidate{page: s.PageOf(e), pinned: 1 << e.Slot, band: off, natural: off})
		}
	}
	slices.SortFunc(w.candidates, func(a, b candidate) int { return int(a.page.Index - b.page.Index) })
	w.replaceHolds()
}

// survey adds the candidates of one view.
func (w *Scratch) survey(a View) {
	s := w.store
	first := len(w.candidates)
	w.pages = s.Near(w.pages[:0], a.Area)
	for _, p := range w.pages {
		d := s.Grid.Distance(p.Cell, lod.Area{Center: a.Center})
		c := candidate{page: p, band: uint8(max(a.Band, 0)), farness: float32(math.Ldexp(d, -2*int(p.Class-lod.Normal)))}
		for a.Band == ByDistance && int(c.band)+1 < len(s.Bands) && d >= s.Bands[c.band+1].From {
			c.band++
		}
		if c.natural = c.band; c.farness > w.limiter.reach {
			c.band, c.demoted = off, true
		}
		w.candidates = append(w.candidates, c)
	}
	if w.hasCaps() {
		w.applyCaps(w.candidates[first:], a)
	}
}

// applyCaps fills the bands nearest first, and moves down what does not fit.
func (w *Scratch) applyCaps(candidates []candidate, a View) {
	s := w.store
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
		old := w.find(c.page)
		for ; int(c.band) < len(s.Bands); c.band, c.demoted = c.band+1, true {
			limit := s.Bands[c.band].Max
			if old != nil && old.demoted && old.band > c.band {
				limit -= limit / 8 // hysteresis: it comes back only to clear room
			}
			if limit == 0 || counts[c.band] < limit {
				counts[c.band] += bits.OnesCount64(s.Visible(c.page, c.page.Used, &w.viewer))
				break
			}
		}
		if int(c.band) == len(s.Bands) {
			c.band = off
		}
	}
}

// replaceHolds merges the candidates, which are in order of page, with the holds.
func (w *Scratch) replaceHolds() {
	old, rest := w.holds, w.candidates
	w.fresh, w.stats.Omitted = w.fresh[:0], 0
	w.limiter.cutting = false
	for len(rest) > 0 {
		var c candidate
		c, rest = best(rest)
		for ; len(old) > 0 && old[0].page.Index < c.page.Index; old = old[1:] {
			w.drop(&old[0])
		}
		if len(old) > 0 && old[0].page == c.page {
			w.fresh, old = append(w.fresh, old[0]), old[1:]
		} else {
			w.fresh = append(w.fresh, hold{page: c.page, scopes: w.newScopes(), unreviewed: true})
		}
		w.retune(&w.fresh[len(w.fresh)-1], &c)
	}
	for i := range old {
		w.drop(&old[i])
	}
	if n := len(w.fresh); n > cap(w.holds) || n < cap(w.holds)/4-16 {
		w.holds = make([]hold, 0, n+n/4+16)
	}
	w.holds = append(w.holds[:0], w.fresh...)
}

// best combines the leading candidates that are for one page.
func best(candidates []candidate) (c candidate, rest []candidate) {
	for c, rest = candidates[0], candidates[1:]; len(rest) > 0 && rest[0].page == c.page; rest = rest[1:] {
		next := &rest[0]
		if next.band < c.band {
			c.band, c.demoted = next.band, next.demoted
		} else if next.band == c.band {
			c.demoted = c.demoted || next.demoted
		}
		c.pinned |= next.pinned
		c.farness, c.natural = min(c.farness, next.farness), min(c.natural, next.natural)
	}
	return c, rest
}

// retune gives a hold its new band and pins. Legs differ between bands, so a change needs them whole.
func (w *Scratch) retune(h *hold, c *candidate) {
	if c.band != h.band || c.pinned != h.pinned {
		was := *h
		h.band, h.pinned, h.unreviewed = c.band, c.pinned, true
		same := was.inBand(0)&h.inBand(0) | was.inBand(c.band)&h.inBand(c.band)
		h.miss(&h.staleLeg, h.has&^same, w.store.Tick)
	}
	h.farness, h.demoted, h.natural = c.farness, c.demoted, c.natural
	if c.band == off && c.demoted {
		w.stats.Omitted += bits.OnesCount64(w.store.Visible(c.page, ^c.pinned, &w.viewer))
		w.limiter.cutting = w.limiter.cutting || c.farness > w.limiter.reach
	} else if c.band != off && w.limiter.share < 1 {
		w.stats.Omitted += bits.OnesCount64(w.store.Visible(c.page, w.thinned(h, c.page.Used), &w.viewer))
	}
}

func (w *Scratch) drop(h *hold) {
	w.leave(h, h.has)
	if h.scopes != nil {
		w.spareScopes = append(w.spareScopes, h.scopes)
	}
}

func (b *Bubble) newScopes() []scopeMasks {
	n := len(b.store.Format.Scopes) - 1
	if n == 0 {
		return nil
	}
	if len(b.spareScopes) == 0 {
		for block := range slices.Chunk(make([]scopeMasks, 16*n), n) {
			b.spareScopes = append(b.spareScopes, block)
		}
	}
	scopes := b.spareScopes[len(b.spareScopes)-1]
	b.spareScopes = b.spareScopes[:len(b.spareScopes)-1]
	clear(scopes)
	return scopes
}
