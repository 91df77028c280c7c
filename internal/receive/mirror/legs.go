package mirror

import (
	"cmp"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// preview is a correction from a frame that arrived ahead of its turn. It is drawn
// but not kept, so a lost packet delays only the entities that it was about.
type preview struct {
	tick int64
	wire.Correction
}

func (m *Mirror) correct(h *heldEntity, c *wire.Correction) {
	m.showPlans(h, m.arrival)
	if err := m.format.Correct(&h.Whole, c, m.tick); err != nil {
		m.records.Fail(err)
		return
	}
	h.forgetPreviews(m.tick)
	m.smoother.Follow(h.entity, m.drawnLeg(h, m.arrival), m.arrival)
}

func (m *Mirror) replan(h *heldEntity, plans []wire.Plan) {
	m.showPlans(h, m.arrival)
	capacity := cap(h.Plans)
	if err := m.format.Replan(&h.Whole, plans, m.tick); err != nil {
		m.records.Fail(err)
		return
	}
	m.chargePlans(h, capacity)
	m.smoother.Follow(h.entity, m.drawnLeg(h, m.arrival), m.arrival)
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
		m.smoother.Follow(h.entity, m.drawnLeg(h, m.arrival), m.arrival)
	case wasPlaced:
		m.remoteSmoother.Unplace(h.entity)
	}
}

// showLastPose lets the game read where an entity died, since no frame is drawn before it hears of that.
func (m *Mirror) showLastPose(h *heldEntity) {
	leg, died := m.format.Motion(&h.Leg, h.Faces), m.format.Seconds(m.tick)
	ecs.Set(m.world, h.entity, motion.Position{Vec3: leg.PositionAt(died)})
	ecs.Set(m.world, h.entity, motion.Heading{Angle: leg.HeadingAt(died)})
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
