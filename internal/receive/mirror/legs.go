package mirror

import (
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// follow has the smoother blend an entity onto the leg that holds for it at a time.
func (m *Mirror) follow(h *heldEntity, at float64) {
	m.smoother.Follow(h.entity, m.drawnLeg(h, at), at)
}

func (m *Mirror) correct(h *heldEntity, c *wire.Correction) {
	m.showPlans(h, m.arrival)
	if err := m.format.Correct(&h.Whole, c, m.tick); err != nil {
		m.records.Fail(err)
		return
	}
	h.forgetPreviews(m.tick)
	m.follow(h, m.arrival)
}

func (m *Mirror) replan(h *heldEntity, plans []wire.Plan) {
	m.showPlans(h, m.arrival)
	capacity := cap(h.Plans)
	if err := m.format.Replan(&h.Whole, plans, m.tick); err != nil {
		m.records.Fail(err)
		return
	}
	m.chargePlans(h, capacity)
	m.follow(h, m.arrival)
}

func (m *Mirror) replaceLeg(h *heldEntity, whole *wire.Whole, snap bool) {
	wasPlaced := h.Placed
	m.showPlans(h, m.arrival)
	h.nextPlanAt = math.Inf(1)
	capacity := cap(h.Plans)
	h.SetMotion(whole)
	m.chargePlans(h, capacity)
	h.forgetPreviews(m.tick)
	switch {
	case h.Placed && (snap || !wasPlaced):
		m.smoother.Place(h.entity, m.drawnLeg(h, m.arrival), m.arrival)
	case h.Placed:
		m.follow(h, m.arrival)
	case wasPlaced:
		m.remoteSmoother.Unplace(h.entity)
	}
}

// showLastPose lets the game read where an entity died, since no frame is drawn before it hears of that.
func (m *Mirror) showLastPose(h *heldEntity) {
	leg := m.format.Motion(&h.Leg, h.Faces)
	died := m.format.Seconds(m.tick)
	ecs.Set(m.world, h.entity, motion.Position{Vec3: leg.PositionAt(died)})
	ecs.Set(m.world, h.entity, motion.Heading{Angle: leg.HeadingAt(died)})
}
