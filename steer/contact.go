package steer

import (
	"math"
	"math/rand/v2"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/steer/internal/course"
	"github.com/dunlin-net/dunlin/steer/internal/crowd"
)

// These are in seconds without progress.
const (
	// jamAfter is when a unit looks for another way, and settleAfter when it makes do with being near its place.
	jamAfter, settleAfter = 1, 2.5
)

// negotiateAll goes through the contacts that matter. Their helms lie all over memory, so it asks for them ahead.
func (m *mover) negotiateAll() {
	m.contacts = m.contacts[:0]
	for i := range m.bodies {
		if b := &m.bodies[i]; b.Blocker >= 0 && (b.Watched || m.bodies[b.Blocker].Watched) {
			m.contacts = append(m.contacts, [2]int32{int32(i), b.Blocker})
		}
	}
	const ahead = 4
	for k, pair := range m.contacts {
		if k+2*ahead < len(m.contacts) {
			for side := range pair {
				prefetch.Value(m.helms[m.contacts[k+2*ahead][side]])
				prefetch.Start(m.helms[m.contacts[k+ahead][side]].driver, toTravel)
			}
		}
		m.negotiate(int(pair[0]))
	}
}

// negotiate draws the consequences of a solid unit's having been pushed or held up by another.
func (m *mover) negotiate(i int) {
	b := &m.bodies[i]
	blocker := &m.bodies[b.Blocker]
	h, other := m.helms[i], m.helms[b.Blocker]
	if b.Side != blocker.Side {
		other.felt = m.time.Now + 2*jamLife
	}
	h.backOff(b, blocker, m.time.Now)
	other.backOff(blocker, b, m.time.Now)
	if h.order == nil && other.order == nil && (h.away || other.away) && h.post().Dist(other.post()) < h.radius+other.radius {
		h.away, other.away = false, false // there is room for only one, and each would push the other off in turn
	}
	h.giveWayTo(other, b, blocker, m.time.Now)
	other.giveWayTo(h, blocker, b, m.time.Now)
	if b.Side == blocker.Side {
		h.spreadDeadlock(other)
	}
	h.goWithTheFlow(other, b, m.time.Delta)
	h.giveUpPlaceTo(other)
	other.giveUpPlaceTo(h)
	if h.order != nil && len(h.way) == 1 && !h.direct && blocker.To.Pos == blocker.At.Pos && !blocker.Yields(b, b.Mass) &&
		h.way[0].kind == place && blocker.At.Pos.Dist(h.way[0].at.Pos) < (h.radius+other.radius)*(1-crowd.Slack) && h.loose {
		h.settled, h.ceded, h.velocity = true, true, geom.Vec2{}
	}
	if h.order == nil || !h.loose || h.stalled < jamAfter || h.direct || len(h.way) == 0 {
		return
	}
	resting := other.order == nil || blocker.Side != b.Side || blocker.Stance >= crowd.Planted
	apart, goal := h.radius+other.radius, h.way[len(h.way)-1]
	near := goal.kind == place && len(h.way) == 1 && !h.blinded && h.at.Pos.Dist(goal.at.Pos) < 2*apart
	mate := other.order == nil && other.last == h.order.id || other.order == h.order && h.stalled > 6*settleAfter && goal.kind == place && len(h.way) == 1 && !h.blinded
	switch {
	case other.parked && other.order == h.order:
		h.settled = true
	case near && (resting || h.stalled > 2*settleAfter), mate && h.stalled > 2*settleAfter && (h.narrow && other.order == nil || !h.waiting && !other.waiting && h.withinFormation()):
		h.settled = h.settled || h.stalled > settleAfter
	case !blocker.Yields(b, b.Mass) || other.order == nil && h.stalled > 2*settleAfter:
		if h.confirmed = m.time.Now; m.time.Now >= h.retry {
			h.jammed, h.lost, h.wedged = true, true, blocker.Yields(b, b.Mass)
			h.hemmed = blocker.Side == b.Side && blocker.Stance == crowd.Idle
		}
	}
}

// goWithTheFlow has a unit take on some of the step that others left it, where armies cross or there is plenty of room.
// Pressing on would only shake it there. Before a gap, it is what keeps the gap full.
func (h *helm) goWithTheFlow(other *helm, own *crowd.Body, dt float64) {
	if !h.loose || h.order == nil || other.order == nil || h.stalled >= jamAfter/2.0 {
		return
	}
	if h.order != other.order || h.leeway > 6*h.radius {
		made := own.To.Pos.Sub(own.At.Pos).Scale(1 / (dt * h.share()))
		h.velocity = h.velocity.Lerp(made, 0.5)
	}
}

// keepInStep draws a chaser's velocity towards the step of the crush round it, which damps the jolts that pass between neighbours.
func (h *helm) keepInStep(flow geom.Vec2, dt float64) {
	const seconds = 0.05
	own := dt * h.share()
	pull := flow.Scale(1 / own).Sub(h.velocity).Scale(dt / (dt + seconds))
	h.velocity = h.velocity.Add(shorten(pull, (h.ship.Accel-h.accelInCrush())*own))
}

// accelInCrush returns the part of a chaser's acceleration that is for getting on. The rest is for keeping in step.
// A sluggish one is calm as it is, and needs it all.
func (h *helm) accelInCrush() float64 {
	const secondsToTopSpeed = 1
	return min(h.ship.Accel, max(h.ship.Accel/2, h.ship.MaxSpeed/secondsToTopSpeed))
}

// passTheWord spreads the news that the way is shut from those who wait to the friends beside them.
func (m *mover) passTheWord() {
	for _, pair := range m.crowd.Pairs() {
		a, b := &m.bodies[pair[0]], &m.bodies[pair[1]]
		if a.Watched && b.Watched && (a.Stance == crowd.Queued || b.Stance == crowd.Queued) {
			m.helms[pair[0]].waitWith(m.helms[pair[1]])
			m.helms[pair[1]].waitWith(m.helms[pair[0]])
		}
	}
}

// waitWith has a unit that gets nowhere wait, if it touches a friend that does.
func (h *helm) waitWith(other *helm) {
	// The word gets no fresher on the way, or two could keep each other waiting.
	if h.order != nil && !h.direct && h.view == nil && h.stalled >= jamAfter && other.waiting && other.confirmed > h.confirmed && h.agent.team == other.agent.team {
		h.wait(other.confirmed)
	}
}

// backOff has a unit make room if it is wedged between walls with a friend.
func (h *helm) backOff(own, others *crowd.Body, now float64) {
	const seconds, interval, longest = 0.6, 2, 4
	if !h.narrow || h.stalled < 2*jamAfter || now < h.retreats || others.Stance != crowd.Moving || own.Side != others.Side {
		return
	}
	h.retreats = now + interval
	// Rank goes by the way that is left, and round a corner the one in front may have more. So if it does not help, lots are drawn.
	if h.stalled > 3*interval {
		lot := rand.NewPCG(uint64(h.index), math.Float64bits(now)).Uint64()
		h.retreat = float64(lot%2) * min(longest, h.stalled/8) * float64(lot>>56) / 256
		h.retreats += h.retreat
		h.insistence, h.insists = uint8(lot>>8%4), h.retreats
	} else if others.Rank > own.Rank {
		h.retreat = seconds
	}
}

// queueBehind has a chaser push only if the one in its way should be behind it, or to close up on those who have arrived.
// If that gets it no further, it stops pushing.
func (h *helm) queueBehind(own, blocker *crowd.Body, dt float64) {
	const seconds, closingUp = 2, 0.2
	resting := own.BlockerStance == crowd.Planted || own.BlockerStance == crowd.Queued
	stalled := h.stalled > jamAfter/2.0
	h.presses = own.BlockerStance == crowd.Idle || stalled && (resting || !own.Outranked)
	// Gentle ones would stand loosely round their quarry, and take long to get through another crowd.
	if resting || blocker.Horde != own.Horde {
		h.eager = max(h.eager, seconds)
	}
	if !stalled {
		h.pushed = 0
	} else if resting {
		h.pushed += dt
	}
	if resting && own.Outranked && (h.pushed > closingUp && h.crowded || h.stalled > settleAfter+closingUp || h.queued > 0) {
		h.queued = seconds
	}
}

// giveWayTo has a unit stop pressing on if it touches an oncoming friend that outranks it, or one ahead of it that has stopped so.
func (h *helm) giveWayTo(other *helm, own, others *crowd.Body, now float64) {
	if h.order == nil || other.order == nil || !h.loose || !other.loose || own.Side != others.Side || own.Rank >= others.Rank {
		return
	}
	const pause, stalemate, turn, most = 1, 6, 8, 200
	// Those of one order who press towards one gap from two sides are not oncoming.
	parted := h.order != other.order || other.stalled > jamAfter && (h.narrow || h.view != nil || other.view != nil)
	oncoming := parted && h.headOnTo(other)
	switch {
	case oncoming && h.order == other.order && h.narrow && now >= h.retry && h.swapPlaces(other):
		h.retry, other.retry = now+2*jamLife, now+2*jamLife
	case !oncoming || other.yielding > 0:
		h.yielding = max(h.yielding, other.yielding)
	case other.stalled > stalemate && h.stalled > stalemate:
		// The one with the right of way cannot use it, so the other has a turn.
		if h.insistence = 1; other.insists > now {
			h.insistence = min(other.insistence, most) + 1
		}
		h.insists, h.yielding, h.stalled, other.stalled = now+turn, 0, jamAfter, jamAfter
	default:
		h.yielding = pause
	}
}

// swapPlaces lets two of one order, who cannot pass each other, each go on to the other's place. It reports whether they are alike enough.
func (h *helm) swapPlaces(other *helm) bool {
	own, _ := h.course()
	others, _ := other.course()
	if o := h.order; own == nil || others == nil || h.ground != other.ground || own.Role != others.Role || len(o.Places)+len(o.Via) > 0 || !o.target.IsZero() {
		return false
	}
	own.Place, others.Place = others.Place, own.Place
	for i, unit := range [...]*helm{h, other} {
		unit.goToPlace(0, [...]*course.Member{own, others}[i])
		unit.adrift = false
		unit.traveller, unit.view, unit.lost = traveller{nearest: never, blinded: true, left: unit.left, stalled: unit.stalled}, nil, true
	}
	return true
}

// giveUpPlaceTo has a unit stop if a friend that it touches has come to rest for the same place.
func (h *helm) giveUpPlaceTo(other *helm) {
	if h.order == nil || other.order != nil || len(h.way) != 1 || h.way[0].kind != place || h.direct || other.agent.team != h.agent.team {
		return
	}
	const lighter = 0.5
	if other.goal.Dist(h.way[0].at.Pos) < (h.radius+other.radius)*(1-crowd.Slack) && other.mass >= lighter*h.mass {
		h.settled, h.ceded, h.velocity = true, true, geom.Vec2{}
	}
}

// withinFormation reports whether a unit is on the ground that its group's places take up, or at its edge.
func (h *helm) withinFormation() bool {
	_, c := h.course()
	return c != nil && h.at.Pos.Dist(c.Goal().Pos) < c.Spread+4*h.radius && h.left < 2*c.Spread+8*h.radius
}
