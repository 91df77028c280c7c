package save_test

import (
	"math"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/steer"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// Every release has to open this file, and find in it what these tests say. Never write it again.
const version1 = "testdata/version1.save"

type Cargo struct {
	Ore float64 `net:"min=0,max=100,step=1,to=owner"`
}

type Hull struct{ Armour int16 }

type Burning struct{}

type Page struct {
	Text string
	Next *Page
}

// Logbook has a field of every kind that a file can hold.
type Logbook struct {
	Open    bool
	flags   uint8
	Gold    uint64
	Debt    int32
	Wind    float32
	Phase   complex128
	Written time.Time
	Builds  *ecs.Template
	Escorts []ecs.Entity
	Grudges map[ecs.Entity]string
	Dice    [2]uint16
	First   *Page
}

var harbourSchema = schema.Must(schema.Component[Cargo]())

// harbour is the game of the version-1 file: a sea of 200 × 100 with a wall in the middle, open at the top.
type harbour struct {
	*server.Server
	steering             *steer.Steering
	ship, walker, bus    *ecs.Template
	scout, chest, ledger *ecs.Template
	named                map[string]ecs.Entity
}

func walledSea() *nav.Map {
	return must(nav.NewMap(&nav.Level{
		Outline:   nav.Polygon{{X: 0, Y: 0}, {X: 200, Y: 0}, {X: 200, Y: 100}, {X: 0, Y: 100}},
		Obstacles: []nav.Polygon{{{X: 95, Y: 0}, {X: 105, Y: 0}, {X: 105, Y: 70}, {X: 95, Y: 70}}},
	}))
}

var frigate = steer.Ship{MaxSpeed: 8, Accel: 4, TurnRate: 2}

func newHarbour(s *server.Server, sea *nav.Map) *harbour {
	h := &harbour{Server: s, steering: must(steer.New(s.World(), s.Systems(), &steer.Options{Map: sea}))}
	h.ship = must(s.Define("ship", frigate, Cargo{}, ecs.Share(Hull{3})))
	h.walker = must(s.Define("walker", steer.Walker{MaxSpeed: 4, Accel: 2}, steer.Chase{Distance: 1}, steer.Separate{}))
	h.bus = must(s.Define("bus", motion.Feed{Delay: 2, Stale: 30}))
	h.scout = must(s.Define("scout", fog.Sight{Radius: 10}, lod.Tagged{}, server.Rewindable{}, ecs.Share(smooth.Buffered())))
	h.chest = must(s.Define("chest", Cargo{Ore: 1}))
	h.ledger = must(s.World().Define("ledger", Logbook{}))
	save.Declare[Burning](s)
	save.Keep(s, "names", &h.named)
	return h
}

func TestVersion1Contents(t *testing.T) {
	net := must(dunlintest.New(harbourSchema, &dunlintest.Options{Server: quiet}))
	h := newHarbour(net.Server, walledSea())
	must(save.Restore(h.Server, version1, nil))
	w, named := h.World(), h.named
	if h.Time().Now != 3604 || w.Len() != 16 {
		t.Fatalf("%d entities at %g s", w.Len(), h.Time().Now)
	}
	same := func(what string, got, want any) {
		t.Helper()
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s is %+v, want %+v", what, got, want)
		}
	}
	page := &Page{Text: "día 1"}
	page.Next = &Page{"día 2", page}
	same("the logbook", ecs.Get[Logbook](w, named["ledger"]), &Logbook{
		true, 200, math.MaxUint64, -70_000, 0.1, 1 - 2i, time.Date(2001, 2, 3, 4, 5, 6, 7, time.UTC), h.ship,
		[]ecs.Entity{named["mover"], named["sunk"], {}}, map[ecs.Entity]string{named["sunk"]: "rammed us"}, [2]uint16{6, 600}, page,
	})
	same("the mover", named["mover"].String(), "0v2")
	same("the ledger's template and id", []any{w.TemplateOf(named["ledger"]), h.ID(named["ledger"])}, []any{h.ledger, uint32(0)})
	same("the sunk ship", []any{named["sunk"].String(), w.Alive(named["sunk"])}, []any{"0v1", false})
	same("the cargo", ecs.Get[Cargo](w, named["mover"]), &Cargo{12.345})
	same("the hulls", []Hull{*ecs.Shared[Hull](w, named["mover"]), *ecs.Shared[Hull](w, named["patrol"])}, []Hull{{-9}, {3}})
	same("burning", []bool{ecs.Has[Burning](w, named["mover"]), ecs.Has[Burning](w, named["patrol"])}, []bool{true, false})
	same("the cargo that was removed", ecs.Has[Cargo](w, named["hidden"]), false)
	same("the ship", ecs.Get[steer.Ship](w, named["mover"]), &frigate)
	same("the scout", []any{*ecs.Get[fog.Sight](w, named["scout"]), *ecs.Get[audience.Team](w, named["scout"]), *ecs.Shared[smooth.Style](w, named["scout"])},
		[]any{fog.Sight{Radius: 10}, audience.Team(1), smooth.Style{Mode: smooth.Buffer, Time: 0.1, MaxFrame: 1}})
	same("the scout's pose", []any{ecs.Get[motion.Position](w, named["scout"]).Vec3, *ecs.Get[motion.Rotation](w, named["scout"]), *ecs.Get[motion.Scale](w, named["scout"])},
		[]any{geom.Vec3{X: 50, Y: 90, Z: 2}, motion.Rotation{Quat: geom.Quat{Z: 1}}, motion.Scale{Factor: geom.Vec3{X: 1, Y: 2, Z: 3}}})
	at, _ := motion.Locate(w, named["bus"], 3607)
	same("the bus, halfway between two positions", at, geom.V(50, 0))
	same("the former player", h.FormerAudiences(1), []audience.Audience{audience.Player(1), audience.Team(1), audience.Team(2)})

	h.OnJoin(func(p *server.Player) error { p.Join(audience.Group("thieves"), audience.Owner(7)); return nil })
	c := must(net.Join(sim.Perfect(), nil))
	check(t, net.Run(time.Second))
	p := c.Player
	same("the new player", p.ID(), audience.Player(2))
	same("what it may see", []bool{p.MaySee(named["hidden"]), p.MaySee(named["revealed"]), p.MaySee(named["scout"])}, []bool{false, true, false})
	same("what it may read", []bool{p.MayRead(named["revealed"], "owner"), p.MayRead(named["mover"], "owner"), p.MayRead(named["patrol"], "owner")}, []bool{true, true, false})
}

func TestVersion1UnitsArrive(t *testing.T) {
	h := newHarbour(must(server.New(harbourSchema, &quiet)), walledSea())
	must(save.Restore(h.Server, version1, nil))
	stops := map[ecs.Entity][]geom.Vec2{}
	var began float64
	for range 60 * 20 {
		step(t, h.Server, 1)
		for _, o := range h.steering.Outcomes() {
			if o.Result != steer.Arrived {
				t.Errorf("%+v", o)
			}
			stops[o.Ship] = append(stops[o.Ship], place(h.Server, o.Ship))
		}
		if began == 0 && place(h.Server, h.named["stunned"]) != (geom.Vec2{X: 10, Y: 60}) {
			began = h.Time().Now
		}
	}
	for name, want := range map[string][]geom.Vec2{
		"mover": {{X: 180, Y: 10}, {X: 180, Y: 60}}, "via": {{X: 80, Y: 20}}, "stunned": {{X: 30, Y: 60}}, "unplanned": {{X: 150, Y: 40}},
		"patrol": {{X: 10, Y: 90}, {X: 18, Y: 90}, {X: 10, Y: 90}},
	} {
		got := stops[h.named[name]]
		if name == "patrol" {
			got = got[:min(3, len(got))]
		}
		if !slices.EqualFunc(got, want, near) {
			t.Errorf("%s stopped at %v, want %v", name, got, want)
		}
	}
	if began < 3610 || began > 3611 {
		t.Errorf("the stun ended at %g s, want 3610", began)
	}
	apart := func(a string, b geom.Vec2, least, most float64) {
		t.Helper()
		if d := place(h.Server, h.named[a]).Sub(b).Len(); d < least || d > most {
			t.Errorf("%s is %g from %v", a, d, b)
		}
	}
	for i, name := range []string{"first", "second", "third"} {
		apart(name, geom.Vec2{X: 150, Y: 85}, 1, 2)
		apart(name, place(h.Server, h.named[[]string{"second", "third", "first"}[i]]), 1.9, 3)
	}
	apart("follower", geom.Vec2{X: 180, Y: 60}, 1, 9)
	apart("walker", geom.Vec2{X: 50, Y: 90}, 0.9, 1.1)
}

func place(s *server.Server, e ecs.Entity) geom.Vec2 {
	return ecs.Get[motion.Position](s.World(), e).XY()
}

func near(a, b geom.Vec2) bool { return a.Sub(b).Len() < 1e-6 }

func readVersion1(t T) []byte {
	file, err := os.ReadFile(version1)
	check(t, err)
	return file
}
