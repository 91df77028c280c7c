package mirror

import (
	"cmp"
	"errors"
	"slices"

	"github.com/dunlin-net/dunlin/internal/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// preview is a correction from a frame that arrived ahead of its turn. It is drawn
// but not kept, so a lost packet delays only the entities that it was about.
type preview struct {
	tick int64
	wire.Correction
}

var errUnplaced = errors.New("correction to an entity without a position")

func (m *Mirror) correct(h *held) {
	var c wire.Correction
	c.Read(&m.frame.Reader)
	if !h.mode.Placed {
		m.frame.Fail(errUnplaced)
		return
	}
	if !m.format.Grains[h.mode.Band].Apply(&h.leg, &c, m.tick) {
		m.frame.Fail(wire.ErrLeg)
	}
	if m.frame.Err() != nil {
		return
	}
	h.forgetPreviews(m.tick)
	m.smoother.Follow(h.entity, m.shown(h), m.at)
}

func (m *Mirror) replaceLeg(h *held, snap bool) {
	wasPlaced := h.mode.Placed
	h.leg, h.mode = m.format.ReadLeg(&m.frame.Reader, &m.origin, m.tick)
	if m.frame.Err() != nil {
		return
	}
	h.forgetPreviews(m.tick)
	switch {
	case h.mode.Placed && (snap || !wasPlaced):
		m.smoother.Place(h.entity, m.shown(h), m.at)
	case h.mode.Placed:
		m.smoother.Follow(h.entity, m.shown(h), m.at)
	case wasPlaced:
		m.smoother.Unplace(h.entity)
	}
}

// shown returns an entity's leg with its previews applied.
func (m *Mirror) shown(h *held) motion.Leg {
	leg := h.leg
	for i := range h.early {
		m.format.Grains[h.mode.Band].Apply(&leg, &h.early[i].Correction, h.early[i].tick)
	}
	return m.format.Motion(&leg, h.mode.Faces)
}

// forgetPreviews drops those up to a tick, and reports whether there were any.
func (h *held) forgetPreviews(tick int64) bool {
	n := 0
	for n < len(h.early) && h.early[n].tick <= tick {
		n++
	}
	h.early = slices.Delete(h.early, 0, n)
	return n > 0
}

// Preview draws the corrections of a frame that arrived early, at a server time. Whatever
// is wrong with the frame is left for Apply to find.
func (m *Mirror) Preview(frame []byte, at float64) {
	r := &m.frame
	tick := r.Open(frame, m.tick).Tick
	if r.Err() != nil || m.whole < 0 || tick <= m.whole || tick-m.whole > m.format.Ticks(wire.PreviewSpan) {
		return
	}
	m.hear(tick)
	for r.Next() && r.Run == wire.Corrections {
		p := preview{tick: tick}
		p.Read(&r.Reader)
		h := m.byID[r.ID]
		if r.Err() != nil || h == nil || !h.mode.Placed {
			continue
		}
		i, seen := slices.BinarySearchFunc(h.early, tick, func(p preview, tick int64) int { return cmp.Compare(p.tick, tick) })
		if seen {
			continue
		}
		h.early = slices.Insert(h.early, i, p)
		if !h.isPreviewed {
			h.isPreviewed, m.previewed = true, append(m.previewed, h)
		}
		m.smoother.Follow(h.entity, m.shown(h), max(at, m.format.Seconds(tick)))
	}
}

// expirePreviews drops any that the stream has passed without confirming.
func (m *Mirror) expirePreviews() {
	m.previewed = slices.DeleteFunc(m.previewed, func(h *held) bool {
		if h.forgetPreviews(m.whole) && h.mode.Placed {
			m.smoother.Follow(h.entity, m.shown(h), m.at)
		}
		h.isPreviewed = len(h.early) > 0
		return !h.isPreviewed
	})
}
