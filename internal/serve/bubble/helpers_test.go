package bubble_test

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/publish"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
)

// Each has a single byte, so that the test's client can keep a part as a number.
type (
	health struct{ HP uint8 }
	cargo  struct {
		Ore uint8 `net:"to=owner"`
	}
	shot struct{ Damage uint8 }
)

const tickRate = 20

var (
	types   = must(wire.WithPose(codec.SetOf(schema.Must(schema.Component[health](), schema.Component[cargo](), schema.Event[shot]()))))
	plenty  = bubble.Allowance{Updates: 1 << 20, Enters: 1 << 20}
	nothing = bubble.Allowance{}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func typeOf[T any]() int {
	typ, _ := types.Of(reflect.TypeFor[T]())
	return typ
}

// A game is a published world and its clients, which share one updater as those of a worker do.
type game struct {
	*publish.Publisher
	t       *testing.T
	world   *ecs.World
	unit    *ecs.Template
	updater bubble.Updater
	clients []*client
}

// newGame makes a world with some bands, or else with one.
func newGame(t *testing.T, bands ...lod.Band) *game {
	if len(bands) == 0 {
		bands = []lod.Band{{Tolerance: 0.1}}
	}
	var tolerances []float64
	for _, band := range bands {
		tolerances = append(tolerances, band.Tolerance)
	}
	store := page.New(must(wire.NewFormat(types, tickRate, tolerances)), bands, page.Grid{Size: 10, Slack: 1})
	g := &game{t: t, world: ecs.NewWorld(nil)}
	g.Publisher = publish.New(g.world, store, 0.05, 0.02, rand.NewPCG(1, 2).Uint64)
	g.unit = must(g.Define("unit", health{HP: 100}))
	return g
}

func at(x float64) motion.Position { return motion.Position{Vec3: geom.V(x, 5)} }

// spawn returns the store's id of a new unit on the line that all the tests use.
func (g *game) spawn(x float64, values ...any) uint32 {
	return g.ID(g.world.Spawn(g.unit, append(values, at(x))...))
}

// spawnRow spreads units evenly from 0 to a length.
func (g *game) spawnRow(n int, length float64) (ids []uint32) {
	for i := range n {
		ids = append(ids, g.spawn(length*float64(i)/float64(n)))
	}
	return ids
}

func set[T any](g *game, id uint32, value T) { ecs.Set(g.world, g.EntityAt(id), value) }

func (g *game) netID(id uint32) uint32 { return g.Store.Entities[id].NetID }

func (g *game) destroy(id uint32) { g.world.Despawn(g.EntityAt(id)) }

func (g *game) emit(source uint32, damage uint8, reliable bool) {
	g.Emit(page.Event{Reliable: reliable}, g.EntityAt(source), typeOf[shot](), reflect.ValueOf(&shot{damage}).UnsafePointer())
}

func (g *game) step() {
	g.Publish(g.Store.Tick+1, nil)
	for _, c := range g.clients {
		c.bytes = 0
		if !c.away {
			c.Update(&g.updater, c, c.allowed)
			equal(g.t, "entities that the bubble counts", c.Stats().Held, len(c.entities))
		}
	}
}

func (g *game) steps(n int) {
	for range n {
		g.step()
	}
}

func sightOf(x, radius float64, audiences ...audience.Audience) page.Sight {
	viewer := new(page.Viewer)
	for _, a := range audiences {
		viewer.Set(a, true)
	}
	area := lod.Area{Center: geom.Vec2{X: x, Y: 5}, Radius: radius}
	return page.Sight{Viewer: viewer, Views: []page.View{{Area: area, Band: page.ByDistance}}}
}

func (g *game) join(sight page.Sight) *client {
	c := &client{
		Bubble:    bubble.New(g.Store, 0),
		t:         g.t,
		allowed:   plenty,
		records:   wire.RecordReader{Format: g.Store.Format},
		templates: map[uint32]values{},
		entities:  map[uint32]*entity{},
		left:      map[uint32]*entity{},
		find:      g.Find,
		handles:   map[uint32]uint32{},
	}
	c.Look(sight)
	g.clients = append(g.clients, c)
	return c
}

// values are an entity's components, by type.
type values map[int]uint64

type entity struct {
	wire.Whole
	values values
	reason wire.Reason
}

// A client is a bubble, and the state that its frames alone lead to.
type client struct {
	*bubble.Bubble
	t       *testing.T
	allowed bubble.Allowance
	away    bool

	records   wire.RecordReader
	header    wire.Header
	templates map[uint32]values
	// entities and left are by the store's id, which find gives for a network id, and handles for a handle.
	entities, left map[uint32]*entity
	find           func(netID uint32) uint32
	handles        map[uint32]uint32
	damages        []uint64
	overview       int
	// bytes are those of the latest tick, and enters those since the start.
	bytes, enters int
}

// Write implements wire.Sink. It fails at a record that a real client would refuse.
func (c *client) Write(frame []byte) {
	c.bytes += len(frame)
	c.header = c.records.Open(frame, c.header.Tick)
	for c.records.Next() {
		c.apply(&c.records)
	}
	equal(c.t, "error in a frame", c.records.Err(), nil)
}

func (c *client) apply(r *wire.RecordReader) {
	switch r.Run {
	case wire.Templates:
		equal(c.t, "earlier copy of a template", c.templates[r.Template], nil)
		c.templates[r.Template] = values{}
		c.templates[r.Template].read(r)
	case wire.Enters:
		id := c.find(r.NetID)
		equal(c.t, "earlier holder of an id", c.entities[id], nil)
		equal(c.t, "earlier holder of a handle", c.handles[r.Handle], 0)
		c.handles[r.Handle] = id
		e := &entity{values: maps.Clone(c.templates[r.Template])}
		e.SetMotion(&r.Motion)
		e.values.read(r)
		c.entities[id] = e
		c.enters++
	case wire.Leaves:
		id := c.handles[r.Handle]
		if r.Corrected {
			c.correct(r)
		}
		c.get(id).reason = r.Reason
		c.left[id] = c.get(id)
		delete(c.entities, id)
		delete(c.handles, r.Handle)
	case wire.Nudges, wire.Corrections:
		c.correct(r)
	case wire.Legs:
		c.get(c.handles[r.Handle]).SetMotion(&r.Motion)
	case wire.Entries:
		c.get(c.handles[r.Handle]).values.read(r)
	case wire.Events:
		c.damages = append(c.damages, r.Bits(8))
	case wire.Overviews:
		for _, count := range r.Sheet.Counts {
			c.overview += count.N
		}
	}
}

func (c *client) correct(r *wire.RecordReader) {
	equal(c.t, "error in a correction", r.Format.Correct(&c.get(c.handles[r.Handle]).Whole, &r.Correction, c.header.Tick), nil)
}

func (v values) read(r *wire.RecordReader) {
	for r.NextEntry() {
		if r.Op == wire.Set {
			v[r.Type] = r.Bits(8)
		} else {
			delete(v, r.Type)
		}
	}
}

func (c *client) get(id uint32) *entity {
	c.t.Helper()
	if c.entities[id] == nil {
		c.t.Fatalf("tick %d: the client does not hold %d", c.header.Tick, id)
	}
	return c.entities[id]
}

// holds fails unless the client has just some entities, in order of id.
func (c *client) holds(ids ...uint32) {
	c.t.Helper()
	equal(c.t, "entities held", slices.Sorted(maps.Keys(c.entities)), ids)
}

func (c *client) lost(id uint32, reason wire.Reason) *entity {
	c.t.Helper()
	if c.left[id] == nil {
		c.t.Fatalf("%d has not left", id)
	}
	equal(c.t, "reason for leaving", c.left[id].reason, reason)
	return c.left[id]
}

func (e *entity) hp() uint64 { return e.values[typeOf[health]()] }

// ore is 0 if the client has no cargo.
func (e *entity) ore() uint64 { return e.values[typeOf[cargo]()] }

// agrees fails unless each entity that the client holds is where its band has it.
func (c *client) agrees(s *page.Store) {
	c.t.Helper()
	for id, e := range c.entities {
		equal(c.t, "position", e.At(s.Tick), s.Legs[e.Band][id].At(s.Tick))
	}
}
