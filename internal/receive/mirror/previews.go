package mirror

import (
	"cmp"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// preview is a correction from a frame that arrived ahead of its turn. It is drawn
// but not kept, so a lost packet delays only the entities that it was about.
type preview struct {
	tick int64
	wire.Correction
}

// forgetPreviews drops those up to a tick, and reports whether there were any.
func (h *heldEntity) forgetPreviews(tick int64) bool {
	n := 0
	for n < len(h.previews) && h.previews[n].tick <= tick {
		n++
	}
	h.previews = slices.Delete(h.previews, 0, n)
	return n > 0
}

// Preview draws the corrections of a frame that arrived early, at a server time. Whatever
// is wrong with the frame is left for Apply to find.
func (m *Mirror) Preview(frame []byte, at float64) {
	r := &m.records
	tick := r.Open(frame, m.tick).Tick
	if r.Err() != nil || m.appliedTick < 0 || tick <= m.appliedTick || tick-m.appliedTick > m.format.Ticks(wire.PreviewSpan) {
		return
	}
	at = max(at, m.format.Seconds(tick))
	m.noteTick(tick, at)
	for r.NextCorrection() {
		h := m.byID[r.ID]
		if h == nil || !h.Placed {
			continue
		}
		i, seen := slices.BinarySearchFunc(h.previews, tick, func(p preview, tick int64) int { return cmp.Compare(p.tick, tick) })
		if seen {
			continue
		}
		m.showPlans(h, at)
		if !h.isPreviewed {
			h.isPreviewed, h.previews, m.previewed = true, m.takePreviews(), append(m.previewed, h)
		}
		h.previews = slices.Insert(h.previews, i, preview{tick, r.Correction})
		m.smoother.Follow(h.entity, m.drawnLeg(h, at), at)
	}
}

// takePreviews returns an empty list. Few entities have previews at once, so they share the lists.
func (m *Mirror) takePreviews() []preview {
	if len(m.freePreviews) == 0 {
		const each, lists = 4, 256
		for list := range slices.Chunk(make([]preview, each*lists), each) {
			m.freePreviews = append(m.freePreviews, list[:0])
		}
	}
	last := len(m.freePreviews) - 1
	list := m.freePreviews[last]
	m.freePreviews = m.freePreviews[:last]
	return list
}

// expirePreviews drops any that the stream has passed without confirming.
func (m *Mirror) expirePreviews() {
	m.previewed = slices.DeleteFunc(m.previewed, func(h *heldEntity) bool {
		if h.forgetPreviews(m.appliedTick) && h.Placed {
			m.smoother.Follow(h.entity, m.drawnLeg(h, m.arrival), m.arrival)
		}
		if h.isPreviewed = len(h.previews) > 0; !h.isPreviewed {
			m.freePreviews, h.previews = append(m.freePreviews, h.previews), nil
		}
		return !h.isPreviewed
	})
}
