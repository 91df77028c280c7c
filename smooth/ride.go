package smooth

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// A rider's leg, offset and body are in its parent's frame, and are drawn like any other's. Then drawRiders
// puts the result in the world, by the parent's drawn pose.

// ride is the component of a rider, and of an entity that has just got off.
type ride struct {
	// parent is by the latest news. drawnOn is the one in the last frame, which in the past may be an earlier one.
	parent, drawnOn ecs.Entity
	// base and trueBase are the poses of those two, as they were last seen.
	base, trueBase motion.Frame
	// drawn and velocity are the entity's in the world. So is swing, the angular velocity that it has from its parents.
	drawn           motion.Frame
	velocity, swing geom.Vec3
	// slip and tilt are in the world. They keep the entity in its place as it changes frames, and then shrink.
	slip offset
	tilt geom.Quat
	// slips says that the next frame has a jump to make up for, and snaps that it has one to show.
	slips, snaps bool
	// frame is the latest that has drawn it.
	frame uint64
}

// tilted is a tag for the riders that have a drawn rotation because a parent has.
type tilted struct{}

// riders is what it takes to draw those of a world.
type riders struct {
	// any is false until there has been one.
	any            bool
	frame          uint64
	query          *ecs.Query1[ride]
	rides          ecs.Access[ride]
	seats          ecs.Access[motion.Attached]
	positions      ecs.Access[motion.Position]
	headings       ecs.Access[motion.Heading]
	rotations      ecs.Access[motion.Rotation]
	spins          ecs.Access[motion.Spin]
	drawn          ecs.Access[motion.Drawn]
	drawnRotations ecs.Access[motion.DrawnRotation]
	tilts          ecs.Access[tilted]
}

func newRiders(w *ecs.World) riders {
	return riders{
		query:          ecs.NewQuery1[ride](w, ecs.All[motion.Drawn](), ecs.All[motion.Position](), ecs.All[motion.Heading]()),
		rides:          ecs.NewAccess[ride](w),
		seats:          ecs.NewAccess[motion.Attached](w),
		positions:      ecs.NewAccess[motion.Position](w),
		headings:       ecs.NewAccess[motion.Heading](w),
		rotations:      ecs.NewAccess[motion.Rotation](w),
		spins:          ecs.NewAccess[motion.Spin](w),
		drawn:          ecs.NewAccess[motion.Drawn](w),
		drawnRotations: ecs.NewAccess[motion.DrawnRotation](w),
		tilts:          ecs.NewAccess[tilted](w),
	}
}

// parentOf returns the entity in whose frame another's leg is.
func (s *Smoother) parentOf(e ecs.Entity) ecs.Entity {
	if s.riders.any {
		if r := s.riders.rides.Get(e); r != nil {
			return r.parent
		}
	}
	return ecs.Entity{}
}

// setParent reports whether that is a change. With snap, the entity's next pose is shown as it is.
func (s *Smoother) setParent(e, parent ecs.Entity, snap bool) (changed bool) {
	x := &s.riders
	if !x.any && parent.IsZero() {
		return false
	}
	changed = s.parentOf(e) != parent
	if changed && x.rides.Get(e) == nil {
		x.any = true
		r := ride{slip: offset{fade: undrawn}, snaps: true}
		if o, d := s.offsets.Get(e), x.drawn.Get(e); o != nil && d != nil && o.drawn() {
			r.drawn, r.velocity, r.snaps = x.drawnFrame(e, d), d.Velocity, false
		}
		ecs.Set(s.world, e, r)
	}
	r := x.rides.Get(e)
	if r == nil {
		return false
	}
	r.parent = parent
	r.snaps = r.snaps || snap && s.histories.Get(e) == nil
	if changed && parent.IsZero() {
		ecs.Remove[motion.Attached](s.world, e)
	} else if changed {
		x.updateTrueBase(r)
		ecs.Set(s.world, e, motion.Attached{To: parent})
	}
	return changed
}

func (x *riders) drawnFrame(e ecs.Entity, d *motion.Drawn) motion.Frame {
	frame := motion.Frame{Position: d.Position, Heading: d.Heading}
	if rotation := x.drawnRotations.Get(e); rotation != nil {
		frame.Rotation = rotation.Quat
	}
	return frame
}

// updateTrueBase leaves the last that was seen of a parent that has gone.
func (x *riders) updateTrueBase(r *ride) {
	position, heading := x.positions.Get(r.parent), x.headings.Get(r.parent)
	if position == nil || heading == nil {
		return
	}
	r.trueBase = motion.Frame{Position: position.Vec3, Heading: heading.Angle}
	if rotation := x.rotations.Get(r.parent); rotation != nil {
		r.trueBase.Rotation = rotation.Quat.Unit()
	}
}

func (s *Smoother) drawRiders() {
	if s.riders.any {
		s.riders.frame++
		s.riders.query.Each(func(e ecs.Entity, r *ride) { s.drawRider(e, r, 0) })
	}
}

// drawRider puts a rider in the world, after its parents. There are so many riders below it.
func (s *Smoother) drawRider(e ecs.Entity, r *ride, depth int) {
	x := &s.riders
	if r.frame == x.frame || x.drawn.Get(e) == nil {
		return
	}
	r.frame = x.frame
	on := r.parent
	if h := s.histories.Get(e); h != nil {
		on, r.snaps = h.parent, r.snaps || h.snapped
	}
	// While news is on its way, riders can form a cycle. The mark on the frame ends that.
	for _, parent := range [...]ecs.Entity{r.parent, on} {
		if above := x.rides.Get(parent); above != nil && depth < motion.MaxNesting {
			s.drawRider(parent, above, depth+1)
		}
	}
	if !r.parent.IsZero() {
		x.placeTrue(e, r)
	}
	s.placeDrawn(e, r, on)
	if r.parent.IsZero() && on.IsZero() && r.slip.position == (geom.Vec3{}) && r.slip.heading == 0 && r.tilt == (geom.Quat{}) {
		ecs.Remove[ride](s.world, e)
	}
}

// placeTrue turns a rider's true pose from its parent's frame into the world's.
func (x *riders) placeTrue(e ecs.Entity, r *ride) {
	position, heading := x.positions.Get(e), x.headings.Get(e)
	if position == nil || heading == nil {
		return
	}
	seat := motion.Frame{Position: position.Vec3, Heading: heading.Angle}
	rotation := x.rotations.Get(e)
	spun := rotation != nil && x.spins.Get(e) != nil
	if spun {
		seat.Rotation = rotation.Quat
	}
	if attached := x.seats.Get(e); attached != nil {
		*attached = motion.Attached{To: r.parent, Offset: seat.Position, Heading: seat.Heading, Rotation: seat.Rotation}
	}
	x.updateTrueBase(r)
	world := r.trueBase.ToWorld(seat)
	position.Vec3, heading.Angle = world.Position, world.Heading
	if spun {
		rotation.Quat = world.Rotation
	}
}

// placeDrawn turns a rider's drawn pose from the frame of a parent, which may be none, into the world's.
func (s *Smoother) placeDrawn(e ecs.Entity, r *ride, on ecs.Entity) {
	x, t := &s.riders, &s.present
	d := x.drawn.Get(e)
	world := x.drawnFrame(e, d)
	r.slips = r.slips || on != r.drawnOn
	if !on.IsZero() {
		var carried geom.Vec3
		r.swing = geom.Vec3{}
		if parent := x.drawn.Get(on); parent != nil {
			r.base, carried = x.drawnFrame(on, parent), parent.Velocity
			if above := x.rides.Get(on); above != nil {
				r.base = above.drawn // it may not have been given its drawn rotation yet
			}
			r.swing = s.angularVelocity(on, r.base.Heading)
		} else if on != r.drawnOn {
			r.base = r.trueBase
		}
		world = r.base.ToWorld(world)
		carried = carried.Add(r.swing.Cross(world.Position.Sub(r.base.Position)))
		*d = motion.Drawn{Position: world.Position, Heading: world.Heading, Velocity: carried.Add(r.base.Turn(d.Velocity))}
	}
	s.slip(e, r, world)
	r.slip.apply(s.styleOf(e), t, d)
	if r.tilt != (geom.Quat{}) {
		world.Rotation = turned(world.Rotation.Unit(), r.tilt)
	}
	r.drawn = motion.Frame{Position: d.Position, Heading: d.Heading, Rotation: world.Rotation}
	r.drawnOn, r.velocity = on, d.Velocity
	s.setTilt(e, world.Rotation, !on.IsZero() && !r.base.Upright() || r.tilt != geom.Quat{})
}

// angularVelocity returns a parent's in the world, given its heading there. It takes any parents of its own to be upright.
func (s *Smoother) angularVelocity(e ecs.Entity, heading float64) (velocity geom.Vec3) {
	if s.present.waits {
		return velocity
	}
	if spin := s.riders.spins.Get(e); spin != nil {
		velocity = motion.Frame{Heading: heading}.Turn(spin.Velocity)
	}
	if leg := s.legs.Get(e); leg != nil {
		velocity.Z += leg.TurnRate
	}
	if r := s.riders.rides.Get(e); r != nil && !r.drawnOn.IsZero() {
		velocity = velocity.Add(r.swing)
	}
	return velocity
}

// slip shrinks a rider's, and takes up any jump to its new pose in the world.
func (s *Smoother) slip(e ecs.Entity, r *ride, world motion.Frame) {
	style, t := s.styleOf(e), &s.present
	if r.slips {
		r.slip = offset{
			position: r.drawn.Position.Add(r.velocity.Scale(t.reach - t.reached)).Sub(world.Position),
			heading:  geom.WrapAngle(r.drawn.Heading - world.Heading),
			fade:     fade{at: t.last, until: t.last + style.Time},
		}
		r.tilt = r.drawn.Rotation.Unit().Mul(world.Rotation.Unit().Inverse())
	}
	left := r.slip.advance(style, t.now)
	if r.snaps || style.skips(t.now-t.last) || style.MaxJump > 0 && r.slip.position.Len() > style.MaxJump {
		left = 0
	}
	r.slip.shrink(style, left)
	r.tilt = shrunk(r.tilt, left)
	r.slips, r.snaps = false, false
}

// setTilt writes a rider's drawn rotation, and notes whether it needs one that it may not have of its own.
func (s *Smoother) setTilt(e ecs.Entity, rotation geom.Quat, needed bool) {
	x := &s.riders
	if has := x.tilts.Get(e) != nil; needed && !has {
		ecs.Set(s.world, e, tilted{})
	} else if has && !needed {
		ecs.Remove[tilted](s.world, e)
	}
	if drawn := x.drawnRotations.Get(e); drawn != nil {
		drawn.Quat = rotation
	} else if needed {
		ecs.Set(s.world, e, motion.DrawnRotation{Quat: rotation})
	}
}
