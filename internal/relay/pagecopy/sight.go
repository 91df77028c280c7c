package pagecopy

import (
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/region"
)

// Sight is a client's sight, with the regions that its pinned entities are in.
type Sight struct {
	page.Sight
	Pinned region.Set
}

// Write appends the sight. It leaves out a viewer that the reader has already.
func (s *Sight) Write(w *bitio.Writer, known *page.Viewer) {
	w.Uint(uint64(len(s.Views)), 0)
	for _, v := range s.Views {
		for _, number := range [...]float64{v.Center.X, v.Center.Y, v.Half.X, v.Half.Y, v.Radius} {
			writeFloat(w, number)
		}
		w.Uint(uint64(v.Band-page.ByDistance), 0)
		w.Bool(v.Thin)
	}
	w.Bool(s.Viewer != known)
	if s.Viewer != known {
		w.Uint(uint64(len(s.Viewer.Audiences())), 0)
		for _, a := range s.Viewer.Audiences() {
			writeAudience(w, a)
		}
	}
	w.Uint(uint64(len(s.Pins)), 0)
	if len(s.Pins) > 0 {
		for id := range s.Pins {
			w.Uint(uint64(id), idOrder)
		}
		for _, word := range s.Pinned {
			w.Uint(word, 0)
		}
	}
}

// ReadSight reads what Sight.Write wrote about a store.
func ReadSight(r *bitio.Reader, store *page.Store, known *page.Viewer) (s Sight) {
	for n := count(r); n > 0 && r.Err() == nil; n-- {
		var v page.View
		for _, number := range [...]*float64{&v.Center.X, &v.Center.Y, &v.Half.X, &v.Half.Y, &v.Radius} {
			*number = readFloat(r)
		}
		if v.Center.X*0+v.Center.Y*0 != 0 || !(min(v.Half.X, v.Half.Y, v.Radius) >= 0) {
			r.Fail(errRange)
		}
		v.Band = page.ByDistance + below(r, 0, len(store.Bands)+1)
		v.Thin = r.Bool()
		s.Views = append(s.Views, v)
	}
	s.Viewer = known
	if r.Bool() {
		s.Viewer = new(page.Viewer)
		for n := count(r); n > 0 && r.Err() == nil; n-- {
			s.Viewer.Set(readAudience(r), true)
		}
	}
	if n := count(r); n > 0 {
		for s.Pins = (page.Pins{}); n > 0 && r.Err() == nil; n-- {
			s.Pins[uint32(below(r, idOrder, len(store.Entities)))] = true
		}
		for i := range s.Pinned {
			s.Pinned[i] = r.Uint(0)
		}
		s.Pinned[len(s.Pinned)-1] &= 1<<(region.Count%64) - 1
	}
	return s
}
