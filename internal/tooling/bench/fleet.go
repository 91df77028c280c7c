package bench

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/nav/mapfile"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
)

var fleet = scenario{entities: 10_000, clients: 1, seconds: 120, ships: true, mapped: true, start: startFleet}

// FleetShip is the ship of the fleet scenario.
var FleetShip = steer.Ship{MaxSpeed: 5, Accel: 2, TurnRate: math.Pi / 2, Radius: 0.5}

// FleetLevel returns the level in a file at 4 m a cell, or without a file an empty square of 2,048 m.
func FleetLevel(path string) (*nav.Level, error) { return fleetLevel(path, "") }

func fleetLevel(path, encoding string) (*nav.Level, error) {
	if path == "" {
		return &nav.Level{Outline: rectangle(geom.Vec2{}, geom.Vec2{X: 2048, Y: 2048})}, nil
	}
	return mapfile.Load(path, &mapfile.Options{CellSize: 4, Encoding: encoding})
}

func rectangle(low, high geom.Vec2) nav.Polygon {
	return nav.Polygon{low, {X: high.X, Y: low.Y}, high, {X: low.X, Y: high.Y}}
}

// Fleet is groups of ships, each ordered across a level and again when all of it has arrived.
// It is not safe to share.
type Fleet struct {
	Steering *steer.Steering
	Groups   []FleetGroup

	schedule *ecs.Schedule
	mainland Mainland
	groupOf  []int // by the index of a ship
}

// FleetGroup is ships with one order. It is a plain value.
type FleetGroup struct {
	Ships []ecs.Entity
	Goal  geom.Vec2
	// underWay is how many have yet to arrive.
	underWay int
}

// NewFleet spawns n ships from a template that has FleetShip, in groups of 100 to 1,000.
func NewFleet(w *ecs.World, ship *ecs.Template, level *nav.Level, n int, seed uint64) (*Fleet, error) {
	f := &Fleet{schedule: ecs.NewSchedule(w, ecs.Server)}
	ground, err := nav.NewMap(level)
	if err != nil {
		return nil, err
	}
	if f.mainland, err = NewMainland(ground, FleetShip.Radius, seed); err != nil {
		return nil, err
	}
	if f.Steering, err = steer.New(w, f.schedule, &steer.Options{Map: ground}); err != nil {
		return nil, err
	}
	taken, random := map[[2]int]bool{}, f.mainland.random
	for n > 0 {
		size := 100 + random.IntN(901)
		if size > n-100 {
			if size = n; n > 1000 {
				size = n / 2
			}
		}
		group := FleetGroup{Goal: f.mainland.Point()}
		for _, at := range f.berths(group.Goal, size, taken) {
			e := w.Spawn(ship, motion.Position{Vec3: at.XYZ()}, motion.Heading{Angle: math.Pi * (2*random.Float64() - 1)})
			for len(f.groupOf) <= int(e.Index()) {
				f.groupOf = append(f.groupOf, 0)
			}
			group.Ships, f.groupOf[e.Index()] = append(group.Ships, e), len(f.Groups)
		}
		f.Groups, n = append(f.Groups, group), n-size
	}
	return f, nil
}

// berths returns n places near a point, 2 m apart on a lattice that all groups share. What
// does not fit there is scattered.
func (f *Fleet) berths(near geom.Vec2, n int, taken map[[2]int]bool) (places []geom.Vec2) {
	const spacing = 2
	at := func(c [2]int) geom.Vec2 {
		return geom.Vec2{X: float64(c[0]) + 0.5, Y: float64(c[1]) + 0.5}.Scale(spacing)
	}
	first := [2]int{int(math.Floor(near.X / spacing)), int(math.Floor(near.Y / spacing))}
	seen := map[[2]int]bool{first: true}
	for queue := [][2]int{first}; len(queue) > 0 && len(places) < n; queue = queue[1:] {
		c := queue[0]
		if !taken[c] && f.mainland.Mesh.Reachable(near, at(c)) {
			places, taken[c] = append(places, at(c)), true
		}
		for around := range 9 {
			if next := [2]int{c[0] + around%3 - 1, c[1] + around/3 - 1}; !seen[next] && f.mainland.Mesh.Walkable([]geom.Vec2{at(c), at(next)}) {
				queue, seen[next] = append(queue, next), true
			}
		}
	}
	for len(places) < n {
		places = append(places, f.mainland.Point())
	}
	return places
}

// Step orders the groups that have arrived, and moves all.
func (f *Fleet) Step(t ecs.Time) {
	for i := range f.Groups {
		if g := &f.Groups[i]; g.underWay == 0 {
			from := g.Goal
			for range 8 {
				if to := f.mainland.Point(); to.Sub(from).Len() > g.Goal.Sub(from).Len() {
					g.Goal = to
				}
			}
			if _, err := f.Steering.Move(g.Ships, g.Goal, nil); err == nil {
				g.underWay = len(g.Ships)
			}
		}
	}
	f.schedule.Run(t)
	for _, o := range f.Steering.Outcomes() {
		f.Groups[f.groupOf[o.Ship.Index()]].underWay--
	}
}

// Mainland draws points from the largest connected part of a mesh. It is not safe to share.
type Mainland struct {
	Mesh   *nav.Mesh
	home   geom.Vec2
	random *rand.Rand
}

// NewMainland finds that part for a radius.
func NewMainland(ground *nav.Map, radius float64, seed uint64) (Mainland, error) {
	mesh, err := ground.Mesh(radius)
	if err != nil {
		return Mainland{}, err
	}
	m := Mainland{Mesh: mesh, random: rand.New(rand.NewPCG(seed, 1))}
	var samples [64]nav.Point
	for i := range samples {
		var ok bool
		if samples[i], ok = mesh.Random(m.random); !ok {
			return m, fmt.Errorf("the level has no room for a unit of radius %g", radius)
		}
	}
	most := 0
	for _, from := range samples {
		reached := 0
		for _, to := range samples {
			if mesh.Reachable(from.Pos, to.Pos) {
				reached++
			}
		}
		if reached > most {
			m.home, most = from.Pos, reached
		}
	}
	return m, nil
}

// Point returns a random point.
func (m Mainland) Point() geom.Vec2 {
	p, _ := m.Mesh.RandomReachable(m.home, m.random)
	return p.Pos
}

func (f *Fleet) ships() (all []ecs.Entity) {
	for _, g := range f.Groups {
		all = append(all, g.Ships...)
	}
	return all
}

func startFleet(s *server.Server, c Config) (*game, error) {
	level, err := fleetLevel(c.Map, string(c.Reading.Encoding))
	if err != nil {
		return nil, err
	}
	const admiral = audience.Owner(1)
	s.OnJoin(func(p *server.Player) error { p.Join(admiral); return nil })
	parts := []any{FleetShip, admiral}
	if c.Avoid {
		parts = append(parts, steer.Separate{})
	}
	world, define := s.World(), s.Define
	if c.NoRoutes { // the ships sail where the server cannot see their routes
		world = ecs.NewWorld(&ecs.Options{Workers: world.Workers()})
		define = world.Define
	}
	ship, err := define("ship", parts...)
	if err != nil {
		return nil, err
	}
	f, err := NewFleet(world, ship, level, c.Entities, c.Seed)
	if err != nil {
		return nil, err
	}
	var after func()
	if c.NoRoutes {
		after, err = copyPoses(world, s, admiral)
	} else {
		after, err = stunWhenFrozen(s, f.Steering, f.schedule, f.ships)
	}
	return &game{
		step:    func(ecs.Time) { f.Step(s.Time()); after() }, // routes are in the server's time, which goes on while the game is frozen
		view:    func(int) server.View { return server.View{Radius: math.Inf(1)} },
		systems: f.schedule,
	}, err
}

// copyPoses gives each ship of a world a double on a server, and returns the function that moves those.
func copyPoses(from *ecs.World, s *server.Server, owner audience.Owner) (func(), error) {
	double, err := s.Define("ship", motion.Position{}, motion.Heading{}, owner)
	if err != nil {
		return nil, err
	}
	ships, doubles := ecs.NewQuery2[motion.Position, motion.Heading](from), []ecs.Entity(nil)
	positions, headings := ecs.NewAccess[motion.Position](s.World()), ecs.NewAccess[motion.Heading](s.World())
	ships.Each(func(_ ecs.Entity, at *motion.Position, h *motion.Heading) {
		doubles = append(doubles, s.Spawn(double, at.Vec3, *h))
	})
	return func() {
		rest := doubles
		ships.Each(func(_ ecs.Entity, at *motion.Position, h *motion.Heading) {
			*positions.Get(rest[0]), *headings.Get(rest[0]), rest = *at, *h, rest[1:]
		})
	}, nil
}
