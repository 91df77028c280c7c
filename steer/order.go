package steer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/course"
)

// Order says how to carry out a Move, Patrol or Follow. It is a plain value; the zero value and nil work.
type Order struct {
	// Queue puts the order behind those that a ship has, and not in their place.
	// It takes over from a patrol at the patrol's next point.
	Queue bool
	// Face is the direction to face at the end. Zero means whichever way a ship comes to rest.
	Face geom.Vec2
	// Spacing is the distance between places in the formation. Zero means four times the
	// largest radius, and it is never less than twice that radius.
	Spacing float64
	// Via are points for a Move to pass without stopping, as from the game's own pathfinder.
	Via []geom.Vec2
	// Leeway is by how much a ship may miss a point of Via to go straight. Zero means the largest radius.
	Leeway float64
	// Heights say which storey each point is on: those of Via and then the goal, or those of a patrol. One will do for all.
	Heights []float64

	// Interrupt has the units break off what they are doing, and go on with it when this order ends. It takes the place of an earlier Interrupt.
	Interrupt bool
	// Shape is that of the formation, and Abreast the most that stand in a row. Zero means the shape's own number.
	Shape   Shape
	Abreast int
	// Places has one for each unit, in place of a Shape. X is forward from the goal, or from what is followed, and Y to the left.
	// With Follow, they are stations round the leader, and turn with the leader.
	Places []geom.Vec2
	// Together has the units take the way of the widest, at the speed of the slowest, and form up as they go.
	// Units that are ahead slow down and quicker units catch up, so the group closes up again behind a gap.
	Together bool
	// Purpose is the game's own word for why the order was given. Steering only keeps it, for [Steering.Task], also in saves.
	Purpose string
}

// Shape is that of a formation.
type Shape uint8

// The shapes. A Line has a row for each Role, a Column is about a third as wide as a Square, and a Wedge has its point in front.
const (
	Square = Shape(course.Square)
	Line   = Shape(course.Line)
	Column = Shape(course.Column)
	Wedge  = Shape(course.Wedge)
)

// point returns one of an order's, by its index in Heights.
func (o *Order) point(at geom.Vec2, i int) nav.Point {
	if len(o.Heights) == 0 {
		return nav.Point{Pos: at}
	}
	return nav.Point{Pos: at, Z: o.Heights[min(i, len(o.Heights)-1)]}
}

// OrderID tells orders apart. They count from 1.
type OrderID uint64

// Result is how an order ended.
type Result uint8

const (
	// Arrived means that the ship is at rest on its place.
	Arrived Result = iota
	// Partial means that the goal could not be reached, and the ship is as near to it as can be.
	Partial
	// Blocked means that the way was cut after the order was given, or that what the ship followed is gone.
	Blocked
)

// String returns "arrived", "partial" or "blocked".
func (r Result) String() string {
	switch r {
	case Arrived:
		return "arrived"
	case Partial:
		return "partial"
	}
	return "blocked"
}

// Outcome is the end of an order for one ship. It is a plain value.
type Outcome struct {
	// Ship is the unit, which may be a walker.
	Ship   ecs.Entity
	Order  OrderID
	Result Result
}

const (
	// MaxQueue is the most orders that a ship can have at once, and the most points of a patrol.
	MaxQueue = 64
	// MaxVia is the most points of Order.Via.
	MaxVia = 4096
)

// ErrQueueFull means that an order was refused because one of the ships has MaxQueue.
var ErrQueueFull = errors.New("steer: a ship's queue of orders is full")

// order is one goal for a group.
type order struct {
	Order
	id OrderID
	to nav.Point
	// target, if any, is followed at a distance. to is where it was when the plan was made, at planned.
	target            ecs.Entity
	distance, planned float64
	// approach says that the distance is a range, and blind that a unit has lost sight of the target.
	approach, blind bool
	sighting        sighting
	// jams counts the times that a unit has found a way round a jam. The last had jammedAt to go.
	jams     int32
	jammedAt float64
	// paced is when its units were last given a pace.
	paced float64
	// after and before link the stretches of a patrol.
	after, before *order

	ships []member
	group course.Group
	// places are those that the ships had in a save, until the next plan.
	places []nav.Point
	// plan counts the plans. ready says that group holds the last, and stale that another is needed.
	plan                 int32
	ready, stale, queued bool
	// checked is the Steering.changes for which the plan is known to hold.
	checked int
	// round is the last in which a ship was carrying it out.
	round int64
}

// member goes with the course.Member of the same index.
type member struct {
	ship ecs.Entity
	// reachable says that some plan got it to the goal, and done that it has carried out this one.
	reachable, done bool
}

// judge returns how a member's order will end, with a path of a status.
func (o *order) judge(index int32, status nav.Status) Result {
	m := &o.ships[index]
	switch {
	case status == nav.OK:
		m.reachable = true
		return Arrived
	case m.reachable:
		return Blocked
	}
	return Partial
}

// Move sends units to a goal. One stops on it, and several in a formation round it.
// Entities that are not units are ignored. After an error, nothing has changed.
func (s *Steering) Move(ships []ecs.Entity, to geom.Vec2, how *Order) (OrderID, error) {
	o, err := s.newOrder(ships, how, to)
	if err != nil {
		return 0, err
	}
	return s.issue(o, ships), nil
}

// Patrol sends ships round some points for ever, with a stop and an outcome at each. With only
// one point, they go between that and the first ship's position. A queued order takes over at the next point.
func (s *Steering) Patrol(ships []ecs.Entity, points []geom.Vec2, how *Order) (OrderID, error) {
	if len(points) == 0 || len(points) > MaxQueue {
		return 0, fmt.Errorf("steer: a patrol has %d points, but needs 1 to %d", len(points), MaxQueue)
	}
	if how != nil && len(how.Via) > 0 {
		return 0, errors.New("steer: Via is only for Move")
	}
	if how != nil && how.Interrupt {
		return 0, errors.New("steer: a patrol never ends, and so cannot be an Interrupt")
	}
	first, err := s.newOrder(ships, how, points...)
	if err != nil {
		return 0, err
	}
	id := s.issue(first, ships)
	stops := first.points(points)
	if len(points) == 1 && len(first.ships) > 0 {
		if at := s.positions.Get(first.ships[0].ship); at != nil && finite(at.XY()) {
			stops = append(stops, nav.At(at.Vec3))
		}
	}
	first.loop(stops[1:])
	return id, nil
}

// points returns those of a patrol, with their heights.
func (o *Order) points(at []geom.Vec2) []nav.Point {
	points := make([]nav.Point, len(at))
	for i := range at {
		points[i] = o.point(at[i], i)
	}
	return points
}

// loop makes an order the first stretch of a patrol, which goes on by some points and comes back.
func (o *order) loop(points []nav.Point) {
	last := o
	for _, to := range points {
		last.after = &order{Order: o.Order, id: o.id, to: to, before: last, ships: slices.Clone(o.ships), stale: true}
		last = last.after
	}
	last.after, o.before = o, last
}

func (o *Order) check(points []geom.Vec2) error {
	if len(o.Via) > MaxVia {
		return fmt.Errorf("the order's Via has %d points, but the limit is %d", len(o.Via), MaxVia)
	}
	if n, want := len(o.Heights), len(o.Via)+len(points); n > 1 && n != want || slices.ContainsFunc(o.Heights, func(z float64) bool { return !sound(math.Abs(z)) }) {
		return fmt.Errorf("the order has %d Heights, but needs none, one or %d, all finite", n, want)
	}
	if o.Shape > Wedge || o.Abreast < 0 {
		return fmt.Errorf("the order has Shape %d and Abreast %d, which is no formation", o.Shape, o.Abreast)
	}
	if o.Interrupt && o.Queue {
		return errors.New("an order cannot both interrupt and queue")
	}
	err := check(setting{"Spacing", o.Spacing, true}, setting{"Leeway", o.Leeway, true})
	for _, list := range [...][]geom.Vec2{points, o.Via, o.Places, {o.Face}} {
		if i := slices.IndexFunc(list, func(p geom.Vec2) bool { return !finite(p) }); i >= 0 {
			err = cmp.Or(err, fmt.Errorf("the point (%g, %g) is not within %g of the origin", list[i].X, list[i].Y, farthest))
		}
	}
	return err
}

func (s *Steering) newOrder(ships []ecs.Entity, how *Order, points ...geom.Vec2) (*order, error) {
	o := &order{stale: true}
	if how != nil {
		o.Order = *how
	}
	if err := o.check(points); err != nil {
		return nil, fmt.Errorf("steer: %w", err)
	}
	if len(o.Places) > 0 && len(o.Places) != len(ships) {
		return nil, fmt.Errorf("steer: the order has %d Places for %d units", len(o.Places), len(ships))
	}
	o.Via, o.Heights, o.to = slices.Clone(o.Via), slices.Clone(o.Heights), o.point(points[0], len(o.Via))
	for _, e := range ships {
		if s.classes.Get(e) == nil {
			continue
		}
		if motor, unit := s.motorOf(e); unit && motor.check() == nil {
			if err := s.groundFor(s.kindOf(e, motor.Radius)).err; err != nil {
				return nil, fmt.Errorf("steer: %v: %w", e, err)
			}
		}
	}
	if (o.Queue || o.Interrupt) && slices.ContainsFunc(ships, func(e ecs.Entity) bool { return s.Orders(e) >= MaxQueue }) {
		return nil, ErrQueueFull
	}
	return o, nil
}
