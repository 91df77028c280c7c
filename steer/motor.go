package steer

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/crowd"
)

// driver is the state of a unit that is loose, or for which more matters than its route.
// A tick goes over all drivers three times and mostly waits for memory, so the fields are in the order of how often they are needed.
type driver struct {
	// velocity is the motor's, as if all ground were alike. dodge is what it adds to its wish, so as to pass others.
	velocity, dodge geom.Vec2
	// next is where it would be after this tick if it were alone.
	next geom.Vec2
	// room is how far it can go before it meets one that does not give way.
	room float64
	// leeway is how far it can go in any direction with no need to ask the mesh.
	leeway float64
	// calm is the time since others last moved it or made it swerve.
	calm float64
	mass float64
	// index is that of its body in the crowd.
	index int32
	// crowded says that many are round it, and snagged that they took most of its last step.
	crowded, snagged bool
	// look says that it is to look round in this tick.
	look bool
	// scraping says that a wall took most of its last step, and backing that it is making room for a turn.
	scraping, backing bool
	// turning says that it has yet to finish a turn.
	turning bool
	// away says that a unit without an order has left its home.
	away bool
	// pace is the most that it may go so as to keep with its group, or 0.
	pace float64
	traveller
	tactics
	idler
	// felt is until when its enemies know where it is, having run into it.
	felt float64
	// offset is how far others have nudged it from its route. While that stays the same it costs no bytes, and keeps the room that they made.
	offset geom.Vec2
	shares []share
	chaser
}

// These are how many bytes of a driver most units need: to be inspected or put in place, to travel, and to chase.
const (
	toPlace  = unsafe.Offsetof(driver{}.left)
	toTravel = unsafe.Offsetof(driver{}.tries)
	toChase  = unsafe.Sizeof(driver{})
)

// chaser is the state of a walker in a horde.
type chaser struct {
	// advice is the latest from its field.
	advice nav.Waypoint
	// queued is for how much longer it counts as standing behind chasers that have arrived.
	queued float64
	// pushed is for how long it has pushed to close up on them.
	pushed float64
	// eager is for how much longer it may not be gentle, having met a door, a stranger or those who have arrived.
	eager float64
	// presses says that the one in its way should be behind it, and stuck that it could not move.
	presses, stuck bool
	atDoor         bool
}

// wish is what a loose unit is after in a tick.
type wish struct {
	velocity geom.Vec2
	// aim is how far off the point is that it heads for, and left how far it has to go in all. horizon is for how many seconds the velocity holds.
	aim, left, horizon float64
	// stops says that it is to come to rest on the point end.
	stops bool
	end   geom.Vec2
	// sidles says that a ship goes whichever way it faces, as it does for the last of its way. Meanwhile it turns to face, unless that is zero.
	sidles bool
	face   geom.Vec2
	stance crowd.Stance
	// patient and gentle are for crowd.Body.
	patient, gentle bool
	// horde is one more than the number of a chaser's, or else 0.
	horde uint16
}

// share returns the speed of the ground under a unit.
func (h *helm) share() float64 {
	if !h.ground.varied {
		return 1
	}
	return cmp.Or(h.ground.Mesh.SpeedAt(h.at), 1)
}

// stopping returns the most that a unit may go, if it is to stop within a distance.
func (h *helm) stopping(distance, dt float64) float64 {
	const reserve = 0.9
	half := h.ship.Accel * dt / 2
	square := 2 * reserve * h.ship.Accel * distance
	return min(square/(math.Sqrt(half*half+square)+half), distance/dt)
}

// stopOn returns the wish to come to rest on a point.
func (h *helm) stopOn(end geom.Vec2, dt float64) wish {
	way := end.Sub(h.at.Pos)
	w := wish{aim: way.Len(), stops: true, end: end, stance: crowd.Moving}
	if w.left, w.sidles = w.aim, w.aim < h.radius; w.aim > 0 {
		w.velocity, w.horizon = way.Scale(min(h.top(), h.stopping(w.aim, dt))/w.aim), w.aim/h.top()
	}
	return w
}

// drive runs the motor for a tick, and returns where that gets the unit, with the walls.
func (h *helm) drive(w *wish, dt float64) nav.Point {
	want := w.velocity
	// What is ahead at the very end may be standing on its place, and then there is no going round.
	ending := w.stops && w.aim < foresight*h.top()+2*h.radius
	// Swerving may lead in circles. Running into the other leads to a way round.
	const mostAstray = 8
	swerves := w.stance == crowd.Moving && !ending && !h.scraping && !h.crowded && h.stalled < jamAfter && (h.astray < mostAstray || h.order == nil)
	if h.dodge != (geom.Vec2{}) && (swerves || w.stance == crowd.Idle && w.sidles) {
		want, w.stops = shorten(want.Add(h.dodge), h.top()), false
	}
	// In a crush a gap soon closes, so one that darted into it would stop dead.
	if w.gentle && w.patient && h.crowded && h.calm < 0.5 && want != (geom.Vec2{}) {
		want = h.velocity.Add(shorten(want.Sub(h.velocity), h.accelInCrush()*dt))
	}
	if !h.walks && !w.sidles {
		h.steerBy(want, w, dt)
	} else if h.velocity = h.velocity.Add(shorten(want.Sub(h.velocity), h.ship.Accel*dt)); w.face != (geom.Vec2{}) {
		h.turnTo(w.face.Angle(), h.ship.TurnRate*dt)
	}
	to := h.at.Pos.Add(h.velocity.Scale(dt))
	if hair := min(h.ship.Accel*dt*dt/4, 1e-3*h.radius); w.stops && w.aim <= h.ship.Accel*dt*dt && to.Dist(w.end) <= hair {
		to = w.end
	}
	if to == h.at.Pos && len(h.ground.changes) == 0 {
		return h.at
	}
	if stride := squared(to.Sub(h.at.Pos)); h.leeway <= 0 || stride >= h.leeway*h.leeway {
		h.leeway = h.ground.Leeway(h.at)
	}
	at := h.at
	if at.Pos = to; squared(to.Sub(h.at.Pos)) >= h.leeway*h.leeway {
		at = h.ground.Move(h.at, to)
	}
	if h.scraping = false; at.Pos != to {
		lost := to.Sub(at.Pos)
		h.scraping = lost.Len() > h.velocity.Len()*dt/2
		// What a wall took away is lost, or a unit would leave a corner with speed that it never had.
		if h.walks {
			h.velocity = h.velocity.Sub(lost.Scale(max(0, h.velocity.Dot(lost)) / lost.Dot(lost)))
		}
	}
	return at
}

// holdBack slows the motor of a unit that has only got to a point. It keeps some speed, with which to press on when there is room.
func (h *helm) holdBack(to geom.Vec2, dt float64) {
	const kept = 0.8
	if speed := h.velocity.Len(); speed > kept*h.ship.MaxSpeed {
		made := max(0, to.Sub(h.at.Pos).Dot(h.velocity)/speed/dt)
		h.velocity = shorten(h.velocity, max(made+kept*h.ship.MaxSpeed, speed-4*h.ship.Accel*dt))
	}
}

// turnTo turns a ship towards a heading, by an angle at most.
func (h *helm) turnTo(heading, most float64) {
	if off := geom.WrapAngle(heading - h.heading); math.Abs(off) > most {
		heading = h.heading + math.Copysign(most, off)
	}
	h.heading = geom.WrapAngle(heading)
}

// steerBy turns a ship and changes its speed, so that it comes to have a velocity.
func (h *helm) steerBy(want geom.Vec2, w *wish, dt float64) {
	ship, speed, target := &h.ship, h.velocity.Dot(geom.Direction(h.heading)), want.Len()
	if target > 0 {
		bearing, rate := want.Angle(), ship.TurnRate
		off := math.Abs(geom.WrapAngle(bearing - h.heading))
		astern := w.stops && h.backs(off, w.aim)
		if astern {
			bearing, off, target = bearing+math.Pi, math.Pi-off, min(target, ship.ReverseSpeed)
		}
		if h.crabs(off, w) {
			h.velocity = h.velocity.Add(shorten(want.Sub(h.velocity), ship.Accel*dt))
			return
		}
		// circle is the radius of the turn that leads through the aim. Any faster than that allows, it would orbit.
		aim := max(w.aim, h.radius/2)
		circle := aim / (2 * math.Sin(min(off, math.Pi/2)))
		if ship.TurnRadius == 0 {
			aligned := max(0, math.Cos(off))
			if h.calm < 0.5 && off < math.Pi/2 { // one that slows to turn holds up a queue
				aligned = (1 + aligned) / 2
			}
			target = min(target*aligned, 0.8*rate*circle)
		} else {
			target, rate = h.manoeuvre(target, speed, off, aim, astern)
		}
		if h.turnTo(bearing, rate*dt); astern {
			target = -target
		}
	}
	speed += max(-ship.Accel*dt, min(target-speed, ship.Accel*dt))
	h.velocity = geom.Direction(h.heading).Scale(speed)
}

// crabs reports whether a ship goes a little sideways, and does not turn to a way that is so far off its heading.
// In a throng its way changes all the time, and a bow that followed would wag.
func (h *helm) crabs(off float64, w *wish) bool {
	const most, aligned = 0.45, 0.01
	h.turning = off > most || h.turning && off > aligned
	return !h.turning && h.calm < peace && h.ship.TurnRadius == 0 && w.aim > 4*h.radius && !h.scraping
}

// backs reports whether a ship goes backwards to a point that is so far off its heading, and so far away. It is not worth turning round for a short way.
func (h *helm) backs(off, distance float64) bool {
	return h.ship.ReverseSpeed > 0 && off > 2*math.Pi/3 && distance < max(6*h.radius, 2*h.ship.TurnRadius)
}

// manoeuvre returns the speed to make for and the rate to turn at, for a vehicle that has a least turning circle.
func (h *helm) manoeuvre(want, speed, off, aim float64, astern bool) (target, rate float64) {
	ship, least := &h.ship, h.ship.TurnRadius
	rate = min(ship.TurnRate, math.Abs(speed)/least)
	// room is how far outside its circle the aim is.
	room := math.Sqrt(max(0, aim*aim+least*least-2*aim*least*math.Sin(off))) - least
	const aligned = 0.3
	reverses := ship.ReverseSpeed > 0 && !astern
	switch {
	case !h.backing:
		h.backing = room < -h.radius/2 && !h.scraping || reverses && h.scraping && speed > 0 && off > aligned
	case reverses:
		h.backing = (room < 0 || off > 1) && off > aligned && (!h.scraping || speed > -ship.MaxSpeed/1e3)
	default:
		h.backing = room < least/5 && !h.scraping
	}
	// At this speed or less, it can turn as tightly as it ever can.
	tightest := ship.TurnRate * least
	switch {
	case h.backing && reverses:
		return -min(ship.ReverseSpeed, tightest), rate
	case h.backing:
		return min(want, tightest), 0
	}
	return min(want, max(tightest, 0.8*ship.TurnRate*aim/(2*math.Sin(min(off, math.Pi/2))))), rate
}

// describe makes a leg of what a loose ship's motor is doing.
func (h *helm) describe(leg *motion.Leg, t ecs.Time) {
	speed := h.velocity.Len() * h.share()
	now := motion.Leg{Start: t.Now, Position: h.position(), Heading: h.heading, Speed: speed}
	if change := speed - leg.SpeedAt(t.Now-t.Delta); math.Abs(change) > 1e-9 && speed > 0 {
		now.Accel = change / t.Delta
	}
	if turn := geom.WrapAngle(h.heading - leg.HeadingAt(t.Now-t.Delta)); math.Abs(turn) > 1e-9 {
		now.TurnRate = turn / t.Delta
	}
	*leg = now
}

// jostle takes in that others have moved a unit, held it up or made it swerve. A passer is one that is on its way somewhere.
func (h *helm) jostle(b *crowd.Body, passer bool, dt float64) {
	if passer {
		h.tried, h.quiet = 0, 0
	}
	if h.calm = 0; b.To.Pos != h.next {
		if h.walks && h.order == nil { // it goes with the flow, or it would bump along
			h.velocity = b.To.Pos.Sub(h.at.Pos).Scale(1 / (dt * h.share()))
		} else {
			h.holdBack(b.To.Pos, dt)
		}
	}
	if b.Stance == crowd.Idle && h.order == nil && !h.away {
		h.leave(h.at.Pos, h.heading)
	}
}

func squared(v geom.Vec2) float64 { return v.Dot(v) }
