package motion

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
)

// Pass has a route of straight legs go through a point at time t, between the points that it
// has before and after. What has happened by now stays as it is: a point that is already
// due is taken at once if it is the newest, and otherwise dropped.
func (r *Route) Pass(now, t float64, at geom.Vec3) {
	r.unpack()
	n := len(r.legs)
	if n == 0 || t <= now {
		if n == 0 || t >= r.legs[n-1].Start {
			leg, _ := r.At(now)
			r.Clear()
			r.Add(Leg{Start: t, Position: at, Heading: leg.Heading})
		}
		return
	}
	var buffer [4]Leg
	later := buffer[:0]
	for i := r.Index(t); i < n; i++ {
		if r.legs[i].Start > t {
			later = append(later, r.legs[i])
		}
	}
	r.head(now, t, at)
	for i := range later {
		r.head(now, later[i].Start, later[i].Position)
	}
	r.Forget(now)
}

// head ends the route with a straight line to a point, and a wait there.
func (r *Route) head(now, t float64, at geom.Vec3) {
	from, _ := r.At(math.Nextafter(t, now))
	if t <= r.legs[0].Start {
		r.Clear()
	} else {
		from = from.From(max(from.Start, now))
		if from.Velocity = at.Sub(from.Position).Scale(1 / (t - from.Start)); from.Velocity.XY() != (geom.Vec2{}) {
			from.Heading = from.Velocity.XY().Angle()
		}
		r.Add(from)
	}
	r.Add(Leg{Start: t, Position: at, Heading: from.Heading})
}
