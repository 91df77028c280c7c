package server

import (
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
)

// View is a circle or a rectangle on the ground within which a player gets entities. It is a plain value.
type View struct {
	// Center is where the view is.
	Center geom.Vec2
	// Follow is an entity whose position replaces Center. Once it is gone, the view stays where it last was.
	Follow ecs.Entity
	// Radius is how far the view reaches. It may be infinite, to see everything.
	Radius float64
	// Half makes the view a rectangle that reaches so far either way along the axes. A Radius is added round it.
	Half geom.Vec2
	// Resolution, in units per pixel, has all of the view served in the coarsest band whose
	// tolerance is within a pixel. Zero leaves the bands to distance.
	Resolution float64
	// Thin has overload leave out an even, stable share of the player's entities, not the farthest.
	Thin bool
	// Roam lets the client move this view with its camera, up to so far from the center,
	// and make it smaller or coarser. It may be infinite. Zero leaves the view to the server.
	Roam float64
}

// See replaces the player's views. It is cheap enough to call on every step.
// It panics if a center is not finite, or a distance is negative or not a number.
func (p *Player) See(views ...View) {
	for _, v := range views {
		if !finite(v.Center) || !(min(v.Radius, v.Roam, v.Half.X, v.Half.Y, v.Resolution) >= 0) {
			panic(fmt.Sprintf("server: view %+v needs a finite center, and distances that are not negative", v))
		}
		p.players.warnings.roamed = p.players.warnings.roamed || v.Roam > 0
	}
	p.players.warnings.viewed = true
	p.views = append(p.views[:0], views...)
	p.aimed = false
}

// Views appends the player's views as the last step served them, the client's camera applied.
func (p *Player) Views(dst []View) []View {
	for _, v := range p.views {
		dst = append(dst, p.aimOne(&v))
	}
	return dst
}

// Area returns the ground that the view covers.
func (v View) Area() lod.Area { return lod.Area{Center: v.Center, Half: v.Half, Radius: v.Radius} }

// Margin returns how far beyond a view's radius an entity can be and still be sent.
func (s *Server) Margin() float64 { return s.store.Grid.Margin() }

func finite(v geom.Vec2) bool { return v.X*0+v.Y*0 == 0 }

// aim gives the session the views and pins of a tick that has been published.
func (p *Player) aim() {
	ps := p.players
	for _, change := range p.pins {
		if id, state := ps.publisher.Published(change.entity); state != nil {
			p.session.SetPin(id, change.pinned)
		}
	}
	p.pins = p.pins[:0]
	if p.aimed {
		return
	}
	p.aimed = true
	ps.views = ps.views[:0]
	for i := range p.views {
		v, band := p.aimOne(&p.views[i]), page.ByDistance
		if v.Resolution > 0 {
			band = lod.ForResolution(ps.options.Bands, v.Resolution)
		}
		ps.views = append(ps.views, page.View{Area: v.Area(), Band: band, Thin: v.Thin})
		p.aimed = p.aimed && v.Follow.IsZero()
	}
	p.session.SetViews(ps.views, ps.store.Grid.Slack)
}

func (p *Player) aimOne(v *View) View {
	if !v.Follow.IsZero() {
		store := p.players.store
		if at, ok := motion.Locate(p.players.world, v.Follow, store.Now()); ok && finite(at.XY()) {
			v.Center = at.XY()
		}
	}
	aimed := *v
	if c := &p.camera; v.Roam > 0 && p.hasCamera {
		aimed.Center, aimed.Resolution = c.Center, max(c.Resolution, v.Resolution)
		aimed.Half, aimed.Radius = fit(c.Area, v.Area())
		if away := aimed.Center.Sub(v.Center); away.Len() > v.Roam {
			aimed.Center = v.Center.Add(away.Scale(v.Roam / away.Len()))
		}
	} else if !v.Follow.IsZero() {
		aimed.Radius += p.reachToRoot(&aimed)
	}
	return aimed
}

// reachToRoot returns how much wider a view has to be to take in what carries the rider that it follows, since that rider goes by it.
func (p *Player) reachToRoot(v *View) float64 {
	ps := p.players
	root := ps.carrier.Root(v.Follow)
	if root == v.Follow || !p.MaySee(root) {
		return 0
	}
	at, placed := motion.Locate(ps.world, root, ps.store.Now())
	if !placed || !finite(at.XY()) {
		return 0
	}
	// It grows in steps, since each change of a view's size costs a scan.
	step := ps.store.Grid.Size / 4
	return math.Ceil(max(0, v.Area().Beyond(at.XY()))/step) * step
}

// fit returns the size of an area, made no larger than another.
func fit(a, within lod.Area) (half geom.Vec2, radius float64) {
	if half, within.Center = a.Half, (geom.Vec2{}); within.Beyond(half) > 0 {
		corner := within.Radius / math.Sqrt2
		half = geom.Vec2{X: min(half.X, within.Half.X+corner), Y: min(half.Y, within.Half.Y+corner)}
	}
	spare := max(0, min(within.Half.X-half.X, within.Half.Y-half.Y))
	return half, max(0, min(a.Radius, spare-within.Beyond(half)))
}

type pin struct {
	entity ecs.Entity
	pinned bool
}

// Pin keeps an entity in the player's view, in the nearest band, wherever it goes. It does not reveal a hidden one.
func (p *Player) Pin(e ecs.Entity) { p.setPin(e, true) }

// Unpin undoes Pin.
func (p *Player) Unpin(e ecs.Entity) { p.setPin(e, false) }

// Pinned reports whether an entity was pinned as of the last step.
func (p *Player) Pinned(e ecs.Entity) bool {
	id, _ := p.players.publisher.Published(e)
	return p.session.Sight.Pins[id]
}

// setPin waits for the entity to be published.
func (p *Player) setPin(e ecs.Entity, pinned bool) {
	p.players.warnings.viewed = true
	if !p.session.Ended() {
		p.pins = append(p.pins, pin{e, pinned})
	}
}
