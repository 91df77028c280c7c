package steer_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/nav/mapfile"
	"github.com/dunlin-net/dunlin/steer"
)

// bound is the longest that docs/reference/ships.md allows for a path with some bends.
func bound(ship steer.Ship, length float64, bends int) float64 {
	braking := ship.MaxSpeed * ship.MaxSpeed / (2 * ship.Accel)
	return (length+2*braking)/ship.MaxSpeed + float64(bends+2)*(math.Pi/ship.TurnRate+2*ship.MaxSpeed/ship.Accel)
}

// TestSweep gives the order at rest, while accelerating, at full speed and in a turn.
func TestSweep(t *testing.T) {
	grid := rubble(rand.New(rand.NewPCG(1, 1)), 60, 4, 5, 0.12)
	fill(grid, 27, 27, 33, 33, false)
	for _, level := range []*nav.Grid{nil, grid} {
		s := newSea(t, level)
		s.time.Delta = 0.25
		type trial struct {
			ship     steer.Ship
			goal     geom.Vec2
			at, ends float64
		}
		trials, middle := map[ecs.Entity]*trial{}, xy(120, 120)
		for _, speed := range []float64{2, 8, 20} {
			for _, degrees := range []float64{15, 90, 720} {
				ship := steer.Ship{MaxSpeed: speed, Accel: 4, TurnRate: degrees * math.Pi / 180}
				for _, at := range []float64{0, 0.5, 3, 6} {
					for _, distance := range []float64{0, 0.3, 5, 25, 110} {
						for bearing := 0.0; bearing < 6; bearing += math.Pi / 3 {
							e := s.spawn(middle, ship)
							trials[e] = &trial{ship: ship, at: at, goal: geom.Direction(bearing).Scale(distance)}
							s.move(xy(10, 200), e)
						}
					}
				}
			}
		}
		for done := 0; done < len(trials); {
			for _, e := range s.units {
				if c := trials[e]; c.at == s.time.Now {
					c.goal = c.goal.Add(s.at(e))
					length, bends := c.goal.Sub(s.at(e)).Len(), 0
					if level != nil {
						path := must(s.level.Mesh(0.5)).Path(s.at(e), c.goal)
						c.goal, length, bends = path.Points[len(path.Points)-1], path.Length, len(path.Points)-2
					}
					c.ends = s.time.Now + bound(c.ship, length, bends)
					s.move(c.goal, e)
				}
			}
			s.step()
			for _, o := range s.Outcomes() {
				c := trials[o.Ship]
				if done++; o.Result != steer.Arrived || s.at(o.Ship).Sub(c.goal).Len() > 1e-6 || s.time.Now > c.ends {
					t.Fatalf("%+v: %v at %v after %g s", *c, o.Result, s.at(o.Ship), s.time.Now)
				}
			}
			if s.time.Now > 1000 {
				t.Fatalf("only %d of %d arrive", done, len(trials))
			}
		}
	}
}

// TestAnyLevel sends ships and groups through mazes and rubble, down to gaps that they only just fit.
func TestAnyLevel(t *testing.T) {
	for seed := range seeds(40) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 2))
			cell := []float64{1.02, 1.3, 2, 4}[random.IntN(4)]
			grid := maze(random, 6, cell)
			if seed%2 == 1 {
				grid = rubble(random, 40, cell, 1+random.IntN(6), 0.25)
			}
			s := newSeaWith(t, grid, []int{0, 300}[random.IntN(2)], nil)
			s.time.Delta = 0.1
			ship := steer.Ship{MaxSpeed: 2 + 15*random.Float64(), Accel: 2 + 8*random.Float64(), TurnRate: 0.5 + 5*random.Float64()}
			parts := []any{ship}
			if s.rough = seed%4 >= 2; s.rough {
				parts = append(parts, steer.Separate{})
			}
			mesh := must(s.level.Mesh(0.5))
			home, _ := mesh.Random(random)
			anywhere := func() geom.Vec2 { p, _ := mesh.RandomReachable(home.Pos, random); return p.Pos }
			places := make([]geom.Vec2, 1+random.IntN(40))
			for i := range places {
				places[i] = anywhere()
			}
			units := s.spawnAll(places, parts...)
			for lap := range 3 {
				if lap == 1 { // the order comes under way
					s.move(anywhere(), units...)
					s.run(1 + 4*random.Float64())
				}
				goal, longest := anywhere(), 0.0
				for _, e := range units {
					path := mesh.Path(s.at(e), goal)
					longest = max(longest, bound(ship, path.Length+2*float64(len(units)), len(path.Points)+len(units)/2))
				}
				s.move(goal, units...)
				s.expect(steer.Arrived, len(units), longest)
			}
		})
	}
}

func TestRealMaps(t *testing.T) {
	folder := os.Getenv("DUNLIN_DATA")
	if folder == "" {
		t.Skip("DUNLIN_DATA is not set")
	}
	names := []string{"arena", "brc202d"}
	if !testing.Short() {
		names = append(names, "BigGameHunters", "losttemple", "Berlin_0_256", "maze512-8-0", "random512-10-0", "AcrosstheCape")
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seeds(0)), 3))
			s := newSea(t, must(mapfile.Load(filepath.Join(folder, "maps", name+".map"), &mapfile.Options{CellSize: 1.5})).Grid)
			s.rough, s.time.Delta = true, 0.1
			mesh, longest := must(s.level.Mesh(0.5)), 0.0
			for range 3 {
				home, _ := mesh.Random(random)
				goal, _ := mesh.RandomReachable(home.Pos, random)
				places := block(home.Pos, 36, 2)
				for i, at := range places {
					places[i] = mesh.Move(home, at).Pos
				}
				s.move(goal.Pos, s.spawnAll(places, frigate, steer.Separate{})...)
				longest = max(longest, mesh.Path(home.Pos, goal.Pos).Length/frigate.MaxSpeed)
			}
			s.expect(steer.Arrived, len(s.units), 5*longest+30)
			t.Logf("%.0f s, where the longest path takes %.0f s at full speed", s.time.Now, longest)
		})
	}
}
