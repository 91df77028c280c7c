package bubble

import (
	"maps"
	"slices"

	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// LiftCaps has the bubble ignore each band's Max.
func (b *Bubble) LiftCaps() { b.uncapped, b.rescan = true, true }

// Imitate gives the bubble the sight that another has just been updated for.
func (b *Bubble) Imitate(model *page.Sight) {
	own := &b.sight
	if !slices.Equal(own.Views, model.Views) {
		own.Views, b.rescan = append(own.Views[:0], model.Views...), true
	}
	if !maps.Equal(own.Pins, model.Pins) {
		own.Pins, b.rescan = maps.Clone(model.Pins), true
	}
	if theirs := model.Viewer.Audiences(); !slices.Equal(own.Viewer.Audiences(), theirs) {
		for _, a := range slices.Clone(own.Viewer.Audiences()) {
			b.SetMember(a, false)
		}
		for _, a := range theirs {
			b.SetMember(a, true)
		}
	}
}
