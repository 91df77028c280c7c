package publish

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// An entity with a route has a second leg in band 0 while another team has it in sight: see page.Extra.
// That leg must not depend on the rest of the route, nor on when the route was changed. So it is
// compared with the present motion on every tick that looks at the entity, and keeps no other state.

// seenByOthers reports whether a row is in the sight of a team that is not its own. Either column may be nil.
func seenByOthers(seen []audience.Seen, teams []audience.Team, row int) bool {
	if seen == nil {
		return false
	}
	var own audience.Teams
	if teams != nil {
		own.Add(teams[row])
	}
	return seen[row].By != own && seen[row].By != audience.Teams{}
}

func (w *worker) endUnplanned(r *replica) {
	if x := w.Store.Extra(r.id); x != nil && x.HasUnplanned {
		x.HasUnplanned = false
		w.touched = append(w.touched, r.id)
	}
}

// updateUnplanned keeps the unplanned leg of an entity within tolerance. It follows updateMotion.
// It returns in how many ticks the leg needs another look, if the entity keeps to its line.
func (w *worker) updateUnplanned(r *replica, now pose) (ticks int64) {
	s := w.Store
	x := s.EnsureExtra(r.id)
	grain := &s.Format.Grains[0]
	if !x.HasUnplanned {
		x.SetUnplanned(w.restingLeg(&now, 0))
		w.touched = append(w.touched, r.id)
	}
	leg := x.Unplanned
	onRoute := w.onRoute(r, &now)
	var plan wire.Plan
	var starts bool
	if onRoute {
		plan, starts = w.planPresent(r, &now, leg)
	} else if onlyPlanEnds(r, leg) {
		plan = w.planOffRoute(r, &now, leg)
		starts = true
	}
	if starts {
		grain.Follow(leg, &plan)
		w.recordPlans(r.id, page.UnplannedKey, []wire.Plan{plan})
		now.routeState.underWay = true // for one more look
		return 1
	}
	now.underWay = onRoute && !leg.Resting()
	w.correct(r, &now, leg, 0, page.UnplannedKey)
	now.routeState.underWay = now.routeState.underWay || !leg.Resting()
	if r.shape&routeOnly != 0 {
		return w.ticksUntilCorrection(r, &now, leg, 0, 0)
	}
	if !onRoute || w.pushed(&now, leg) {
		return 1
	}
	now.step = w.fromQuanta(toVec3(r.vel))
	return w.ticksUntilCorrection(r, &now, leg, 0, lineMargin*s.Bands[0].Tolerance)
}

// planPresent returns the plan that starts now and puts a leg on the route, unless the leg is on it already.
func (w *worker) planPresent(r *replica, now *pose, leg *wire.Leg) (plan wire.Plan, needed bool) {
	s := w.Store
	time := s.Now()
	grain := &s.Format.Grains[0]
	source, _ := now.route.At(time)
	source = source.From(time)
	source.Position = now.position
	// Whether the leg ends in a halt is a secret, and so is its length, which would choose its pace.
	source.Stops = false
	want, pace := w.quantiseLeg(r, &source, s.GameTick, wire.MaxSeconds)

	steering := want
	if r.shape&headed != 0 && !want.Driven() {
		steering.Heading = leg.HeadingAt(s.GameTick) // corrections see to it
	}
	velocityHolds := want.Driven() || sameVelocity(grain, leg, &want, pace) || w.pushed(now, leg)
	if velocityHolds && sameSteering(r, leg, &steering) {
		return plan, false
	}
	return grain.PlanFor(leg, &want, pace), true
}
