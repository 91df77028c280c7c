package steer

import (
	"cmp"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/motion"
)

// mostPlanners is how many owners are planned for side by side. More share planners.
const mostPlanners = 16

// plannerFor returns that of a unit's owner.
func (s *Steering) plannerFor(e ecs.Entity) *planner {
	var owner audience.Owner
	if own := s.owners.Get(e); own != nil {
		owner = *own
	} else if team := s.teams.Get(e); team != nil {
		owner = audience.Owner(*team)
	}
	for _, p := range s.planners {
		if p.owner == owner {
			return p
		}
	}
	for _, p := range s.planners {
		if p.head == len(p.queue) && len(p.due) == 0 && p.used < s.round-1 {
			p.owner, p.used = owner, s.round
			return p
		}
	}
	if len(s.planners) < mostPlanners {
		s.planners = append(s.planners, &planner{owner: owner, used: s.round})
		return s.planners[len(s.planners)-1]
	}
	return s.planners[owner%mostPlanners]
}

// call notes that a unit needs planning.
func (s *Steering) call(e ecs.Entity) {
	p := s.plannerFor(e)
	p.due, p.used = append(p.due, e), s.round
}

// serve plans for the units that are due, one of each owner in turn, until so many steps are spent.
func (s *Steering) serve(until int) {
	s.searchDetour(until)
	for busy := true; busy; {
		busy = false
		for _, p := range s.planners {
			if p.served == len(p.due) || s.spent >= until {
				continue
			}
			e := p.due[p.served]
			p.served, busy = p.served+1, true
			s.serveOne(e, until)
		}
	}
}

func (s *Steering) serveOne(e ecs.Entity, until int) {
	h := s.helms.Get(e)
	route := s.routeOf(e, h)
	s.room.open(h, route)
	defer s.room.stow(h, route)
	if h.suspect && h.transit == nil {
		s.verify(h, route)
	}
	// The bound is for a ship so quick that seconds of route would take a tick's whole budget.
	for hops := 0; hops < 32 && s.needsPlanning(h) && s.hop(e, h, route, until); {
		hops++
	}
}

// routeOf returns nil for a walker.
func (s *Steering) routeOf(e ecs.Entity, h *helm) *motion.Route {
	if h.walks {
		return nil
	}
	return s.routes.Get(e)
}

// planOrders gives each owner's orders an equal share of the steps that are left. What one does not need goes to the others.
func (s *Steering) planOrders() {
	budget := s.options.Budget
	for _, p := range s.planners {
		p.yielded = false
	}
	for s.spent < budget {
		busy := 0
		for _, p := range s.planners {
			if p.busy() {
				busy++
			}
		}
		if busy == 0 {
			break
		}
		share := max(1, (budget-s.spent)/busy)
		// Small orders go first, since one piece of a large one may take what is left.
		slices.SortStableFunc(s.planners, func(a, b *planner) int { return cmp.Compare(a.load(), b.load()) })
		for _, p := range s.planners {
			if s.planner, s.limit = p, min(budget, s.spent+share); p.busy() {
				s.planQueue()
			}
		}
	}
	s.limit = budget
}

func (p *planner) busy() bool { return p.head < len(p.queue) && !p.yielded }

// load returns the size of the order in hand.
func (p *planner) load() int {
	if !p.busy() {
		return 0
	}
	return len(p.queue[p.head].ships)
}
