package bubble

import (
	"maps"
	"slices"
)

// LiftCaps has the bubble ignore each band's Max.
func (b *Bubble) LiftCaps() { b.uncapped, b.rescan = true, true }

// Imitate gives the bubble the views, audiences and pins that another has just been updated for.
func (b *Bubble) Imitate(model *Bubble) {
	if !slices.Equal(b.anchors, model.anchors) {
		b.anchors, b.rescan = append(b.anchors[:0], model.anchors...), true
	}
	if !maps.Equal(b.pins, model.pins) {
		b.pins, b.rescan = maps.Clone(model.pins), true
	}
	if theirs := model.viewer.Audiences(); !slices.Equal(b.viewer.Audiences(), theirs) {
		for _, a := range slices.Clone(b.viewer.Audiences()) {
			b.SetMember(a, false)
		}
		for _, a := range theirs {
			b.SetMember(a, true)
		}
	}
}
