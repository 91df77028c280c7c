// Package carry keeps the world poses of riders true, from their motion.Attached and their parents' poses.
package carry

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// Riding is the component of each entity that is being carried.
type Riding struct {
	// offset is that of the last tick, and parent is whose frame it was in.
	offset geom.Vec3
	parent ecs.Entity
	// addedHeading and addedRotation say that the entity has those components only for the ride.
	addedHeading, addedRotation bool
	// round is the latest that has reached it. In that round, it has so many parents above it, or is still being worked out.
	round uint64
	depth int
	world motion.Frame
}

// Routed is the tag of a rider that had a route and no Position, as it will again when it gets off. Its name is in saves.
type Routed struct{}

const unfinished = -1

// Rider is one as of the last Update.
type Rider struct {
	Entity, Parent ecs.Entity
	// Position is in the world. Seat is upright only if the entity has no motion.Rotation.
	Position geom.Vec3
	Seat     motion.Frame
}

// Carrier carries the riders of one world. It belongs to that world's goroutine.
type Carrier struct {
	// Riders lists them all, each after its parent.
	Riders []Rider
	// Facing returns the way that an entity with motion.FaceVelocity was last known to face, and whether it moved then.
	Facing func(ecs.Entity) (heading float64, moving bool)
	// OnFault is told why an entity cannot ride. It has then lost its motion.Attached.
	OnFault func(error)

	world              *ecs.World
	attached           *ecs.Query1[Riding]
	boarding, alighted *ecs.Query
	riding             ecs.Access[Riding]
	seats              ecs.Access[motion.Attached]
	positions          ecs.Access[motion.Position]
	headings           ecs.Access[motion.Heading]
	rotations          ecs.Access[motion.Rotation]
	// bearings are those of the parents that face the way they move.
	bearings map[ecs.Entity]bearing
	scratch  bearing
	round    uint64
	now      float64
	// chain is the riders that are being worked out, each a rider of the next.
	chain []ecs.Entity
	// falling are those that have to get off.
	falling []ecs.Entity
}

// New returns the carrier of a world.
func New(w *ecs.World) *Carrier {
	return &Carrier{
		world:     w,
		attached:  ecs.NewQuery1[Riding](w),
		boarding:  ecs.NewQuery(w, ecs.All[motion.Attached](), ecs.None[Riding]()),
		alighted:  ecs.NewQuery(w, ecs.All[Riding](), ecs.None[motion.Attached]()),
		riding:    ecs.NewAccess[Riding](w),
		seats:     ecs.NewAccess[motion.Attached](w),
		positions: ecs.NewAccess[motion.Position](w),
		headings:  ecs.NewAccess[motion.Heading](w),
		rotations: ecs.NewAccess[motion.Rotation](w),
		bearings:  map[ecs.Entity]bearing{},
	}
}

// Update writes the pose of each rider. Routes are read at the time now.
func (c *Carrier) Update(now float64) {
	c.now = now
	c.round++
	c.Riders = c.Riders[:0]
	c.falling = c.falling[:0]
	c.alighted.Chunks(c.endRides)
	c.boarding.Chunks(c.startRides)
	c.attached.Each(func(e ecs.Entity, r *Riding) { c.carry(e, r) })
	for _, e := range c.falling {
		ecs.Remove[motion.Attached](c.world, e)
	}
	if len(c.falling) > 0 {
		c.alighted.Chunks(c.endRides)
	}
	c.forgetBearings()
}

func (c *Carrier) startRides(chunk *ecs.Chunk) {
	for _, e := range chunk.Entities() {
		r := Riding{addedHeading: !ecs.ChunkHas[motion.Heading](chunk)}
		ecs.Set(c.world, e, r)
		if !ecs.ChunkHas[motion.Position](chunk) {
			at, _ := motion.Locate(c.world, e, c.now)
			ecs.Set(c.world, e, motion.Position{Vec3: at})
			if route := ecs.Get[motion.Route](c.world, e); route != nil {
				route.Clear() // so that any legs that it has at the end were given since
				ecs.Set(c.world, e, Routed{})
			}
		}
		if r.addedHeading {
			ecs.Set(c.world, e, motion.Heading{})
		}
	}
}

func (c *Carrier) endRides(chunk *ecs.Chunk) {
	for i, r := range ecs.Column[Riding](chunk) {
		e := chunk.Entities()[i]
		ecs.Remove[Riding](c.world, e)
		if ecs.ChunkHas[Routed](chunk) {
			c.backToRoute(e)
		}
		// A Heading that nobody writes would turn it back whenever it stops.
		if r.addedHeading && ecs.ChunkHas[motion.FaceVelocity](chunk) {
			ecs.Remove[motion.Heading](c.world, e)
		}
		if r.addedRotation {
			ecs.Remove[motion.Rotation](c.world, e)
		}
	}
}

// backToRoute makes an entity's route the truth again. If it has been given none, it rests where it is.
func (c *Carrier) backToRoute(e ecs.Entity) {
	ecs.Remove[Routed](c.world, e)
	route := ecs.Get[motion.Route](c.world, e)
	if route == nil {
		return
	}
	if frame, placed := c.Frame(e, c.now); placed && route.Len() == 0 {
		route.Add(motion.Leg{Start: c.now, Position: frame.Position, Heading: frame.Heading})
	}
	ecs.Remove[motion.Position](c.world, e)
	ecs.Remove[motion.Heading](c.world, e)
}

// carry places a rider, once it has placed its parents.
func (c *Carrier) carry(e ecs.Entity, r *Riding) {
	if r.round == c.round {
		return
	}
	r.round, r.depth = c.round, unfinished
	seat := c.seats.Get(e)
	c.chain = append(c.chain, e)
	parent, depth, err := c.parentFrame(seat.To)
	c.chain = c.chain[:len(c.chain)-1]
	if err != nil {
		r.depth = 0
		r.world, _ = c.Frame(e, c.now)
		c.falling = append(c.falling, e)
		if !errors.Is(err, errGone) {
			c.OnFault(fmt.Errorf("entity %v cannot ride: %w", e, err))
		}
		return
	}
	r.depth = depth + 1
	way := seat.Offset.Sub(r.offset).XY()
	if r.parent == seat.To && way != (geom.Vec2{}) && ecs.Has[motion.FaceVelocity](c.world, e) {
		seat.Heading = way.Angle()
	}
	r.offset, r.parent = seat.Offset, seat.To
	local := c.place(e, r, parent, seat)
	c.Riders = append(c.Riders, Rider{Entity: e, Parent: seat.To, Seat: local, Position: r.world.Position})
}

var errGone = errors.New("its parent is gone")

// parentFrame returns that of the last rider in the chain, and how many parents it has itself.
func (c *Carrier) parentFrame(parent ecs.Entity) (frame motion.Frame, depth int, err error) {
	r := c.riding.Get(parent)
	switch {
	case !c.world.Alive(parent):
		return frame, 0, errGone
	case r == nil:
		frame, placed := c.rootFrame(parent)
		if !placed {
			return frame, 0, fmt.Errorf("its parent %v has no position", parent)
		}
		return frame, 0, nil
	case r.round == c.round && r.depth == unfinished:
		return frame, 0, cycleError(c.chain[slices.Index(c.chain, parent):])
	}
	c.carry(parent, r)
	if r.depth == motion.MaxNesting {
		return frame, 0, errTooDeep
	}
	return r.world, r.depth, nil
}

var errTooDeep = fmt.Errorf("it would have more than %d parents above it", motion.MaxNesting)

// cycleError names entities of which each rides on the next, and the last on the first.
func cycleError(cycle []ecs.Entity) error {
	var names strings.Builder
	for _, e := range cycle[:min(len(cycle), motion.MaxNesting)] {
		fmt.Fprintf(&names, "%v on ", e)
	}
	if len(cycle) > motion.MaxNesting {
		fmt.Fprintf(&names, "%d more on ", len(cycle)-motion.MaxNesting)
	}
	return fmt.Errorf("that would be a cycle: %s%v", names.String(), cycle[0])
}

// place writes a rider's world pose, and returns its pose in the parent's frame.
func (c *Carrier) place(e ecs.Entity, r *Riding, parent motion.Frame, attached *motion.Attached) motion.Frame {
	seat := attached.Seat()
	rotation := c.rotations.Get(e)
	if !seat.Upright() || !parent.Upright() || rotation != nil && !r.addedRotation {
		seat.Rotation = seat.Rotation.Unit()
	}
	r.world = parent.ToWorld(seat)
	// The game may have taken these away.
	if position := c.positions.Get(e); position != nil {
		position.Vec3 = r.world.Position
	} else {
		ecs.Set(c.world, e, motion.Position{Vec3: r.world.Position})
	}
	if heading := c.headings.Get(e); heading != nil {
		heading.Angle = r.world.Heading
	} else {
		ecs.Set(c.world, e, motion.Heading{Angle: r.world.Heading})
	}
	switch {
	case rotation != nil && seat.Upright():
		r.addedRotation = false
		ecs.Remove[motion.Rotation](c.world, e)
	case rotation != nil:
		rotation.Quat = r.world.Rotation
	case !seat.Upright():
		r.addedRotation = true
		ecs.Set(c.world, e, motion.Rotation{Quat: r.world.Rotation})
	}
	return seat
}
