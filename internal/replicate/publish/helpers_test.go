package publish_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/publish"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
)

type (
	health struct{ HP, Armour uint8 }
	fuel   struct {
		Litres float64 `net:"min=0,max=100,step=0.1,tolerance=2"`
	}
	cargo struct {
		Ore uint8 `net:"to=owner"`
	}
	label struct {
		Text string `net:"len=100"`
	}
	hull    struct{ Model uint8 }
	burning struct{}
	shot    struct{ Damage uint8 }
)

var declared = schema.Must(
	schema.Component[health](), schema.Component[fuel](), schema.Component[cargo](), schema.Component[label](),
	schema.Shared[hull](), schema.Component[burning](), schema.Event[shot](),
)

const (
	tickRate         = 20
	headingTolerance = 0.05
)

var (
	bands  = lod.ThreeBands()
	grid   = page.Grid{Size: 32, Slack: 4}
	format = must(wire.NewFormat(
		must(wire.WithPose(codec.SetOf(declared))), tickRate,
		[]float64{bands[0].Tolerance, bands[1].Tolerance, bands[2].Tolerance},
	))
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A fixture is a world with its publisher and store.
type fixture struct {
	*publish.Publisher
	t     failer
	world *ecs.World
	// unit is a template with 100 HP.
	unit *ecs.Template
	// received is the motion that a client of each band and entity has built from the records alone.
	received map[legKey]*wire.Whole
}

type legKey struct {
	id   uint32
	band int
}

func newFixture(t failer) *fixture { return newFixtureIn(t, ecs.NewWorld(nil)) }

func newFixtureIn(t failer, world *ecs.World) *fixture {
	f := &fixture{t: t, world: world, received: map[legKey]*wire.Whole{}}
	f.Publisher = publish.New(world, page.New(format, bands, grid), headingTolerance, 0.02, rand.NewPCG(1, 2).Uint64)
	f.unit = must(f.Define("unit", health{HP: 100}))
	return f
}

func at(x, y float64) motion.Position { return motion.Position{Vec3: geom.V(x, y)} }

func (f *fixture) spawn(values ...any) ecs.Entity { return f.world.Spawn(f.unit, values...) }

// step publishes a tick, and fails unless its records lead a client to the legs that the store holds.
func (f *fixture) step() publish.Clamped {
	f.t.Helper()
	s := f.Store
	flaws := f.Publish(s.Tick+1, nil)
	for _, m := range f.received {
		m.Plans, _ = format.Grains[0].Advance(&m.Leg, m.Plans, s.Tick)
	}
	for _, run := range []wire.Run{wire.Nudges, wire.Corrections, wire.Plans} {
		for _, r := range f.records(run) {
			f.receive(r)
		}
	}
	for id := range s.Entities {
		f.compareLegs(uint32(id))
	}
	return flaws
}

func (f *fixture) steps(n int) {
	f.t.Helper()
	for range n {
		f.step()
	}
}

// sentWhole reports whether this tick gives clients an entity's whole leg in place of its records.
func (f *fixture) sentWhole(id uint32) bool {
	e := &f.Store.Entities[id]
	return e.Live() && f.Store.PageOf(e).Reset&(1<<e.Slot) != 0
}

func (f *fixture) receive(r page.Record) {
	m := f.received[legKey{r.ID, int(r.Key)}]
	if m == nil || f.sentWhole(r.ID) {
		return
	}
	faces := f.Store.Entities[r.ID].Faces
	if r.Run == wire.Nudges {
		c := wire.Nudge(r.Word).Correction()
		format.Grains[r.Key].Apply(&m.Leg, &c, f.Store.Tick, faces)
		return
	}
	reader := read(r.Item)
	if r.Run == wire.Plans {
		format.ReadPlans(reader, m, f.Store.Tick)
	} else {
		var c wire.Correction
		c.Read(reader)
		format.Grains[r.Key].Apply(&m.Leg, &c, f.Store.Tick, faces)
	}
	if reader.Err() != nil || reader.Pos() != int(r.From+r.Bits) {
		f.t.Fatalf("tick %d: a record of id %d does not read back: %v", f.Store.Tick, r.ID, reader.Err())
	}
}

func (f *fixture) compareLegs(id uint32) {
	f.t.Helper()
	s := f.Store
	for band := range bands {
		key := legKey{id, band}
		leg := s.Legs[band][id]
		switch {
		case !s.Entities[id].Live():
			delete(f.received, key)
		case f.sentWhole(id):
			m := &wire.Whole{Leg: leg}
			m.Placed = true
			if x := s.Extra(id); x != nil && band == 0 {
				m.Plans = slices.Clone(x.Plans)
			}
			f.received[key] = m
		case f.received[key].Leg != leg:
			f.t.Fatalf("tick %d: a client has %+v for %+v, and the store %+v", s.Tick, f.received[key].Leg, key, leg)
		}
	}
}

func read(item wire.Item) *bitio.Reader {
	var r bitio.Reader
	r.Reset(item.Data.Bytes())
	r.Skip(int(item.From))
	return &r
}

// records returns this tick's of one run.
func (f *fixture) records(run wire.Run) []page.Record {
	return slices.DeleteFunc(slices.Clone(f.Store.Records), func(r page.Record) bool { return r.Run != run })
}

// state returns what the store has of an entity that is alive or has just died.
func (f *fixture) state(e ecs.Entity) *page.Entity { return &f.Store.Entities[f.ID(e)] }

func (f *fixture) page(e ecs.Entity) *page.Page { return f.Store.PageOf(f.state(e)) }

func (f *fixture) access(e ecs.Entity) *page.Access { return f.Store.Access(f.ID(e)) }

func (f *fixture) now() float64 { return format.Seconds(f.Store.Tick) }

// shown returns the motion that a band has for an entity.
func (f *fixture) shown(e ecs.Entity, band int) *motion.Leg {
	leg := format.Motion(&f.Store.Legs[band][f.ID(e)], f.state(e).Faces)
	return &leg
}

// errorOf returns how far a band shows an entity from a position.
func (f *fixture) errorOf(e ecs.Entity, band int, truth geom.Vec3) float64 {
	return f.shown(e, band).PositionAt(f.now()).Sub(truth).Len()
}

func (f *fixture) headingErrorOf(e ecs.Entity, band int, truth float64) float64 {
	return math.Abs(geom.WrapAngle(f.shown(e, band).HeadingAt(f.now()) - truth))
}

// A bound checks the promises about an entity's position, tick after tick.
type bound struct {
	entity ecs.Entity
	// late counts, for each band, the ticks in a row that it has been out of tolerance.
	late [3]int64
}

// check fails if a band has been out of tolerance for its whole interval, or the entity is too far from its cell.
func (b *bound) check(f *fixture, truth geom.Vec3) {
	f.t.Helper()
	for i, band := range f.Store.Bands {
		off := f.errorOf(b.entity, i, truth)
		if off <= band.Tolerance {
			b.late[i] = 0
			continue
		}
		b.late[i]++
		if b.late[i] >= band.Every {
			f.t.Fatalf("tick %d: band %d is off by %g, and has been for %d ticks", f.Store.Tick, i, off, b.late[i])
		}
	}
	offset := truth.XY().Sub(grid.Center(f.page(b.entity).Cell))
	if max(math.Abs(offset.X), math.Abs(offset.Y)) > grid.Size/2+grid.Slack {
		f.t.Fatalf("tick %d: the entity is %v from the center of its cell", f.Store.Tick, offset)
	}
}

func typeOf[T any]() int {
	typ, _ := format.Types.Of(reflect.TypeFor[T]())
	return typ
}

// rowOf returns an entity's row for a component of one part, or nil.
func rowOf[T any](f *fixture, e ecs.Entity) *page.Row {
	part, _ := format.PartsOf(typeOf[T]())
	rows := f.Store.Rows(f.state(e))
	if i, found := page.FindRow(rows, part); found {
		return &rows[i]
	}
	return nil
}

// published decodes the value that the store has of a component of one part.
func published[T any](f *fixture, e ecs.Entity) (value T) {
	f.t.Helper()
	row := rowOf[T](f, e)
	if row == nil || row.Gone() {
		f.t.Fatalf("the store has no %T", value)
	}
	var values wire.Values
	err := values.Decode(format.Types.Types[typeOf[T]()], f.Store.Data(row).Data, reflect.ValueOf(&value).UnsafePointer(), nil)
	if err != nil {
		f.t.Fatalf("the row of %T does not decode: %v", value, err)
	}
	return value
}
