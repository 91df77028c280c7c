package mirror

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// drawnLeg returns the leg that holds for an entity at a time, with its previews and plans
// applied, and notes when the next one does.
func (m *Mirror) drawnLeg(h *heldEntity, at float64) motion.Leg {
	// Frames can be read out of the order in which they arrived, and a plan once shown must stay so.
	h.shownUntil = max(h.shownUntil, at)
	grain, leg, early := &m.format.Grains[h.Band], h.Leg, h.previews
	h.nextPlanAt = math.Inf(1)
	for i := range h.Plans {
		p := &h.Plans[i]
		for ; len(early) > 0 && early[0].tick < p.Tick; early = early[1:] {
			grain.Apply(&leg, &early[0].Correction, early[0].tick)
		}
		next := leg
		grain.Follow(&next, p)
		if m.format.Seconds(p.Tick) > h.shownUntil {
			from, to := m.format.Motion(&leg, h.Faces), m.format.Motion(&next, h.Faces)
			if start := wire.Handover(&from, &to, m.format.Seconds(1)); start > h.shownUntil {
				if h.nextPlanAt = start; !h.isPlanned {
					h.isPlanned, m.planned = true, append(m.planned, h)
				}
				return from
			}
		}
		leg = next
	}
	for i := range early {
		grain.Apply(&leg, &early[i].Correction, early[i].tick)
	}
	return m.format.Motion(&leg, h.Faces)
}

func (m *Mirror) showPlans(h *heldEntity, now float64) {
	for h.nextPlanAt <= now {
		at := h.nextPlanAt
		m.smoother.Follow(h.entity, m.drawnLeg(h, at), at)
	}
}

// ShowPlans moves entities onto the planned legs that have started by a server time.
func (m *Mirror) ShowPlans(now float64) {
	now = min(now, m.remoteSmoother.Horizon())
	m.planned = slices.DeleteFunc(m.planned, func(h *heldEntity) bool {
		m.showPlans(h, now)
		h.isPlanned = !math.IsInf(h.nextPlanAt, 1)
		return !h.isPlanned
	})
}
