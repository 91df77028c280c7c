package represent

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// Viewer is a camera, in the world's coordinates.
type Viewer struct {
	Position geom.Vec3
	// Forward is the way it looks, at any length. If it is zero, the viewer sees all round.
	Forward geom.Vec3
	// Up is towards the top of the picture. Zero means +Z or, looking straight down or up, +Y.
	Up geom.Vec3
	// FOV is the angle from the bottom of the picture to its top, in radians. Zero means π/2.
	FOV float64
	// Height, in place of FOV, makes the camera orthographic: it is how much of the world
	// lies between the bottom of the picture and its top.
	Height float64
	// Aspect is the picture's width over its height. Zero means 16/9.
	Aspect float64
}

// frustum is a viewer, made ready for tests. It has no far side, since the bands are that.
type frustum struct {
	position, forward geom.Vec3
	across, upward    sides
}

// sides are two opposite planes of a frustum. The zero value holds everything.
type sides struct {
	// axis points from the middle to one side, and is as long as the cosine of their angle.
	axis       geom.Vec3
	sin, width float64
}

func newSides(axis geom.Vec3, slope, width float64) sides {
	cos := 1 / math.Hypot(1, slope)
	return sides{axis.Scale(cos), slope * cos, width}
}

// beyond returns how far outside a point is, given its offset from the viewer and its depth.
func (s *sides) beyond(offset geom.Vec3, depth float64) float64 {
	return math.Abs(offset.Dot(s.axis)) - depth*s.sin - s.width
}

func (v *Viewer) frustum() (frustum, error) {
	p := v.Position
	switch {
	case !finite(p.X, p.Y, p.Z, v.Forward.Len(), v.Up.Len(), v.FOV, v.Height, v.Aspect):
		return frustum{}, errors.New("all its numbers must be finite")
	case v.FOV < 0 || v.FOV >= math.Pi:
		return frustum{}, errors.New("FOV must be in radians, from 0 to below π")
	case v.Height < 0 || v.Aspect < 0:
		return frustum{}, errors.New("its Height and Aspect must not be negative")
	case v.Height > 0 && v.FOV > 0:
		return frustum{}, errors.New("it has both a FOV and a Height")
	case v.Forward.Len() == 0:
		return frustum{position: p}, nil
	}
	forward := v.Forward.Scale(1 / v.Forward.Len())
	right := forward.Cross(cmp.Or(v.Up, geom.Vec3{Z: 1}))
	if right.Len() == 0 && v.Up == (geom.Vec3{}) {
		right = forward.Cross(geom.Vec3{Y: 1})
	}
	if right.Len() == 0 {
		return frustum{}, errors.New("its Up lies along its Forward")
	}
	right = right.Scale(1 / right.Len())
	slope, aspect := math.Tan(cmp.Or(v.FOV, math.Pi/2)/2), cmp.Or(v.Aspect, 16.0/9)
	if v.Height > 0 {
		slope = 0
	}
	return frustum{p, forward, newSides(right, slope*aspect, v.Height/2*aspect), newSides(right.Cross(forward), slope, v.Height/2)}, nil
}

// SetViewers replaces the viewers. With none, every entity goes to the Off band.
// After an error they are as they were.
func (s *Scene) SetViewers(viewers ...Viewer) error {
	old := len(s.viewers)
	for i, v := range viewers {
		f, err := v.frustum()
		if err != nil {
			s.viewers = s.viewers[:old]
			return fmt.Errorf("represent: viewer %d, %+v: %w", i, v, err)
		}
		s.viewers = append(s.viewers, f)
	}
	if !slices.Equal(s.viewers[:old], s.viewers[old:]) {
		s.Wake()
	}
	s.viewers = slices.Delete(s.viewers, 0, old)
	return nil
}

func (s *Scene) collect(ecs.Time) {
	s.each(false, s.measure)
	if s.stirs() {
		s.each(true, s.measure)
	}
}

func (s *Scene) measure(c chunk) {
	style, scales := &c.look.style, ecs.Column[motion.DrawnScale](c.Chunk)
	for i := range c.details {
		nearest, inView := never, style.DistanceOnly
		for k := 0; k < len(s.viewers) && c.drawn != nil; k++ {
			v := &s.viewers[k]
			offset := c.drawn[i].Position.Sub(v.position)
			if square := offset.Dot(offset); square < nearest { // not min, which would let a NaN through
				nearest = square
			}
			if inView {
				continue
			}
			depth, radius := offset.Dot(v.forward), style.Radius
			if scales != nil {
				f := scales[i].Factor
				radius *= max(math.Abs(f.X), math.Abs(f.Y), math.Abs(f.Z))
			}
			// One comparison, since a branch on each plane would be mispredicted all through a crowd.
			inView = max(v.across.beyond(offset, depth), v.upward.beyond(offset, depth), -depth) <= radius
		}
		c.details[i].Distance, c.details[i].InView = math.Sqrt(nearest), inView
	}
}
