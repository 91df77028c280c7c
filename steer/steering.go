// Package steer moves units, which are ships and walkers, and carries out their orders.
//
// A [Ship] has a top speed, an acceleration and a turn rate. Its pilot writes a motion.Route,
// which clients follow for themselves, so a ship under way costs almost no bytes. A [Walker]
// turns freely, and can [Chase] the nearest of several moving goals. Both stay on the mesh of
// a nav.Map, if there is one, and are solid if they have the tag [Separate].
//
// Planning has a budget of steps and nothing reads a clock, so a run replays exactly.
// docs/reference/ships.md and docs/reference/armies.md are the manual.
package steer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/base/keep"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/pilot"
)

// Options configures a Steering. It is a plain value; the zero value and nil work.
type Options struct {
	// Map is where units can go. Nil means open space. The game calls its Update.
	Map *nav.Map
	// Budget is how many steps planning may take in a tick. Zero means 40,000, a few milliseconds.
	Budget int
}

// The names of the systems, and of their group.
const (
	Group      = "steer"
	PlanSystem = "steer.plan"
	MoveSystem = "steer.move"
)

// Steering plans for and moves the ships and walkers of one world. It belongs to that world's goroutine.
type Steering struct {
	world   *ecs.World
	options Options
	time    ecs.Time
	// round counts the runs of the planning system, and spent the steps of this one.
	round int64
	spent int
	// limit is how many may be spent by the end of the work in hand.
	limit int

	grounds []*ground
	// changes counts the ticks in which a mesh was replaced.
	changes int

	units     *ecs.Query2[helm, motion.Position]
	listed    *ecs.Query2[helm, Waypoints]
	everyHelm *ecs.Query1[helm]
	helms     helms
	routes    ecs.Access[motion.Route]
	positions ecs.Access[motion.Position]
	classes   ecs.Access[Class]
	teams     ecs.Access[audience.Team]
	owners    ecs.Access[audience.Owner]
	bodies    ecs.Access[Body]
	roles     ecs.Access[Role]
	ships     ecs.Access[Ship]
	walkers   ecs.Access[Walker]

	lastOrder OrderID
	// live are the orders that some unit is carrying out.
	live  []*order
	waits []ecs.Entity
	// waiting counts all the units that wait.
	waiting   int
	outcomes  []Outcome
	crossings []Crossing
	// boarded is when each link will next take a solid unit.
	boarded map[nav.LinkID]float64

	models map[model]*model
	room   room

	pilot pilot.Pilot
	// nominal is a plan before the ground has changed its speeds.
	nominal motion.Route
	// planner is the one that is at work.
	planner  *planner
	planners []*planner
	jam      jam
	detour   detour
	hordes   hordes
	mover    mover
}

// New returns the steering of a world, and adds its systems to a schedule.
func New(w *ecs.World, schedule *ecs.Schedule, o *Options) (*Steering, error) {
	if slices.ContainsFunc(keep.Of(w).Keepers(), func(k keep.Keeper) bool { return k.Name() == keeper{}.Name() }) {
		return nil, errors.New("steer: the world has a Steering already, and can have only one")
	}
	s := &Steering{
		world:     w,
		models:    map[model]*model{},
		units:     ecs.NewQuery2[helm, motion.Position](w, ecs.None[motion.Attached]()),
		listed:    ecs.NewQuery2[helm, Waypoints](w),
		everyHelm: ecs.NewQuery1[helm](w), boarded: map[nav.LinkID]float64{},
		owners: ecs.NewAccess[audience.Owner](w), bodies: ecs.NewAccess[Body](w), roles: ecs.NewAccess[Role](w),
		ships: ecs.NewAccess[Ship](w), walkers: ecs.NewAccess[Walker](w),
		helms:  helms{ecs.NewAccess[helm](w), ecs.NewAccess[cruise](w)},
		routes: ecs.NewAccess[motion.Route](w), positions: ecs.NewAccess[motion.Position](w),
		classes: ecs.NewAccess[Class](w), teams: ecs.NewAccess[audience.Team](w),
	}
	if o != nil {
		s.options = *o
	}
	if s.options.Budget = cmp.Or(s.options.Budget, 40_000); s.options.Budget < 0 {
		return nil, fmt.Errorf("steer: the budget is %d, but must not be negative", s.options.Budget)
	}
	s.hordes.init(w)
	s.mover.init(s)
	if err := schedule.Add(ecs.System{Name: PlanSystem, Group: Group, Side: ecs.Server, Run: s.plan}); err != nil {
		return nil, err
	}
	if err := schedule.Add(ecs.System{Name: MoveSystem, Group: Group, Side: ecs.Server, After: []string{PlanSystem}, Run: s.mover.run}); err != nil {
		return nil, errors.Join(err, schedule.Remove(PlanSystem))
	}
	keep.Of(w).Keep(keeper{s})
	keep.Of(w).Declare(reflect.TypeFor[Separate](), reflect.TypeFor[Waypoints](), reflect.TypeFor[Chase](), reflect.TypeFor[Quarry](), reflect.TypeFor[Class](),
		reflect.TypeFor[Walk](), reflect.TypeFor[Body](), reflect.TypeFor[Role](), reflect.TypeFor[Extent]())
	return s, nil
}

// Map returns that of the Options, which may be nil.
func (s *Steering) Map() *nav.Map { return s.options.Map }

// Outcomes returns the orders that ended in the last step, one entry for each ship.
// The slice is valid until the next step.
func (s *Steering) Outcomes() []Outcome { return s.outcomes }

func (s *Steering) plan(t ecs.Time) {
	// One piece of work may overrun the budget, and the next tick pays for it.
	s.time, s.round, s.spent = t, s.round+1, min(max(0, s.spent-s.options.Budget), s.options.Budget/2)
	s.outcomes, s.crossings, s.waits, s.limit = s.outcomes[:0], s.crossings[:0], s.waits[:0], s.options.Budget
	s.waiting = 0
	for _, p := range s.planners {
		p.due, p.served = p.due[:0], 0
		p.rest(s.round)
	}
	maps.DeleteFunc(s.boarded, func(_ nav.LinkID, free float64) bool { return free <= t.Now })
	clear(s.live)
	s.live = s.live[:0]
	s.watchMap()
	s.units.Chunks(s.inspect)
	for _, o := range s.live {
		s.review(o)
	}
	s.refreshHordes()

	// Ships under way and new orders each get half if they need it, so neither starves the other.
	s.serve((s.spent + s.options.Budget) / 2)
	s.planOrders()
	s.serve(s.options.Budget)
	s.listed.Each(s.list)
}

// left returns the steps that the work in hand still has.
func (s *Steering) left() int { return s.limit - s.spent }

// Push moves a ship or a walker at once, as far as the walls allow. To move one past
// walls, write its motion.Position.
func (s *Steering) Push(e ecs.Entity, by geom.Vec2) {
	motor, _ := s.motorOf(e)
	if at := s.positions.Get(e); at != nil && finite(by) && sound(motor.Radius) {
		g := s.groundFor(s.kindOf(e, motor.Radius))
		to := g.Move(nav.At(at.Vec3), at.XY().Add(by))
		if at.X, at.Y = to.Pos.X, to.Pos.Y; g.Storeys() {
			at.Z = to.Z
		}
	}
}

func (s *Steering) motorOf(e ecs.Entity) (motor Ship, unit bool) {
	if ship := s.ships.Get(e); ship != nil {
		return *ship, true
	}
	if walker := s.walkers.Get(e); walker != nil {
		return walker.motor(), true
	}
	return motor, false
}

// farthest bounds every number that units are given, so that no sum or square of them overflows.
const farthest = 1e15

func finite(p geom.Vec2) bool { return math.Abs(p.X) <= farthest && math.Abs(p.Y) <= farthest }

func sound(v float64) bool { return v >= 0 && v <= farthest }

func radiusOr(radius float64) float64 { return cmp.Or(radius, 0.5) }

// setting is a number that the game gives.
type setting struct {
	name     string
	value    float64
	optional bool
}

func check(settings ...setting) error {
	for _, s := range settings {
		switch {
		case !s.optional && !(sound(s.value) && s.value >= 1/farthest):
			return fmt.Errorf("%s is %g, but must be positive and finite", s.name, s.value)
		case !sound(s.value):
			return fmt.Errorf("%s is %g, but must be finite and not negative", s.name, s.value)
		}
	}
	return nil
}
