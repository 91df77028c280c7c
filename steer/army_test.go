package steer_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/nav/mapfile"
	"github.com/dunlin-net/dunlin/steer"
)

var (
	tank = steer.Ship{MaxSpeed: 6, Accel: 6, TurnRate: 3, Radius: 1}
	man  = steer.Walker{MaxSpeed: 3, Accel: 15, Radius: 0.4}
)

// wall is across x = 98 to 102 of a field of 200 × 120, with gaps from one y to another.
func wall(gaps ...int) *nav.Grid {
	grid := fill(room(200, 120, 1), 98, 0, 102, 120, true)
	for i := 0; i < len(gaps); i += 2 {
		fill(grid, 98, gaps[i], 102, gaps[i+1], false)
	}
	return grid
}

// newField is a rough sea that fails the test if more than 1% of its units are nearer to another than 90% of their radii.
func newField(t *testing.T, grid *nav.Grid) *sea {
	s := newSea(t, grid)
	s.rough, s.solid = true, true
	return s
}

func (s *sea) radius(e ecs.Entity) float64 {
	if ship := ecs.Get[steer.Ship](s.world, e); ship != nil {
		return cmp.Or(ship.Radius, 0.5)
	}
	return cmp.Or(ecs.Get[steer.Walker](s.world, e).Radius, 0.5)
}

func (s *sea) overlapping() int {
	type disc struct {
		at     geom.Vec2
		radius float64
		deep   bool
	}
	discs, widest, count := make([]disc, 0, len(s.units)), 0.0, 0
	for _, e := range s.units {
		if s.world.Alive(e) {
			discs, widest = append(discs, disc{at: s.at(e), radius: s.radius(e)}), max(widest, s.radius(e))
		}
	}
	slices.SortFunc(discs, func(a, b disc) int { return cmp.Compare(a.at.X, b.at.X) })
	for i := range discs {
		a := &discs[i]
		for j := i + 1; j < len(discs) && discs[j].at.X < a.at.X+a.radius+widest; j++ {
			if b := &discs[j]; a.at.Dist(b.at) < 0.9*(a.radius+b.radius) {
				a.deep, b.deep = true, true
			}
		}
		if a.deep {
			count++
		}
	}
	return count
}

// army is a block whose units are a little out of line.
func (s *sea) army(seed int, middle geom.Vec2, n int, spacing float64, parts ...any) []ecs.Entity {
	random, places := rand.New(rand.NewPCG(uint64(seed), 5)), block(middle, n, spacing)
	for i := range places {
		places[i] = places[i].Add(xy(random.Float64()-0.5, random.Float64()-0.5).Scale(spacing / 5))
	}
	return s.spawnAll(places, append(parts, steer.Separate{})...)
}

func (s *sea) beyond(x float64, units []ecs.Entity) (n int) {
	for _, e := range units {
		if s.at(e).X > x {
			n++
		}
	}
	return n
}

// flow returns how many units pass the wall in a second, from the first tenth of them to the last.
func (s *sea) flow(units []ecs.Entity) float64 {
	s.t.Helper()
	var times [2]float64
	for i, tenths := range []int{1, 9} {
		for s.beyond(102, units) < len(units)*tenths/10 {
			if s.step(); s.time.Now > 400 {
				s.t.Fatalf("only %d pass", s.beyond(102, units))
			}
		}
		times[i] = s.time.Now
	}
	return 0.8 * float64(len(units)) / (times[1] - times[0])
}

func (s *sea) comeToRest(seconds float64) {
	s.t.Helper()
	for end := s.time.Now + seconds; !s.still(3); {
		if s.time.Now > end {
			s.t.Fatalf("they do not come to rest in %g s", seconds)
		}
	}
}

func TestQueueAtAGap(t *testing.T) {
	for _, c := range []struct {
		name          string
		parts         []any
		gap           int
		radius, speed float64
	}{
		{"tanks", []any{tank}, 8, 1, 6},
		{"sluggish tanks", []any{steer.Ship{MaxSpeed: 5, Accel: 2, TurnRate: 1.5, Radius: 1}}, 8, 1, 5},
		{"men", []any{man}, 2, 0.4, 3},
		{"wide men", []any{steer.Walker{MaxSpeed: 4}}, 2, 0.5, 4},
		{"a horde", []any{man, steer.Chase{Distance: 1}}, 3, 0.4, 3},
	} {
		// The last comes at a slant.
		for seed, n := range []int{100, 500, 230, 300}[:min(4, seeds(1))] {
			t.Run(fmt.Sprint(n, " ", c.name), func(t *testing.T) {
				s := newField(t, wall(60, 60+c.gap))
				units := s.army(seed, xy(50, []float64{60, 67, 74, 95}[seed]), n, 3*c.radius, c.parts...)
				ordered := len(c.parts) == 1
				if s.quarry(xy(152, 60), 0); ordered {
					must(s.Move(units, xy(162, 60), &steer.Order{Spacing: 3 * c.radius}))
				}
				lanes := math.Floor(float64(c.gap) / (2 * c.radius))
				share := s.flow(units) / (lanes * c.speed / (2 * c.radius))
				if t.Logf("the gap carries %.2f of what its lanes could", share); share < 0.5 {
					t.Fail()
				}
				if ordered {
					s.expect(steer.Arrived, n-len(s.outcomes), 90)
					s.comeToRest(15)
				} else if s.run(40); s.beyond(102, units) != n {
					t.Errorf("only %d pass", s.beyond(102, units))
				}
			})
		}
	}
}

func TestArmiesInOneGap(t *testing.T) {
	for seed, n := range []int{40, 300, 120}[:min(3, seeds(1))] {
		for _, other := range []audience.Team{1, 2} {
			t.Run(fmt.Sprint(n, " against team ", other), func(t *testing.T) {
				s := newField(t, wall(56, 65))
				west, east := s.army(seed, xy(50, 60), n, 3, tank, audience.Team(1)), s.army(seed+9, xy(150, 60), n, 3, tank, other)
				s.move(xy(160, 60), west...)
				s.move(xy(40, 60), east...)
				if other == 1 {
					s.expect(steer.Arrived, 2*n, 60+float64(n))
					t.Logf("they have passed in %.0f s", s.time.Now)
					s.comeToRest(15)
					return
				}
				s.run(50)
				waiting := 0
				for _, e := range s.units {
					if s.State(e) == steer.Waiting {
						waiting++
					}
				}
				through := s.beyond(115, west) + n - s.beyond(85, east)
				if t.Logf("%d get through, and %d wait", through, waiting); through > 8 || waiting < n {
					t.Fail()
				}
			})
		}
	}
}

func TestFriendsPassEachOtherAtTheEndOfAWall(t *testing.T) {
	const troops, size = 3, 100
	s := newField(t, fill(room(300, 260, 1), 148, 0, 152, 160, true))
	west, east := s.army(1, xy(100, 100), troops*size, 1.3, man), s.army(2, xy(200, 100), troops*size, 1.3, man)
	for troop := range slices.Chunk(west, size) {
		s.move(xy(220, 60), troop...)
	}
	for troop := range slices.Chunk(east, size/2) {
		s.move(xy(80, 60), troop...)
	}
	s.run(100)
	if passed := s.beyond(155, west) + len(east) - s.beyond(145, east); passed < 2*troops*size*9/10 {
		t.Errorf("only %d have passed", passed)
	}
}

// plug holds the gap from y = 56 to 65 with twelve tanks.
func (s *sea) plug() (guards []ecs.Entity, posts []geom.Vec2) {
	for i := range 12 {
		posts = append(posts, xy(99+2.1*float64(i/4), 57.2+2.2*float64(i%4)))
	}
	guards = s.spawnAll(posts, tank, steer.Separate{}, audience.Team(1))
	s.Hold(guards...)
	return guards, posts
}

func TestAHeldGap(t *testing.T) {
	for seed, c := range []struct {
		unit any
		team audience.Team
	}{{tank, 2}, {man, 2}, {tank, 1}, {steer.Ship{MaxSpeed: 30, Accel: 60, TurnRate: 9, Radius: 1, ReverseSpeed: 2}, 2}} {
		s := newField(t, wall(56, 65))
		guards, posts := s.plug()
		units := s.army(seed, xy(60, 60), 100, 3, c.unit, c.team, steer.Body{Mass: 1000})
		s.move(xy(150, 60), units...)
		told := map[ecs.Entity]bool{}
		for range 800 {
			s.step()
			for _, e := range s.Waits() {
				told[e] = true
			}
		}
		for i, e := range guards {
			if s.at(e) != posts[i] || s.State(e) != steer.Holding {
				t.Fatalf("a guard is %v at %v", s.State(e), s.at(e))
			}
		}
		if s.beyond(100, units) > 0 || len(s.outcomes) > 0 || len(told) < 100 || !s.still(3) {
			t.Errorf("case %d: %d pass, %d report, %d say that they wait, and still is %v", seed, s.beyond(100, units), len(s.outcomes), len(told), s.still(3))
		}
		s.world.Despawn(guards...)
		s.expect(steer.Arrived, 100, 90)
	}
}

func TestAnotherWayIsTaken(t *testing.T) {
	for seed, unit := range []any{tank, man} {
		s := newField(t, wall(56, 65, 100, 108))
		s.plug()
		s.move(xy(150, 60), s.army(seed, xy(60, 60), 100, 3, unit, audience.Team(2))...)
		s.expect(steer.Arrived, 100, 120)
		t.Logf("%.0f s", s.time.Now)
	}
}

func TestABoatGetsRoundAGiant(t *testing.T) {
	for _, grid := range []*nav.Grid{nil, room(200, 120, 1)} {
		for _, y := range []float64{60, 60.3, 64} {
			s := newField(t, grid)
			giant := s.spawn(xy(100, 60), steer.Ship{MaxSpeed: 2, Accel: 1, TurnRate: 0.2, Radius: 12}, steer.Separate{})
			boat := s.spawn(xy(50, y), frigate, steer.Separate{})
			s.move(xy(150, y), boat)
			if s.expect(steer.Arrived, 1, 30); s.at(giant) != xy(100, 60) || s.at(boat) != xy(150, y) {
				t.Errorf("they are at %v and %v", s.at(giant), s.at(boat))
			}
			s.move(xy(180, y), giant)
			if s.expect(steer.Arrived, 1, 50); s.before[giant].travelled > 81 {
				t.Errorf("the giant went %g m", s.before[giant].travelled)
			}
		}
	}
}

func TestWalkersInLinePass(t *testing.T) {
	s := newField(t, nil)
	a, b := s.spawn(xy(0, 0), man, steer.Separate{}, steer.Walk{Velocity: xy(3, 0)}), s.spawn(xy(20, 0), man, steer.Separate{}, steer.Walk{Velocity: xy(-3, 0)})
	if s.run(7); s.at(a).X < 20 || s.at(b).X > 0 || math.Abs(s.at(a).Y) > 1 {
		t.Errorf("they are at %v and %v", s.at(a), s.at(b))
	}
}

func TestIdleFriendsStepAsideAndGoBack(t *testing.T) {
	for seed, c := range []struct {
		standing, marching any
		spacing            float64
	}{{tank, tank, 4}, {man, tank, 1.6}, {tank, man, 2.5}, {man, man, 1.2}} {
		s := newField(t, room(200, 120, 1))
		standing := s.spawnAll(block(xy(100, 60), 144, c.spacing), c.standing, steer.Separate{})
		s.move(xy(160, 60), s.army(seed, xy(40, 60), 36, 3, c.marching)...)
		s.expect(steer.Arrived, 36, 90)
		s.comeToRest(15)
		displaced := 0
		for i, home := range block(xy(100, 60), 144, c.spacing) {
			if s.at(standing[i]).Dist(home) > 0.05 || seed == 2 && s.before[standing[i]].travelled > 0 {
				displaced++
			}
		}
		if displaced > 0 {
			t.Errorf("case %d: %d stay displaced", seed, displaced)
		}
	}
}

func TestLayersDoNotMeet(t *testing.T) {
	s := newSea(t, wall(110, 118))
	s.grid = nil
	below := s.spawn(xy(80, 60), tank, steer.Separate{})
	plane := s.spawn(xy(50, 60), frigate, steer.Separate{}, steer.Body{Layer: steer.Air, Mass: 99})
	s.move(xy(150, 60), plane)
	for len(s.outcomes) == 0 && s.time.Now < 25 {
		ecs.Get[motion.Position](s.world, plane).Z = s.time.Now
		s.step()
	}
	if s.at(plane) != xy(150, 60) || s.before[plane].travelled > 100.001 || s.before[below].travelled > 0 || s.height(plane) < 20 {
		t.Errorf("the plane is at %v, and the tank at %v", s.at(plane), s.at(below))
	}
}

func TestOneSteeringForAWorld(t *testing.T) {
	s := newSea(t, nil)
	if _, err := steer.New(s.world, ecs.NewSchedule(s.world, ecs.Server), nil); err == nil {
		t.Error("a second is accepted")
	}
}

func TestPlanningIsFairBetweenOwners(t *testing.T) {
	s := newSea(t, fill(fill(rubble(rand.New(rand.NewPCG(1, 1)), 200, 4, 5, 0.1), 0, 0, 200, 30, false), 0, 170, 200, 200, false))
	var armies [][]ecs.Entity
	for owner := range 7 {
		armies = append(armies, s.spawnAll(block(xy(60+100*float64(owner), 60), 1000, 2), frigate, audience.Owner(owner+1)))
	}
	few := s.spawnAll(block(xy(760, 60), 10, 2), frigate, audience.Owner(8))
	s.step()
	for _, army := range armies {
		s.move(xy(400, 740), army...)
	}
	s.move(xy(700, 740), few...)
	s.run(0.15)
	for _, e := range few {
		if s.before[e].travelled+s.before[e].turned == 0 {
			t.Fatal("the few have yet to start")
		}
	}
}

// scramble gives random orders to groups of mixed sizes, all friends, whose ways cross.
func scramble(t *testing.T, grid *nav.Grid, seed, groups, rounds int) {
	s, random := newField(t, grid), rand.New(rand.NewPCG(uint64(seed), 11))
	s.time.Delta = 0.1
	mesh := must(s.level.Mesh(1.5))
	home, _ := mesh.Random(random)
	near := func() geom.Vec2 {
		for {
			if p, _ := mesh.RandomReachable(home.Pos, random); p.Pos.Dist(home.Pos) < 120 {
				return p.Pos
			}
		}
	}
	kinds := []any{tank, man, frigate, steer.Walker{MaxSpeed: 4, Radius: 1}, steer.Ship{MaxSpeed: 4, Accel: 3, TurnRate: 1, Radius: 1.5}}
	var all [][]ecs.Entity
	for range groups {
		var group []ecs.Entity
		for _, at := range block(near(), 1+random.IntN(20), 3.2) {
			if mesh.Reachable(home.Pos, at) && !slices.ContainsFunc(s.units, func(e ecs.Entity) bool { return s.at(e).Dist(at) < 3 }) {
				group = append(group, s.spawn(at, kinds[random.IntN(len(kinds))], steer.Separate{}))
			}
		}
		all = append(all, group)
	}
	waited, off := 0, 0
	for range rounds {
		goals := map[ecs.Entity]geom.Vec2{}
		for _, group := range all {
			to := near()
			must(s.Move(group, to, &steer.Order{Shape: steer.Shape(random.IntN(4)), Together: random.IntN(3) == 0}))
			for _, e := range group {
				goals[e] = to
			}
		}
		busy := func(e ecs.Entity) bool { return s.State(e) == steer.Moving }
		for end := s.time.Now + 900; slices.ContainsFunc(s.units, busy); s.run(1) {
			if s.time.Now > end {
				t.Fatalf("one is stuck at %v", s.at(s.units[slices.IndexFunc(s.units, busy)]))
			}
		}
		s.comeToRest(60)
		for _, e := range s.units {
			if s.State(e) == steer.Waiting {
				waited++
			} else if s.at(e).Dist(goals[e]) > 100 {
				off++
			}
		}
	}
	if t.Logf("%d orders to %d units in %.0f s", groups*rounds, len(s.units), s.time.Now); waited > 0 || off > 0 {
		t.Errorf("%d times a unit waits for good, and %d times it arrives far off", waited, off)
	}
}

func TestRandomOrders(t *testing.T) {
	// Some have had a unit locked in by the heavy, or left with one waypoint, or swerving in circles.
	for _, seed := range []int{0, 2, 7, 43, 96, 109}[:min(6, 2*seeds(1))] {
		scramble(t, rubble(rand.New(rand.NewPCG(uint64(seed), 1)), 30, 6, 3, 0.15), seed, 10, 2)
	}
}

func TestRandomOrdersOnRealMaps(t *testing.T) {
	folder := os.Getenv("DUNLIN_DATA")
	if folder == "" {
		t.Skip("DUNLIN_DATA is not set")
	}
	for seed, name := range []string{"BigGameHunters", "losttemple", "brc202d", "Berlin_0_256", "AcrosstheCape"} {
		t.Run(name, func(t *testing.T) {
			scramble(t, must(mapfile.Load(filepath.Join(folder, "maps", name+".map"), &mapfile.Options{CellSize: 2})).Grid, seed, 20, 10)
		})
	}
}
