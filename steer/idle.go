package steer

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/steer/internal/crowd"
)

// idler is the state of a unit without an order, which steps aside and goes back.
type idler struct {
	// home is where it belongs while it is away, and bearing how it faced there.
	home    geom.Vec2
	bearing float64
	// tried is how hard it has tried to get back since a unit last went by. It outlasts a return, or two with one home would take turns for ever.
	tried float64
	// quiet is the time since then.
	quiet float64
	// goal is the place that it was last sent to, or put on. It may have stopped short of that.
	goal geom.Vec2
	// last is the order that brought it there.
	last OrderID
}

func (d *driver) leave(home geom.Vec2, bearing float64) {
	d.away, d.home, d.bearing = true, home, bearing
}

// post returns where an idle unit belongs.
func (h *helm) post() geom.Vec2 {
	if h.away {
		return h.home
	}
	return h.at.Pos
}

// linger returns the wish of a unit that has nothing to do.
func (h *helm) linger(dt float64) wish {
	// It waits so long for others to pass, and gives its home up if it has not got back in so long.
	const pause, patience = 0.6, 15
	if !h.away {
		return wish{stance: crowd.Idle}
	}
	if h.quiet += dt; h.dodge != (geom.Vec2{}) || h.quiet < pause {
		return wish{stance: crowd.Idle, sidles: true}
	}
	w := h.stopOn(h.home, dt)
	w.stance, w.sidles = crowd.Idle, w.aim < 4*h.radius
	if w.sidles && !h.walks {
		w.velocity = shorten(w.velocity, h.ship.MaxSpeed/2)
		if h.ship.TurnRadius == 0 {
			w.face = geom.Direction(h.bearing)
		}
	}
	if h.calm < dt && w.aim > h.radius { // two who go back past each other keep to the right
		w.velocity = shorten(w.velocity.Sub(leftOf(w.velocity).Scale(0.5)), h.ship.MaxSpeed)
	}
	// Time counts in full only while something is in its way.
	if h.tried += dt / 10; h.calm == 0 || h.scraping {
		h.tried += 2 * dt
	}
	home := w.aim == 0 && h.velocity == geom.Vec2{} && h.faces(w.face)
	if home || h.tried > patience {
		h.away = false
		return wish{stance: crowd.Idle, sidles: true}
	}
	return w
}

// faces reports whether a ship's bow points in a direction, as any does if that is zero.
func (h *helm) faces(direction geom.Vec2) bool {
	return direction == geom.Vec2{} || math.Abs(geom.WrapAngle(direction.Angle()-h.heading)) < 1e-9
}
