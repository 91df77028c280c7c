package motion

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
)

// Feed is a trait and a shared value, for entities that are known from positions that come
// now and then, as from GPS. They go in straight lines from one to the next, and wait at the last.
type Feed struct {
	// Delay is how many seconds after its own time a position is played out. It should cover
	// the longest usual wait for the next one.
	Delay float64
	// Stale is how many seconds an entity may wait at its last position before it is
	// tagged Stale. Its next position is then a teleport. Zero means no limit.
	Stale float64
	// Wander is how far the positions of an entity that stands still may stray. Steps within it
	// turn the entity only if they keep to one direction. Zero means 15, for GPS and metres.
	Wander float64
}

// Stale is the tag of an entity whose feed has dried up. It replicates once a schema declares it.
type Stale struct{}

// Validate returns an error if a setting is negative or not finite.
func (f Feed) Validate() error {
	if !(f.Delay >= 0 && f.Stale >= 0 && f.Wander >= 0 && f.Delay+f.Stale+f.Wander < math.Inf(1)) {
		return fmt.Errorf("%+v: the times and the distance must be finite and not negative", f)
	}
	return nil
}

// Build implements ecs.Trait.
func (f Feed) Build(b *ecs.Builder) { b.Add(ecs.Share(f), Route{}, FaceVelocity{}) }

func (f Feed) wander() float64 { return cmp.Or(f.Wander, defaultWander) }

// maxLead is by how many seconds a position may be ahead of one that arrives after it.
const maxLead = 60

// Take adds a position for time t to a fed route, as Server.Feed does. It reports whether the
// route has begun anew, so that the entity has no way from where it was.
func (f Feed) Take(r *Route, now, t float64, at geom.Vec3) (jumped bool) {
	// Among many feeds, all of this is out of the cache, and the waits can then overlap.
	prefetch.Value(r.bearing)
	prefetch.Slice(r.legs[:min(len(r.legs)+1, cap(r.legs), usualLegs)])
	if b := r.bearing; b != nil && b.jumped && t < b.jumpedAt {
		return false
	}
	r.unpack()
	due := t + f.Delay
	if len(r.legs) == 0 {
		r.Pass(now, due, at)
		r.bearing = &bearing{}
		r.bearing.restart(due, at.XY())
		return false
	}
	// A straggler must not make the feed forget good positions. So one from long before
	// the present leg forgets nothing, and positions whose time has come are never forgotten.
	current := r.legs[r.Index(now)]
	overdue := current.Start <= now && due < current.Start-maxLead
	limit := max(due+maxLead, now+f.Delay)
	if r.end > limit && !overdue {
		if r.legs[0].Start > limit {
			r.jump(due, at, r.legs[0].Heading)
			return true
		}
		r.forgetAfter(now, limit, due)
	}
	if due > r.end {
		r.extend(now, due, at, f.wander())
	} else {
		r.insert(now, due, at, f.wander())
	}
	return false
}

// Jump puts a fed route at a point from the time due on. It keeps its heading, and goes on to the positions
// that it has for times after t. Those for earlier times are dropped, also if they have yet to arrive.
func (f Feed) Jump(r *Route, due, t float64, to geom.Vec3) {
	r.unpack()
	current, _ := r.At(due)
	var ahead []Leg
	for _, leg := range r.legs {
		if leg.Start > t+f.Delay {
			ahead = append(ahead, leg)
		}
	}
	r.jump(due, to, current.Heading)
	r.bearing = &bearing{known: true, jumped: true, jumpedAt: t}
	r.bearing.restart(due, to.XY())
	for _, leg := range ahead {
		r.extend(due, leg.Start, leg.Position, f.wander())
	}
}

// jump replaces a route with a wait.
func (r *Route) jump(t float64, at geom.Vec3, heading float64) {
	r.Clear()
	r.Add(Leg{Start: t, Position: at, Heading: heading})
}

// forgetAfter drops the points that are due after a limit, and waits at the last that is left.
// If the entity has left that already, it waits where it is, in time for a point that is due next.
func (r *Route) forgetAfter(now, limit, next float64) {
	i := r.Index(limit)
	last := r.legs[i]
	wait := Leg{Start: last.Start, Position: last.Position, Heading: last.Heading}
	if i > 0 {
		wait.Heading = r.legs[i-1].Heading
	} else if r.bearing != nil {
		wait.Heading = r.bearing.former
	}
	r.legs = r.legs[:i]
	if last.Start < now {
		wait.Start = min(last.Start, next)
		wait.Position = last.PositionAt(now)
	}
	r.Add(wait)
	r.bearing = nil
}

// extend is Pass for a point after all others. The entity turns only if it is truly under way.
func (r *Route) extend(now, t float64, at geom.Vec3, wander float64) {
	last := r.legs[len(r.legs)-1]
	b := r.bearing
	if b == nil {
		b = &bearing{known: true}
		b.restart(last.Start, last.Position.XY())
	}
	if last.Start <= now+maxLead {
		b.former = last.Heading
	}
	heading, turned := b.step(t, at.XY(), wander)
	if !turned {
		heading = last.Heading
	}
	r.Pass(now, t, at)
	r.bearing = b
	n := len(r.legs)
	r.face(max(n-2, 0), n, heading)
	// A turn shows only after some steps. Those that have not been played out yet can still make it.
	for i := n - 3; turned && i >= 0 && r.legs[i].Start > now; i-- {
		velocity := r.legs[i].Velocity.XY()
		if r.legs[i].facesVelocity() || !leadsInto(velocity, r.legs[i+1].Velocity.XY()) {
			break
		}
		r.face(i, i+1, velocity.Angle())
	}
}

// insert is Pass for a point that comes out of order. Each of the two legs that it makes faces its
// own way only if it is too long for wander, or is much like a leg under way that it was split from.
func (r *Route) insert(now, t float64, at geom.Vec3, wander float64) {
	split, _ := r.At(math.Nextafter(t, now))
	next := r.Index(t)
	if r.legs[next].Start <= t {
		next++
	}
	later := slices.Clone(r.legs[next:])
	b := r.bearing
	r.Pass(now, t, at)
	r.bearing = b
	if t <= now {
		return
	}
	r.Add(later...) // Pass has aimed each of them along its own line
	heading := split.Heading
	inserted := r.Index(t)
	for i := max(inserted-1, 0); i <= inserted; i++ {
		leg := &r.legs[i]
		long := i+1 < len(r.legs) && r.legs[i+1].Position.Sub(leg.Position).XY().Len() > wander
		if long || split.facesVelocity() && alike(leg.Velocity.XY(), split.Velocity.XY(), runTurn, runSpeedRatio) {
			heading = leg.Heading
		}
		r.face(i, i+1, heading)
	}
	if len(later) == 1 { // that is the wait at the end
		r.face(len(r.legs)-1, len(r.legs), heading)
	}
}

// face gives the legs from one place up to another a heading.
func (r *Route) face(from, to int, heading float64) {
	for i := from; i < to; i++ {
		r.legs[i].Heading = heading
		r.edition = r.legs[i].mix(r.edition)
	}
}

// facesVelocity reports whether a leg moves, and faces the way that it goes.
func (l *Leg) facesVelocity() bool {
	velocity := l.Velocity.XY()
	return velocity != geom.Vec2{} && math.Abs(geom.WrapAngle(l.Heading-velocity.Angle())) < 1e-6
}
