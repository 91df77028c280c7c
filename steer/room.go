package steer

import (
	"github.com/dunlin-net/dunlin/internal/base/spare"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
)

// room lends units the memory that they need only now and then. Most ships are on a route for most of
// the time, and then hold only their helm, their packed legs and the waypoints that those lead to.
type room struct {
	routes  motion.Packer
	ways    spare.Slices[waypoint]
	drivers []*driver
	// search is one that is not under way, if any. It is as large as the mesh, and most are over in a tick, so all share it.
	search *nav.Search
}

const (
	// mostSpareDrivers bounds those that wait for a unit.
	mostSpareDrivers = 64
	// workingWay is how many waypoints a unit that is planned for or driven has room for.
	workingWay = 8
)

func (r *room) startSearch(mesh *nav.Mesh, from, to nav.Point) *nav.Search {
	search := r.search
	if r.search = nil; search == nil {
		search = new(nav.Search)
	}
	search.StartBetween(mesh, from, to)
	return search
}

// endSearch takes a search, if there is one, from whoever had it.
func (r *room) endSearch(search **nav.Search) {
	if *search != nil {
		r.search, *search = *search, nil
	}
}

// lendDriver gives a unit a driver, if it has none. It is safe in parallel code only for a unit that has one.
func (r *room) lendDriver(h *helm) {
	if h.driver != nil {
		return
	}
	last := len(r.drivers) - 1
	if last < 0 {
		h.ensureDriver()
		return
	}
	h.driver, r.drivers[last] = r.drivers[last], nil
	r.drivers = r.drivers[:last]
	h.briefDriver()
}

// ensureDriver is lendDriver for where the room is out of reach. It allocates.
func (h *helm) ensureDriver() {
	if h.driver == nil {
		h.driver = new(driver)
		h.briefDriver()
	}
}

// briefDriver gives a blank driver the state of a ship that has been left in peace on its route.
func (h *helm) briefDriver() {
	if h.ground != nil {
		h.calm, h.room, h.nearest = peace, never, never
		h.goal, h.mass = h.at.Pos, h.radius*h.radius
	}
}

// needsDriver reports whether there is more to a unit's motion than its route.
func (h *helm) needsDriver() bool {
	if o := h.order; h.loose || h.solid || h.ground.varied || o != nil && (o.Together || !o.target.IsZero()) {
		return true
	}
	return h.driver != nil && (h.away || h.restored || h.transit != nil || len(h.shares) > 0 || h.nudged())
}

// open readies a unit for planning, after which it has to be stowed. A walker has no route.
func (r *room) open(h *helm, route *motion.Route) {
	r.lendDriver(h)
	if cap(h.way) < workingWay {
		h.way = r.ways.Resize(h.way, workingWay)
	}
	if route != nil {
		r.routes.Unpack(route)
	}
}

// stow takes back what a unit can do without.
func (r *room) stow(h *helm, route *motion.Route) {
	if route != nil {
		r.routes.Pack(route)
	}
	if h.needsDriver() {
		r.lendDriver(h)
		if len(h.way) <= workingWay && cap(h.way) > 2*workingWay { // a long detour is behind it
			h.way = r.ways.Resize(h.way, workingWay)
		}
		return
	}
	if h.driver != nil {
		if len(r.drivers) < mostSpareDrivers {
			*h.driver = driver{}
			r.drivers = append(r.drivers, h.driver)
		}
		h.driver, h.untidy = nil, true
	}
	if h.untidy {
		h.way, h.untidy = r.ways.Resize(h.way, len(h.way)), false
	}
}

// tidy stows a unit that has been inspected. One without a driver lets go of the legs and waypoints that are behind it.
func (s *Steering) tidy(h *helm, route *motion.Route) {
	if h.untidy && h.driver == nil {
		s.room.routes.Unpack(route)
		s.dropPassed(h)
	}
	s.room.stow(h, route)
}
