package replay

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
)

// These types are in testdata/v1.replay, so they never change.
type (
	Unit struct {
		HP   uint8
		Name string `net:"len=16"`
		Ore  uint16 `net:"to=owner"`
	}
	Target  struct{ Of ecs.Entity }
	Burning struct{}
	Colour  struct{ Hue uint8 }
	Hit     struct {
		Victim ecs.Entity
		Tick   uint32
	}
	Order struct{ N uint8 }
)

var gameSchema = schema.Must(
	schema.Component[Unit](), schema.Component[Target](), schema.Component[Burning](), schema.Shared[Colour](),
	schema.Event[Hit](), schema.Command[Order](),
)

const tickRate = 20

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func quiet() *slog.Logger { return slog.New(slog.DiscardHandler) }

// state is all that can be known of an entity at one tick.
type state struct {
	Template string
	At       *geom.Vec3 `json:",omitempty"`
	Heading  float64    `json:",omitempty"`
	Unit     Unit
	Target   uint32 `json:",omitempty"`
	Burning  bool   `json:",omitempty"`
	Hue      uint8  `json:",omitempty"`
}

// picture is the entities of one tick, by network id.
type picture map[uint32]state

type hit struct{ Source, Victim, Tick uint32 }

// stateOf reads an entity's components, on either side. held says which references resolve.
func stateOf(w *ecs.World, e ecs.Entity, held func(ecs.Entity) uint32) (s state) {
	if u := ecs.Get[Unit](w, e); u != nil {
		s.Unit = *u
	}
	if t := ecs.Get[Target](w, e); t != nil {
		s.Target = held(t.Of)
	}
	if c := ecs.Shared[Colour](w, e); c != nil {
		s.Hue = c.Hue
	}
	s.Burning = ecs.Has[Burning](w, e)
	return s
}

// differences compares a picture with the truth. Positions may be off by a distance.
func (got picture) differences(want picture, distance float64) string {
	var found []string
	for id, w := range want {
		g, held := got[id]
		gotAt, wantAt, turn := g.At, w.At, geom.WrapAngle(g.Heading-w.Heading)
		g.At, w.At, g.Heading = nil, nil, w.Heading
		switch {
		case !held:
			found = append(found, fmt.Sprintf("%d is missing", id))
		case g != w || (gotAt == nil) != (wantAt == nil):
			found = append(found, fmt.Sprintf("%d is %+v, want %+v", id, g, w))
		case gotAt != nil && !(gotAt.Sub(*wantAt).Len() <= distance && math.Abs(turn) <= 0.002+distance/5):
			found = append(found, fmt.Sprintf("%s %d is at %v, want %v; its heading is off by %g", w.Template, id, *gotAt, *wantAt, turn))
		}
	}
	for id := range got {
		if _, ok := want[id]; !ok {
			found = append(found, fmt.Sprintf("%d is a ghost", id))
		}
	}
	slices.Sort(found)
	return strings.Join(found[:min(len(found), 5)], "\n")
}

// game is a seeded match that makes every kind of record, and keeps the truth of each tick.
type game struct {
	*dunlintest.Harness
	// viewer, if set, limits the truth to what it may know.
	viewer *server.Player
	truth  []picture
	hits   []hit

	random    *rand.Rand
	steering  *steer.Steering
	templates []*ecs.Template
	units     []ecs.Entity
	names     map[ecs.Entity]string
}

func newGame(t testing.TB, seed uint64, units int, o server.Options) *game {
	o.Logger, o.Workers, o.OverviewCell = cmp.Or(o.Logger, quiet()), 1, 64
	h, err := dunlintest.New(gameSchema, &dunlintest.Options{Seed: seed, Server: o})
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	g, s := &game{Harness: h, random: rand.New(rand.NewPCG(seed, 1)), names: map[ecs.Entity]string{}}, h.Server
	g.steering, err = steer.New(s.World(), s.Systems(), nil)
	must(t, err)
	for _, kind := range []struct {
		name  string
		parts []any
	}{
		{"walker", []any{motion.FaceVelocity{}, Burning{}}},
		{"turret", []any{motion.Heading{}, ecs.Share(Colour{3})}},
		{"ship", []any{steer.Ship{MaxSpeed: 6, Accel: 3, TurnRate: 1}}},
		{"spy", []any{audience.Secret{}}},
		{"score", nil},
	} {
		template, err := s.Define(kind.name, append(kind.parts, Unit{HP: 100})...)
		must(t, err)
		g.templates = append(g.templates, template)
	}
	for i := range units {
		g.units = append(g.units, g.spawn(i))
	}
	must(t, s.Systems().Add(ecs.System{Name: "play", Run: g.play}))
	h.Step = func() error {
		now := s.Time().Now
		err := s.Step()
		g.truth = append(g.truth, g.picture(now))
		return err
	}
	return g
}

// capped has far entities coarse or left out for players.
var capped = server.Options{Bands: []lod.Band{{Tolerance: 0.1, Max: 1}, {From: 40, Tolerance: 1, Interval: time.Second / 4, Max: 1}}}

func (g *game) place() geom.Vec3 {
	return geom.V(g.random.Float64()*200-100, g.random.Float64()*200-100)
}

func (g *game) spawn(i int) (e ecs.Entity) {
	t := g.templates[i%len(g.templates)]
	if t.Name() == "score" {
		e = g.Server.World().Spawn(t)
	} else {
		e = g.Server.Spawn(t, g.place(), audience.Owner(1+i%2), Unit{HP: 100, Name: fmt.Sprint("<unit ", i, ">"), Ore: uint16(1000 + i)})
	}
	g.names[e] = t.Name()
	return e
}

func (g *game) play(now ecs.Time) {
	s, w := g.Server, g.Server.World()
	for i, e := range g.units {
		switch g.names[e] {
		case "walker", "spy":
			p := ecs.Get[motion.Position](w, e)
			p.Vec3 = p.Add(geom.Direction(now.Now/2 + float64(i)).Scale(4 * now.Delta).XYZ())
		case "turret":
			ecs.Get[motion.Heading](w, e).Angle = 2 * math.Sin(now.Now+float64(i))
			ecs.Get[motion.Position](w, e).Z = max(0, math.Sin(now.Now))
		case "ship":
			if (now.Tick+int64(i))%80 == 5 {
				_, _ = g.steering.Move([]ecs.Entity{e}, g.place().XY(), nil) // one that has just sunk takes no orders
			}
		}
	}
	i := g.random.IntN(len(g.units))
	e, other := g.units[i], g.units[g.random.IntN(len(g.units))]
	switch u := ecs.Get[Unit](w, e); g.random.IntN(9) {
	case 0:
		u.HP--
	case 1:
		u.Ore++
	case 2:
		ecs.Set(w, e, Target{other})
	case 3:
		ecs.Set(w, e, Burning{})
	case 4:
		ecs.Remove[Burning](w, e)
	case 5:
		if g.names[e] == "walker" {
			s.Teleport(e, g.place())
		}
	case 6:
		if g.random.IntN(4) == 0 {
			w.Despawn(e)
			g.units[i] = g.spawn(i)
		}
	default:
		server.Emit(s, server.From(e), Hit{other, uint32(now.Tick)})
		g.hits = append(g.hits, hit{s.ID(e), s.ID(other), uint32(now.Tick)})
	}
}

func (g *game) picture(now float64) picture {
	s, p := g.Server, picture{}
	held := func(e ecs.Entity) uint32 {
		if !s.World().Alive(e) || g.viewer != nil && !g.viewer.Sees(e) {
			return 0
		}
		return s.ID(e)
	}
	for _, e := range g.units {
		if held(e) == 0 {
			continue
		}
		state := stateOf(s.World(), e, held)
		if state.Template = g.names[e]; g.viewer != nil && !g.viewer.Owns(e) {
			state.Unit.Ore = 0
		}
		if leg, placed := s.Published(e); placed {
			state.At, state.Heading = new(leg.PositionAt(now)), leg.HeadingAt(now)
		}
		p[s.ID(e)] = state
	}
	return p
}

// memory is a destination for a recording.
type memory struct{ bytes.Buffer }

func (*memory) Close() error { return nil }

func into(w io.WriteCloser) func(string) (io.WriteCloser, error) {
	return func(string) (io.WriteCloser, error) { return w, nil }
}

// recorded plays a match, and returns it with its file, which has a keyframe every two seconds.
func recorded(t testing.TB, seed uint64, units int, length time.Duration) (*game, []byte) {
	g, file := newGame(t, seed, units, capped), new(memory)
	r, err := Record(g.Server, "match", &Options{Keyframes: 2 * time.Second, Patience: time.Hour, Create: into(file)})
	must(t, err)
	must(t, g.Run(length))
	must(t, r.Close())
	return g, file.Bytes()
}

func store(t testing.TB, file []byte) string {
	path := filepath.Join(t.TempDir(), "match.replay")
	must(t, os.WriteFile(path, file, 0o600))
	return path
}
