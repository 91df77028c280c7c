package save_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
)

// voyage is a server with ships, which can be saved and restored into a new one at any tick.
type voyage struct {
	*server.Server
	t        *testing.T
	options  steer.Options
	parts    []any
	steering *steer.Steering
	outcomes []steer.Outcome
}

func newVoyage(t *testing.T, options steer.Options, parts ...any) *voyage {
	v := &voyage{t: t, options: options, parts: parts}
	v.setUp()
	return v
}

func (v *voyage) setUp() {
	v.Server, _ = newServer(nil, v.parts...)
	v.steering = must(steer.New(v.World(), v.Systems(), &v.options))
}

func (v *voyage) restart() {
	v.t.Helper()
	old := v.Server
	v.setUp()
	if notes := carry(v.t, old, v.Server, nil); notes != "" {
		v.t.Fatal(notes)
	}
}

func (v *voyage) launch(n int, x, y float64) (ships []ecs.Entity) {
	for i := range n {
		ships = append(ships, v.Spawn(v.World().Template("thing"), geom.V(x+float64(i%8*2), y+float64(i/8*2))))
	}
	return ships
}

func (v *voyage) run(ticks int) {
	for range ticks {
		step(v.t, v.Server, 1)
		v.outcomes = append(v.outcomes, v.steering.Outcomes()...)
	}
}

// Whenever the save falls, each ship has the same outcomes in the same places as without it. It
// never jumps, stops dead or leaves the sea, and takes little longer.
func TestShipsCarryOnFromAnyTick(t *testing.T) {
	sea := walledSea()
	mesh := must(sea.Mesh(0.5))
	at := func(x, y float64) geom.Vec2 { return geom.Vec2{X: x, Y: y} }
	zigzag := []geom.Vec2{at(40, 20), at(40, 50), at(15, 50), at(15, 80), at(60, 85)}
	for name, c := range map[string]struct {
		ships, budget, delay int
		order                func(s *steer.Steering, ships []ecs.Entity)
		via                  []geom.Vec2
		open                 bool
	}{
		"a queue": {ships: 1, order: func(s *steer.Steering, ships []ecs.Entity) {
			must(s.Move(ships, at(150, 20), nil))
			must(s.Move(ships, at(120, 50), &steer.Order{Queue: true, Face: at(0, 1)}))
		}},
		"a slow search": {ships: 1, budget: 2, delay: 10, order: func(s *steer.Steering, ships []ecs.Entity) { must(s.Move(ships, at(150, 20), nil)) }},
		"a group":       {ships: 24, order: func(s *steer.Steering, ships []ecs.Entity) { must(s.Move(ships, at(150, 20), nil)) }},
		"no way":        {ships: 1, order: func(s *steer.Steering, ships []ecs.Entity) { must(s.Move(ships, at(97, 30), nil)) }},
		"via": {ships: 1, via: zigzag, order: func(s *steer.Steering, ships []ecs.Entity) {
			must(s.Move(ships, at(80, 10), &steer.Order{Via: zigzag}))
		}},
		"a group by via": {ships: 12, delay: 50, via: zigzag, order: func(s *steer.Steering, ships []ecs.Entity) {
			must(s.Move(ships, at(80, 10), &steer.Order{Via: zigzag}))
		}},
		"via in open space": {ships: 1, via: zigzag, open: true, order: func(s *steer.Steering, ships []ecs.Entity) {
			must(s.Move(ships, at(80, 10), &steer.Order{Via: zigzag}))
		}},
		"a patrol": {ships: 1, order: func(s *steer.Steering, ships []ecs.Entity) {
			must(s.Patrol(ships, []geom.Vec2{at(40, 10), at(40, 40), at(10, 40)}, nil))
		}},
		"a stun": {ships: 1, order: func(s *steer.Steering, ships []ecs.Entity) {
			must(s.Move(ships, at(60, 20), nil))
			s.Stun(8, ships...)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			type stop struct {
				steer.Outcome
				at   geom.Vec2
				tick int
			}
			sail := func(restartAt int) (stops []stop) {
				v := newVoyage(t, steer.Options{Map: map[bool]*nav.Map{false: sea}[c.open], Budget: c.budget}, frigate)
				ships := v.launch(c.ships, 10, 10)
				c.order(v.steering, ships)
				last, steps, passed := make([]geom.Vec2, c.ships), make([]float64, c.ships), make([]int, c.ships)
				for tick := range 1100 {
					if tick == restartAt {
						v.restart()
						v.restart() // what has not been taken up yet is saved again
					}
					v.run(1)
					for _, o := range v.steering.Outcomes() {
						stops = append(stops, stop{o, place(v.Server, o.Ship), tick})
					}
					for i, e := range ships {
						now := place(v.Server, e)
						moved := now.Sub(last[i]).Len()
						if _, on := mesh.Locate(now); !on || tick > 1 && (moved > steps[i]+0.02 || moved < steps[i]-0.02) {
							t.Fatalf("restarted at %d: at tick %d, ship %d went %g after %g, to %v", restartAt, tick, i, moved, steps[i], now)
						}
						if last[i], steps[i] = now, moved; passed[i] < len(c.via) && now.Sub(c.via[passed[i]]).Len() < 9 {
							passed[i]++
						}
					}
				}
				if slices.Min(passed) < len(c.via) {
					t.Fatalf("restarted at %d: the ships passed %v points", restartAt, passed)
				}
				slices.SortStableFunc(stops, func(a, b stop) int { return int(a.Ship.Index()) - int(b.Ship.Index()) })
				return stops[:min(len(stops), max(5, c.ships))]
			}
			want := sail(-1)
			if len(want) < c.ships {
				t.Fatalf("without a restart, the stops are %v", want)
			}
			end := slices.MaxFunc(want, func(a, b stop) int { return a.tick - b.tick }).tick
			ticks := []int{0, 1, 2, 5, end - 20, end - 5, end, end + 1}
			for tick := 17; tick < end; tick += 94 {
				ticks = append(ticks, tick)
			}
			for _, tick := range ticks {
				got := sail(tick)
				if !slices.EqualFunc(got, want, func(a, b stop) bool {
					return a.Outcome == b.Outcome && near(a.at, b.at) && a.tick <= b.tick+1+c.delay
				}) {
					t.Fatalf("restarted at %d, the stops are\n%v, want\n%v", tick, got, want)
				}
			}
		})
	}
}

// The route that a ship is restored on leads to its next point, which has to outlast that route.
func TestAStunAfterARestoreSkipsNoPoint(t *testing.T) {
	v, corner := newVoyage(t, steer.Options{}, frigate), geom.Vec2{X: 60}
	ships := v.launch(1, 0, 0)
	must(v.steering.Move(ships, geom.Vec2{X: 60, Y: 60}, &steer.Order{Via: []geom.Vec2{corner}}))
	v.run(40)
	nearest := math.Inf(1)
	for i := range 600 {
		if i < 6 {
			v.restart()
			v.steering.Stun(float64(i%2), ships...)
		}
		v.run(1)
		nearest = min(nearest, place(v.Server, ships[0]).Sub(corner).Len())
	}
	if nearest > 3 || len(v.outcomes) != 1 {
		t.Errorf("the ship came within %g of the point, with the outcomes %v", nearest, v.outcomes)
	}
}

func TestCrowdsArriveThroughManyRestarts(t *testing.T) {
	for _, n := range []int{60, 1200} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			v, r := newVoyage(t, steer.Options{Map: walledSea(), Budget: 5000}, frigate, steer.Separate{}), rand.New(rand.NewPCG(1, 2))
			var ships []ecs.Entity
			for range n {
				ships = append(ships, v.launch(1, 5+80*r.Float64(), 5+90*r.Float64())...)
			}
			goal := geom.Vec2{X: 152, Y: 50}
			id := must(v.steering.Move(ships, goal, nil))
			for i := range 12 {
				v.run(1 + r.IntN(1+i*i))
				v.restart()
			}
			for i := 0; i < 300 && len(v.outcomes) < n; i++ {
				v.run(20)
			}
			if len(v.outcomes) != n {
				t.Fatalf("%d outcomes", len(v.outcomes))
			}
			for _, o := range v.outcomes {
				if o.Order != id || o.Result != steer.Arrived || place(v.Server, o.Ship).X < 105 {
					t.Fatalf("%+v at %v", o, place(v.Server, o.Ship))
				}
			}
			if next := must(v.steering.Move(ships, goal, nil)); next != id+1 {
				t.Errorf("the order after %d is %d", id, next)
			}
		})
	}
}

func TestShipsMeetWhatHasChanged(t *testing.T) {
	goal := geom.Vec2{X: 150, Y: 20}
	for name, change := range map[string]func(v *voyage, ship ecs.Entity){
		"a new wall across the route": func(v *voyage, _ ecs.Entity) { v.options.Map = walledSea() },
		"a teleport before the save":  func(v *voyage, ship ecs.Entity) { v.Teleport(ship, geom.V(20, 80)) },
		"a route of endless circles": func(v *voyage, ship ecs.Entity) {
			ecs.Set(v.World(), ship, motion.NewRoute(motion.Leg{Position: geom.V(50, 20), Speed: 1, TurnRate: 1e6}, motion.Leg{Start: 1e9}))
		},
		"a teleport after the restore": func(v *voyage, ship ecs.Entity) {
			v.restart()
			v.Teleport(ship, geom.V(20, 80))
			if v.run(1); place(v.Server, ship).Sub(geom.Vec2{X: 20, Y: 80}).Len() > 1 {
				v.t.Errorf("the teleport was undone")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVoyage(t, steer.Options{Map: must(nav.NewMap(&nav.Level{Outline: nav.Polygon{{}, {X: 200}, {X: 200, Y: 100}, {Y: 100}}}))}, frigate)
			ships := v.launch(1, 50, 20)
			must(v.steering.Move(ships, goal, nil))
			v.run(100)
			change(v, ships[0])
			v.restart()
			for range 800 {
				v.run(1)
				if _, on := must(v.options.Map.Mesh(0.5)).Locate(place(v.Server, ships[0])); !on {
					t.Fatalf("the ship is at %v", place(v.Server, ships[0]))
				}
			}
			if !near(place(v.Server, ships[0]), goal) {
				t.Errorf("the ship is at %v", place(v.Server, ships[0]))
			}
		})
	}
}

func TestStoppedShipsStopAndLostOrdersAreNoted(t *testing.T) {
	v := newVoyage(t, steer.Options{}, frigate)
	ships := v.launch(2, 0, 0)
	must(v.steering.Move(ships, geom.Vec2{X: 500}, nil))
	v.run(100)
	v.steering.Stop(ships[0])
	from := place(v.Server, ships[0])
	v.restart()
	if v.run(200); place(v.Server, ships[0]).Sub(from).Len() > 9 || len(v.outcomes) > 0 {
		t.Errorf("the ship went from %v to %v", from, place(v.Server, ships[0]))
	}
	to := newVoyage(t, steer.Options{}, motion.Position{})
	if notes := carry(t, v.Server, to.Server, nil); !strings.Contains(notes, "1 entities had orders") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestWalkersKeepTheirPace(t *testing.T) {
	var ends [2]geom.Vec2
	for i := range ends {
		v := newVoyage(t, steer.Options{Map: walledSea()}, steer.Walker{MaxSpeed: 5, Accel: 1})
		e := v.launch(1, 10, 10)[0]
		ecs.Set(v.World(), e, steer.Walk{Velocity: geom.Vec2{X: 5}})
		if v.run(50); i == 1 {
			v.restart()
		}
		v.run(50)
		ends[i] = place(v.Server, e)
	}
	if ends[0] != ends[1] || ends[0].X < 20 {
		t.Errorf("without and with a restart, the walker got to %v", ends)
	}
}
