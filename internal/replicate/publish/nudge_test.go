package publish_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// follow moves an entity along a path for some seconds, and counts the nearest band's records by run and by the tick's parity.
func (f *fixture) follow(e ecs.Entity, seconds int, path func(time float64) geom.Vec3, each func()) (counts [wire.RunCount][2]int) {
	for range seconds * tickRate {
		ecs.Set(f.world, e, motion.Position{Vec3: path(float64(f.Store.Tick+1) / tickRate)})
		f.step()
		for _, r := range f.Store.Records {
			if r.Key == 0 {
				counts[r.Run][f.Store.Tick%2]++
			}
		}
		each()
	}
	return counts
}

func TestACurveIsNudgedOnTheBeatAndFacesItsWay(t *testing.T) {
	f := newFixture(t)
	e := f.spawn(at(6, 0), motion.FaceVelocity{})
	circle := func(time float64) geom.Vec3 { return geom.Direction(time / 2).Scale(6).XYZ() }
	f.follow(e, 2, circle, func() {})
	worst := 0.0
	counts := f.follow(e, 30, circle, func() {
		worst = max(worst, math.Abs(geom.WrapAngle(f.shown(e, 0).Heading-f.Store.Now()/2-math.Pi/2)))
	})
	if nudges := counts[wire.Nudges]; counts[wire.Corrections] != [2]int{} || nudges[0] < 30 || nudges[1] > nudges[0]/10 || worst > 0.35 {
		t.Errorf("%v nudges and %v corrections, and the heading is off by %.2f", nudges, counts[wire.Corrections], worst)
	}
}

func TestWhatGoesStraightAfterJostlingGetsAnExactLeg(t *testing.T) {
	f := newFixture(t)
	e := f.spawn(at(0, 0))
	random := rand.New(rand.NewPCG(1, 2))
	var position, step geom.Vec3
	jostle := func(float64) geom.Vec3 {
		step = step.Scale(0.8).Add(geom.V(random.NormFloat64(), random.NormFloat64()).Scale(0.02))
		position = position.Add(step)
		return position
	}
	walk := func(float64) geom.Vec3 {
		position = position.Add(geom.V(0.0777, 0.0131))
		return position
	}
	if counts := f.follow(e, 10, jostle, func() {}); counts[wire.Nudges][0] < 5*counts[wire.Corrections][0] {
		t.Errorf("jostling takes %v nudges and %v corrections", counts[wire.Nudges], counts[wire.Corrections])
	}
	f.follow(e, 10, walk, func() {})
	if counts := f.follow(e, 20, walk, func() {}); counts[wire.Nudges] != [2]int{} || counts[wire.Corrections][0] > 1 {
		t.Errorf("a straight walk takes %v nudges and %v corrections", counts[wire.Nudges], counts[wire.Corrections])
	}
}
