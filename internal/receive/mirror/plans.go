package mirror

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// drawnLeg returns the leg that holds for an entity at a time of the game's, with its previews and plans
// applied, and notes when the next one does.
func (m *Mirror) drawnLeg(h *heldEntity, at float64) motion.Leg {
	// Frames can be read out of the order in which they arrived, and a plan once shown must stay so.
	h.shownUntil = max(h.shownUntil, at)
	h.nextPlanAt = math.Inf(1)
	grain := m.format.GrainOf(h.Mode)
	leg := h.Leg
	previews := h.previews
	for i := range h.Plans {
		plan := &h.Plans[i]
		for len(previews) > 0 && previews[0].gameTick < plan.Tick {
			grain.Apply(&leg, &previews[0].Correction, previews[0].gameTick, h.Faces)
			previews = previews[1:]
		}
		next := leg
		grain.Follow(&next, plan)
		if m.format.Seconds(plan.Tick) > h.shownUntil {
			from := m.format.Motion(&leg, h.Faces)
			to := m.format.Motion(&next, h.Faces)
			handover := wire.Handover(&from, &to, m.format.Seconds(1))
			if handover > h.shownUntil {
				m.schedulePlan(h, handover)
				return from
			}
		}
		leg = next
	}
	for i := range previews {
		grain.Apply(&leg, &previews[i].Correction, previews[i].gameTick, h.Faces)
	}
	return m.format.Motion(&leg, h.Faces)
}

// schedulePlan has ShowPlans come back to an entity at a time.
func (m *Mirror) schedulePlan(h *heldEntity, at float64) {
	h.nextPlanAt = at
	if !h.isPlanned {
		h.isPlanned = true
		m.planned = append(m.planned, h)
	}
}

// showPlans moves an entity onto each plan that is due by a real time, as of the time when it was.
func (m *Mirror) showPlans(h *heldEntity, now float64) {
	if h.isPlanned {
		m.showPlansUntil(h, now, m.Clock.Certain(now))
	}
}

func (m *Mirror) showPlansUntil(h *heldEntity, now, game float64) {
	for h.nextPlanAt <= game {
		at := min(m.Clock.When(h.nextPlanAt), now)
		m.remoteSmoother.Move(h.entity, m.drawnLeg(h, h.nextPlanAt), h.parent, at, false)
	}
}

// ShowPlans moves entities onto the planned legs that have started by a real time.
func (m *Mirror) ShowPlans(now float64) {
	now = min(now, m.remoteSmoother.Horizon())
	game := m.Clock.Certain(now)
	m.planned = slices.DeleteFunc(m.planned, func(h *heldEntity) bool {
		m.showPlansUntil(h, now, game)
		h.isPlanned = !math.IsInf(h.nextPlanAt, 1)
		return !h.isPlanned
	})
}
