package pagecopy

import (
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/region"
)

// Sight is a client's sight, with the regions that its pinned entities are in.
type Sight struct {
	page.Sight
	Pinned region.Set
}

// Regions returns those that the client needs. With a margin, in cells, it adds those that the client may soon need.
func (s *Sight) Regions(g page.Grid, margin float64) region.Set {
	regions := s.Pinned
	if margin > 0 {
		for r := range s.Pinned.All() {
			regions.AddAround(r)
		}
	}
	regions.Add(region.Everywhere)
	for _, v := range s.Views {
		regions.Cover(g, v.Area, margin)
	}
	return regions
}

// Write appends the sight.
func (s *Sight) Write(w *bitio.Writer) {
	w.Uint(uint64(len(s.Views)), 0)
	for _, v := range s.Views {
		for _, number := range [...]float64{v.Center.X, v.Center.Y, v.Half.X, v.Half.Y, v.Radius} {
			writeFloat(w, number)
		}
		w.Uint(uint64(v.Band-page.ByDistance), 0)
		w.Bool(v.Thin)
	}
	w.Uint(uint64(len(s.Viewer.Audiences())), 0)
	for _, a := range s.Viewer.Audiences() {
		writeAudience(w, a)
	}
	if w.Uint(uint64(len(s.Pins)), 0); len(s.Pins) > 0 {
		for id := range s.Pins {
			w.Uint(uint64(id), idOrder)
		}
		for _, word := range s.Pinned {
			w.Uint(word, 0)
		}
	}
}

// ReadSight reads what Sight.Write wrote about a store.
func ReadSight(r *bitio.Reader, store *page.Store) (s Sight) {
	for n := count(r); n > 0 && r.Err() == nil; n-- {
		var v page.View
		for _, number := range [...]*float64{&v.Center.X, &v.Center.Y, &v.Half.X, &v.Half.Y, &v.Radius} {
			*number = readFloat(r)
		}
		if v.Center.X*0+v.Center.Y*0 != 0 || !(min(v.Half.X, v.Half.Y, v.Radius) >= 0) {
			r.Fail(errRange)
		}
		v.Band, v.Thin = page.ByDistance+below(r, 0, len(store.Bands)+1), r.Bool()
		s.Views = append(s.Views, v)
	}
	for n := count(r); n > 0 && r.Err() == nil; n-- {
		s.Viewer.Set(readAudience(r), true)
	}
	if n := count(r); n > 0 {
		for s.Pins = map[uint32]struct{}{}; n > 0 && r.Err() == nil; n-- {
			s.Pins[uint32(below(r, idOrder, len(store.Entities)))] = struct{}{}
		}
		for i := range s.Pinned {
			s.Pinned[i] = r.Uint(0)
		}
		s.Pinned[len(s.Pinned)-1] &= 1<<(region.Count%64) - 1
	}
	return s
}

// History is the sights that one client has had, as far back as a Log goes. It lets
// the log tell who was to get an event at the time. The zero value is empty.
type History struct{ spans []span }

type span struct {
	from  int64
	sight []byte
}

// Add notes a sight, as Sight.Write gave it, that holds from the store's present tick on.
func (h *History) Add(l *Log, sight []byte) {
	tick := l.store.Tick
	if n := len(h.spans); n > 0 && l.Latest < h.spans[n-1].from {
		// Nothing has happened under the last one.
		h.spans[n-1] = span{tick, append(h.spans[n-1].sight[:0], sight...)}
		return
	}
	var buffer []byte
	for len(h.spans) > 1 && h.spans[1].from < tick-l.span {
		buffer, h.spans = h.spans[0].sight[:0], slices.Delete(h.spans, 0, 1)
	}
	h.spans = append(h.spans, span{tick, append(buffer, sight...)})
}

// since returns the spans that hold from a tick on.
func (h *History) since(tick int64) []span {
	spans := h.spans
	for len(spans) > 1 && spans[1].from <= tick {
		spans = spans[1:]
	}
	return spans
}
