package game

import (
	"math"
	"math/rand/v2"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
)

const (
	// ribs is how many cross-sections describe a flock.
	ribs      = 24
	flockSize = 4000
)

// A flock is a ribbon that follows a wheeling course, and swells and twists as it goes.
// Each bird keeps its place in the ribbon, so it costs a few multiplications a tick.
// The engine is told none of this: it sees only positions.
type flock struct {
	centre geom.Vec2
	// The course is a small, quick circle that rides on a large, slow one.
	drift, wheel circle
	// seconds is how long the ribbon takes to pass a point.
	seconds, width, phase float64
	ribs                  [ribs + 1]rib
}

type circle struct{ radius, rate, phase float64 }

// rib is a cross-section: its middle, and the two axes that span it.
type rib struct{ middle, across, up geom.Vec3 }

// perch is a bird's place in a flock: so far along from one rib to the next, and off the middle.
type perch struct {
	flock, rib        uint16
	along, across, up float32
}

type flocks struct {
	all   []flock
	birds *ecs.Query2[motion.Position, perch]
}

// newFlocks spawns n birds. The first flocks keep near a place, and the others spread out from it.
func newFlocks(s *server.Server, n int, around geom.Vec2, r *rand.Rand) (*flocks, error) {
	bird, err := s.Define("bird", motion.Position{}, motion.FaceVelocity{}, perch{})
	if err != nil {
		return nil, err
	}
	w := s.World()
	f := &flocks{all: make([]flock, n/flockSize+3), birds: ecs.NewQuery2[motion.Position, perch](w)}
	for i := range f.all {
		const goldenAngle = 2.39996
		out := math.Sqrt((float64(i) + 0.3) / float64(len(f.all)))
		centre := around.Add(geom.Vec2{X: size / 2, Y: size / 2}.Sub(around).Scale(out))
		f.all[i] = newFlock(centre.Add(geom.Direction(float64(i)*goldenAngle).Scale(0.42*size*out)), r)
		f.all[i].shape(0)
	}
	w.SpawnBatch(bird, n, func(i int, e ecs.Entity) {
		p := ecs.Get[perch](w, e)
		*p = newPerch(i*len(f.all)/n, r)
		ecs.Get[motion.Position](w, e).Vec3 = f.locate(p)
	})
	return f, nil
}

func newFlock(centre geom.Vec2, r *rand.Rand) flock {
	between := func(low, high float64) float64 { return low + (high-low)*r.Float64() }
	round := func(radius, speed float64) circle {
		return circle{radius, speed / radius * float64(1-2*r.IntN(2)), between(0, 2*math.Pi)}
	}
	return flock{
		centre: centre, drift: round(between(70, 110), 2), wheel: round(between(60, 85), 7),
		seconds: between(16, 26), width: between(16, 24), phase: between(0, 100),
	}
}

// newPerch makes a flock a thin, curled sheet, which shows as a dense line wherever it is seen edge-on.
func newPerch(flock int, r *rand.Rand) perch {
	along := (r.Float64() + r.Float64()) / 2
	across := math.Sin((r.Float64()-0.5)*2.2) + 0.09*r.NormFloat64()
	up := 0.3*math.Sin(3*across+9*along) + 0.07*r.NormFloat64()
	index, rest := math.Modf(along * ribs)
	return perch{uint16(flock), uint16(index), float32(rest), float32(across), float32(up)}
}

func (c circle) at(t float64) geom.Vec2 { return geom.Direction(c.rate*t + c.phase).Scale(c.radius) }

// shape works out the ribs for a time.
func (f *flock) shape(now float64) {
	for i := range f.ribs {
		along := float64(i) / ribs
		t, own := now-along*f.seconds, now+f.phase
		middle := f.centre.Add(f.drift.at(t)).Add(f.wheel.at(t)).XYZ()
		middle.Z = 46 + 11*math.Sin(0.16*t+f.phase)
		width := f.width * (0.25 + math.Sin(math.Pi*along)) * (0.8 + 0.3*math.Sin(0.2*own-7*along))
		sin, cos := math.Sincos(1.1 * math.Sin(0.13*own-4*along))
		outward, sky := f.wheel.at(t).Scale(width/f.wheel.radius).XYZ(), geom.Vec3{Z: 0.7 * width}
		f.ribs[i] = rib{middle, outward.Scale(cos).Add(sky.Scale(sin)), sky.Scale(cos).Sub(outward.Scale(sin))}
	}
}

func (f *flocks) locate(p *perch) geom.Vec3 {
	a, b := &f.all[p.flock].ribs[p.rib], &f.all[p.flock].ribs[p.rib+1]
	across, up := float64(p.across), float64(p.up)
	from := a.middle.Add(a.across.Scale(across)).Add(a.up.Scale(up))
	return from.Lerp(b.middle.Add(b.across.Scale(across)).Add(b.up.Scale(up)), float64(p.along))
}

func (f *flocks) fly(t ecs.Time) {
	for i := range f.all {
		f.all[i].shape(t.Now)
	}
	f.birds.Chunks(func(_ *ecs.Chunk, positions []motion.Position, perches []perch) {
		for i := range perches {
			positions[i].Vec3 = f.locate(&perches[i])
		}
	})
}
