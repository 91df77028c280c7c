package represent_test

import (
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/represent"
)

// forest returns 2,000 stationary entities at rest in the Low band, and one that shares their batch and may move.
func forest(t *testing.T) (s *stage, trees []ecs.Entity, walker ecs.Entity) {
	s = newStage(t, represent.Options{})
	style := s.meshes()
	walker = s.spawn(style, 30)[0]
	style.Stationary, style.Hold = true, 0
	xs := make([]float64, 2000)
	for i := range xs {
		xs[i] = 30
	}
	trees = s.spawn(style, xs...)
	s.run(3)
	return s, trees, walker
}

func TestStationaryEntitiesAreLeftAloneAtRest(t *testing.T) {
	s, trees, walker := forest(t)
	b := s.Batches()[2]
	// Any system that went over the trees would overwrite one of these.
	mark := represent.Detail{Distance: 1, Significance: 9}
	*s.detail(trees[0]), b.Current[3] = mark, 9
	for i := range 50 {
		check(s.SetViewers(represent.Viewer{}))
		check(s.SetOrigin(s.Origin()))
		s.moveTo(walker, 15+15*float64(i%2))
		if *s.detail(trees[0]) != mark || b.Current[3] != 9 || b.Unchanged != len(trees) || len(b.Entities) != len(trees)+i%2 {
			t.Fatalf("frame %d: a tree has %+v, and %d of %d instances are unchanged", i, s.detail(trees[0]), b.Unchanged, len(b.Entities))
		}
	}
	check(s.SwapMesh(trees[1], low, s.mesh("stump")))
	s.run(1)
	s.expect(trees[:2], "low", "stump")
	check(s.SetViewers(represent.Viewer{Position: geom.V(15, 0)}))
	s.run(1)
	s.expect(trees[:1], "medium")
}

func TestStationaryEntitiesFinishTheirHold(t *testing.T) {
	s, trees, _ := forest(t)
	check(s.SetViewers())
	s.run(64)
	s.expect(trees[:1], "low")
	s.run(1)
	s.expect(trees[:1], "")
}

func TestAStationaryEntityThatChangesIsNoticed(t *testing.T) {
	for name, change := range map[string]func(*stage, ecs.Entity){
		"position": func(s *stage, e ecs.Entity) { s.drawn(e).Position.X = 5 },
		"heading":  func(s *stage, e ecs.Entity) { s.drawn(e).Heading = 1 },
		"scale":    func(s *stage, e ecs.Entity) { ecs.Set(s.world, e, motion.DrawnScale{Factor: geom.V(2, 2)}) },
		"rotation": func(s *stage, e ecs.Entity) { ecs.Set(s.world, e, motion.DrawnRotation{Quat: geom.Yaw(1)}) },
	} {
		for _, wake := range []bool{true, false} {
			s, trees, _ := forest(t)
			e, frames := trees[1500], 2000/256+2
			change(s, e)
			if wake {
				s.Wake()
				frames = 2
			}
			s.run(frames)
			current, previous, _ := s.instance(e)
			if current[0] == 1 && current[12] == 30 || [16]float32(current) != [16]float32(previous) {
				t.Errorf("%s, with Wake %v: the matrix is %v after %v", name, wake, current, previous)
			}
			if s.run(1); s.Batches()[2].Unchanged == 0 {
				t.Errorf("%s, with Wake %v: the scene does not come to rest", name, wake)
			}
		}
	}
}

func TestStationarySkinnedInstancesGoOnPlaying(t *testing.T) {
	s := newStage(t, represent.Options{})
	skinned := must(s.Describe(represent.Description{Meshes: []represent.Mesh{{}}, Skinned: true}))
	e := s.spawn(represent.Style{Low: represent.Band{To: 9, Mesh: skinned}, Stationary: true}, 1)[0]
	s.run(64)
	if _, _, data := s.instance(e); data[1] != 1 {
		t.Errorf("after a second the phase is %v", data[1])
	}
}

func TestPreviousCatchesUpWithoutTheCollector(t *testing.T) {
	s, trees, _ := forest(t)
	check(s.schedule.Remove(represent.CollectSystem))
	s.Wake()
	s.moveTo(trees[0], 31)
	for _, want := range []float32{30, 31} {
		if current, previous, _ := s.instance(trees[0]); current[12] != 31 || previous[12] != want {
			t.Errorf("it is at %v after %v, want 31 after %v", current[12], previous[12], want)
		}
		s.run(1)
	}
}
