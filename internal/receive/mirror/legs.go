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

func (m *Mirror) correct(h *held, c *wire.Correction) {
	m.showPlans(h, m.at)
	if err := m.format.Correct(&h.Whole, c, m.tick); err != nil {
		m.frame.Fail(err)
		return
	}
	h.forgetPreviews(m.tick)
	m.smoother.Follow(h.entity, m.shown(h, m.at), m.at)
}

func (m *Mirror) plan(h *held, plans []wire.Plan) {
	m.showPlans(h, m.at)
	capacity := cap(h.Plans)
	if err := m.format.Replan(&h.Whole, plans, m.tick); err != nil {
		m.frame.Fail(err)
		return
	}
	m.chargePlans(h, capacity)
	m.smoother.Follow(h.entity, m.shown(h, m.at), m.at)
}

func (m *Mirror) replaceLeg(h *held, whole *wire.Whole, snap bool) {
	wasPlaced := h.Placed
	m.showPlans(h, m.at)
	h.next = math.Inf(1)
	capacity := cap(h.Plans)
	h.SetMotion(whole)
	m.chargePlans(h, capacity)
	h.forgetPreviews(m.tick)
	switch {
	case h.Placed && (snap || !wasPlaced):
		m.smoother.Place(h.entity, m.shown(h, m.at), m.at)
	case h.Placed:
		m.smoother.Follow(h.entity, m.shown(h, m.at), m.at)
	case wasPlaced:
		m.network.Unplace(h.entity)
	}
}

// showLastPose lets the game read where an entity died, since no frame is drawn before it hears of that.
func (m *Mirror) showLastPose(h *held) {
	leg, died := m.format.Motion(&h.Leg, h.Faces), m.format.Seconds(m.tick)
	ecs.Set(m.world, h.entity, motion.Position{Vec3: leg.PositionAt(died)})
	ecs.Set(m.world, h.entity, motion.Heading{Angle: leg.HeadingAt(died)})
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
	at = max(at, m.format.Seconds(tick))
	m.hear(tick, at)
	for r.NextCorrection() {
		h := m.byID[r.ID]
		if h == nil || !h.Placed {
			continue
		}
		i, seen := slices.BinarySearchFunc(h.early, tick, func(p preview, tick int64) int { return cmp.Compare(p.tick, tick) })
		if seen {
			continue
		}
		m.showPlans(h, at)
		if !h.isPreviewed {
			h.isPreviewed, h.early, m.previewed = true, m.takePreviews(), append(m.previewed, h)
		}
		h.early = slices.Insert(h.early, i, preview{tick, r.Correction})
		m.smoother.Follow(h.entity, m.shown(h, at), at)
	}
}

// takePreviews returns an empty list. Few entities have previews at once, so they share the lists.
func (m *Mirror) takePreviews() []preview {
	if len(m.sparePreviews) == 0 {
		const each, lists = 4, 256
		for list := range slices.Chunk(make([]preview, each*lists), each) {
			m.sparePreviews = append(m.sparePreviews, list[:0])
		}
	}
	last := len(m.sparePreviews) - 1
	list := m.sparePreviews[last]
	m.sparePreviews = m.sparePreviews[:last]
	return list
}

// expirePreviews drops any that the stream has passed without confirming.
func (m *Mirror) expirePreviews() {
	m.previewed = slices.DeleteFunc(m.previewed, func(h *held) bool {
		if h.forgetPreviews(m.whole) && h.Placed {
			m.smoother.Follow(h.entity, m.shown(h, m.at), m.at)
		}
		if h.isPreviewed = len(h.early) > 0; !h.isPreviewed {
			m.sparePreviews, h.early = append(m.sparePreviews, h.early), nil
		}
		return !h.isPreviewed
	})
}
