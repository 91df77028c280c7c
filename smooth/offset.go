package smooth

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/clock"
	"github.com/dunlin-net/dunlin/motion"
)

// offset is the drawn pose less that of the leg.
type offset struct {
	position geom.Vec3
	heading  float64
	// held is for a gentle style, where the position is the difference of two decays. This is the quicker one.
	held geom.Vec3
	fade
}

// timeline is a frame on the clock that an entity is drawn by.
type timeline struct {
	// last and now are the real times of the last frame and of this one, by which offsets fade.
	last, now float64
	// reached and reach are the game's times at which legs are evaluated in those. waited and waits say that the horizon held them back.
	reached, reach float64
	waited, waits  bool
	// delay is how far now is behind the present.
	delay float64
	clock *clock.Game
	// steady says that it goes by the clock's steady time.
	steady bool
}

// gameAt returns the time at which legs are evaluated at a real one.
func (t *timeline) gameAt(wall float64) float64 {
	if t.steady {
		return t.clock.Steady(wall)
	}
	return t.clock.Drawn(wall, t.delay)
}

// advance moves on to the next frame.
func (t *timeline) advance(now, horizon float64) {
	t.last, t.reached, t.waited = t.now, t.reach, t.waits
	t.now, t.reach, t.waits = now, t.gameAt(min(now, horizon)), horizon < now
}

// sinceFrame returns an entity's present from the last frame on.
func (s *Smoother) sinceFrame(e ecs.Entity) timeline {
	t := &s.present
	steady := s.leds.Get(e) != nil
	if steady {
		t = &s.ahead
	}
	return timeline{last: t.now, reached: t.reach, waited: t.waits, clock: s.clock, steady: steady}
}

// shrink leaves a share of the offset. Under a gentle style, where that share is x, it leaves 4x³ − 3x⁴ of a jump.
func (o *offset) shrink(s *Style, left float64) {
	o.heading *= left
	if s.eases() {
		slow := o.position.Add(o.held).Scale(left * left * left)
		o.held = o.held.Scale(left * left * left * left)
		o.position = slow.Sub(o.held)
	} else {
		o.position, o.held = o.position.Scale(left), geom.Vec3{}
	}
	// Otherwise it would sink into denormal numbers, which are slow. This also clears a NaN.
	if !(o.position.Dot(o.position)+o.heading*o.heading > 1e-18) {
		o.clear()
	}
}

func (o *offset) clear() { o.position, o.held, o.heading = geom.Vec3{}, geom.Vec3{}, 0 }

// follow changes legs at a time after a frame, and keeps the drawn pose in its place.
func (o *offset) follow(s *Style, t *timeline, old, leg *motion.Leg, at float64) {
	switch {
	case !o.drawn():
	case t.waited:
		// The offset takes in the new leg's way since the horizon, which resume takes back. None of it may fade before.
		o.add(s, old, t.reached, leg, t.reached)
	default:
		at = max(at, t.last, o.at)
		o.shrink(s, o.advance(s, at))
		game := t.gameAt(at)
		o.add(s, old, game, leg, game)
	}
	*old = *leg
}

// add takes up the jump from one leg at one time to another at another.
func (o *offset) add(s *Style, from *motion.Leg, fromTime float64, to *motion.Leg, toTime float64) {
	jump := from.PositionAt(fromTime).Sub(to.PositionAt(toTime))
	if s.MaxJump > 0 && jump.Len() > s.MaxJump {
		o.clear()
		return
	}
	o.position, o.until = o.position.Add(jump), o.at+s.Time
	o.held = o.held.Add(jump.Scale(3))
	o.heading = geom.WrapAngle(o.heading + from.HeadingAt(fromTime) - to.HeadingAt(toTime))
}

// resume takes up the way that a leg has made while the entity waited at the horizon.
func (o *offset) resume(s *Style, t *timeline, leg *motion.Leg) {
	if t.waited && t.reach != t.reached && o.drawn() {
		o.add(s, leg, t.reached, leg, t.reach)
	}
}

// pose is the pose of a leg at a time.
func pose(leg *motion.Leg, at float64, moving bool) motion.Drawn {
	d := motion.Drawn{Position: leg.PositionAt(at), Heading: leg.HeadingAt(at)}
	if moving {
		d.Velocity = leg.VelocityAt(at)
	}
	return d
}

func (o *offset) apply(s *Style, t *timeline, d *motion.Drawn) {
	d.Position, d.Heading = d.Position.Add(o.position), geom.WrapAngle(d.Heading+o.heading)
	going := o.position
	if s.eases() {
		going = going.Scale(3).Sub(o.held)
	}
	d.Velocity = d.Velocity.Sub(going.Scale(o.rate(s) / max(t.clock.Speed(), 1)))
}
