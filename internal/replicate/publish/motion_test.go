package publish_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
)

// A stretch is some ticks of one kind of motion. Its rates are per tick.
type stretch struct {
	Ticks             int
	Leap, Step, Accel geom.Vec3
	Turn              float64
}

func vectors(sizes ...float64) *rapid.Generator[geom.Vec3] {
	return rapid.Custom(func(t *rapid.T) geom.Vec3 {
		part := func() float64 { return float64(rapid.IntRange(-100, 100).Draw(t, "part")) / 100 }
		return geom.Vec3{X: part(), Y: part(), Z: part()}.Scale(rapid.SampledFrom(sizes).Draw(t, "size"))
	})
}

var stretches = rapid.Custom(func(t *rapid.T) stretch {
	return stretch{
		Ticks: rapid.SampledFrom([]int{1, 3, 20, 60}).Draw(t, "ticks"),
		Leap:  vectors(0, 0, 0.2, 500).Draw(t, "leap"),
		Step:  vectors(0, 0.003, 0.3, 3).Draw(t, "step"),
		Accel: vectors(0, 0, 0.001, 0.05).Draw(t, "accel"),
		Turn:  rapid.SampledFrom([]float64{0, 0, 0.004, -0.3}).Draw(t, "turn"),
	}
})

func TestAnyMotionStaysWithinToleranceAndEndsOnTheTruePose(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := newFixture(t)
		values := []any{at(0, 0), motion.Heading{}}
		if rapid.IntRange(0, 4).Draw(t, "plain") == 4 {
			values = append(values, motion.Plain{Distance: 1})
		}
		// The last row of a chunk takes the portable fast check, and the others the vector code.
		twins := []*bound{{entity: f.spawn(values...)}, {entity: f.spawn(values...)}}
		var position geom.Vec3
		var heading float64
		tick := func() {
			for _, b := range twins {
				ecs.Set(f.world, b.entity, motion.Position{Vec3: position})
				ecs.Set(f.world, b.entity, motion.Heading{Angle: heading})
			}
			f.step()
			for _, b := range twins {
				b.check(f, position)
				if off := f.headingErrorOf(b.entity, 0, heading); off > headingTolerance {
					t.Fatalf("tick %d: the heading is off by %g", f.Store.Tick, off)
				}
			}
		}
		for _, s := range rapid.SliceOfN(stretches, 1, 6).Draw(t, "stretches") {
			position = position.Add(s.Leap)
			for range s.Ticks {
				s.Step = s.Step.Add(s.Accel)
				position = position.Add(s.Step)
				heading += s.Turn
				tick()
			}
		}
		for range 3 * tickRate / 2 {
			tick()
		}
		for _, b := range twins {
			for i, band := range bands {
				off := f.errorOf(b.entity, i, position)
				if off > band.Tolerance/10 || !f.Store.Legs[i][f.ID(b.entity)].Resting() {
					t.Fatalf("band %d ends as %+v, which is %g from the truth", i, f.shown(b.entity, i), off)
				}
			}
		}
	})
}

func TestSteadyMotionAndRestCostAlmostNoRecords(t *testing.T) {
	f := newFixture(t)
	f.spawn(at(5, 5))
	walker := f.spawn(at(0, 0))
	records := 0
	for tick := range 200 {
		ecs.Set(f.world, walker, at(0.21*float64(tick), 0))
		f.step()
		for _, r := range f.Store.Records {
			if r.ID != f.ID(walker) {
				t.Fatalf("tick %d: an entity at rest has a record", tick)
			}
			records++
		}
	}
	if records == 0 || records > 6*len(bands) {
		t.Errorf("a straight walk took %d records", records)
	}
}

func TestAnEntityThatFacesItsWayKeepsThatHeadingWhenItStops(t *testing.T) {
	f := newFixture(t)
	e := f.spawn(at(0, 0), motion.FaceVelocity{})
	for tick := range 20 {
		ecs.Set(f.world, e, at(0, 0.3*float64(tick)))
		f.step()
	}
	f.steps(20)
	if off := f.headingErrorOf(e, 0, math.Pi/2); off > headingTolerance {
		t.Errorf("it faces %g away from where it went", off)
	}
}

func TestAnEntityChangesCellOnlyBeyondTheSlack(t *testing.T) {
	f := newFixture(t)
	e := f.spawn(at(31, 1))
	for _, stop := range []struct {
		x    float64
		cell int64
	}{{31, 0}, {35, 0}, {30, 0}, {36.1, 1}, {29, 1}, {27.9, 0}, {-4.1, -1}} {
		ecs.Set(f.world, e, at(stop.x, 1))
		f.step()
		if got := f.page(e).Cell; got != (page.Cell{X: stop.cell}) {
			t.Errorf("at x=%g the cell is %v, want %d", stop.x, got, stop.cell)
		}
	}
}

func TestTheClassOfAPageFollowsTheEntity(t *testing.T) {
	f := newFixture(t)
	e := f.spawn()
	for i, c := range []struct {
		change func()
		want   page.Class
	}{
		{func() {}, page.Global},
		{func() { ecs.Set(f.world, e, at(1, 1)) }, lod.Normal},
		{func() { ecs.Set(f.world, e, lod.Major) }, lod.Major},
		{func() { ecs.Set(f.world, e, lod.Importance(100)) }, lod.Critical},
		{func() { ecs.Set(f.world, e, lod.AlwaysRelevant{}) }, page.Global},
	} {
		c.change()
		f.step()
		if got := f.page(e).Class; got != c.want {
			t.Errorf("change %d: the class is %d, want %d", i, got, c.want)
		}
	}
}

func TestATeleportIsSentWholeAndOnce(t *testing.T) {
	f := newFixture(t)
	e := f.spawn(at(0, 0))
	id := f.ID(e)
	f.steps(3)
	ecs.Set(f.world, e, at(3, 0))
	f.Teleport(e)
	f.step()
	if !f.sentWhole(id) || f.Store.Teleported(id) != f.Store.Tick {
		t.Errorf("sent whole: %v, teleported at tick %d", f.sentWhole(id), f.Store.Teleported(id))
	}
	for i, band := range bands {
		if off := f.errorOf(e, i, geom.V(3, 0)); off > band.Tolerance/10 {
			t.Errorf("band %d waits for its interval, and is off by %g", i, off)
		}
	}
	f.step()
	if f.sentWhole(id) {
		t.Error("the teleport is sent again")
	}
}

func TestPositionsThatNoLegCanHoldAreClampedAndReported(t *testing.T) {
	f := newFixture(t)
	e := f.spawn(at(7, 8))
	f.step()
	ecs.Set(f.world, e, at(math.NaN(), 8))
	if flaws := f.step(); flaws.Count != 1 || flaws.Entity != e || flaws.Err == nil {
		t.Errorf("NaN is reported as %+v", flaws)
	}
	if off := f.errorOf(e, 0, geom.V(7, 8)); !(off < bands[0].Tolerance) {
		t.Errorf("NaN moved the entity by %g", off)
	}
	ecs.Set(f.world, e, at(math.Inf(1), 8))
	f.step()
	if off := f.errorOf(e, 0, geom.V(wire.MaxPosition/2/format.Scale, 8)); !(off < bands[0].Tolerance) {
		t.Errorf("infinity is %g from the edge", off)
	}
	ecs.Set(f.world, e, at(1, 1))
	if flaws := f.step(); flaws.Count != 0 {
		t.Errorf("a sound position is reported as %+v", flaws)
	}
}

func TestWhatIsPublishedDoesNotDependOnTheWorkers(t *testing.T) {
	run := func(count int) (trace []uint64) {
		workers := ecs.NewWorkers(count)
		defer workers.Close()
		f := newFixtureIn(t, ecs.NewWorld(&ecs.Options{Workers: workers}))
		random := rand.New(rand.NewPCG(1, 1))
		entities := make([]ecs.Entity, 3000)
		for i := range entities {
			entities[i] = f.spawn(at(0, 0))
		}
		for tick := range int64(4) {
			for _, e := range entities {
				ecs.Set(f.world, e, at(random.Float64()*100, 0))
			}
			f.Publish(tick, nil)
			// Only the order of one entity's records reaches a client.
			records := slices.SortedStableFunc(slices.Values(f.Store.Records), func(a, b page.Record) int { return cmp.Compare(a.ID, b.ID) })
			for _, r := range records {
				trace = append(trace, uint64(r.ID), uint64(r.Key), uint64(r.Slot), r.Word)
			}
		}
		return trace
	}
	alone := run(1)
	if len(alone) == 0 || !slices.Equal(alone, run(3)) {
		t.Error("three workers publish other records than one")
	}
}
