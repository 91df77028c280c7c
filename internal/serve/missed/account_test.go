package missed

import (
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
)

const (
	tickRate  = 10
	red, blue = audience.Team(1), audience.Team(2)
)

var near, far = page.Cell{}, page.Cell{X: 1000}

// fixture is a store with one client, who starts in the red team and looks at the cell near.
type fixture struct {
	t       *testing.T
	store   *page.Store
	log     *Log
	account Account
}

func newFixture(t *testing.T, limit int) *fixture {
	types, err := wire.WithPose(new(codec.Set))
	if err != nil {
		t.Fatal(err)
	}
	format, err := wire.NewFormat(types, tickRate, []float64{0.1})
	if err != nil {
		t.Fatal(err)
	}
	f := &fixture{t: t, store: page.New(format, []lod.Band{{Tolerance: 0.1}}, page.Grid{Size: 32, Slack: 2})}
	f.store.Templates = append(f.store.Templates, page.Template{})
	f.log = NewLog(f.store, 60*tickRate)
	f.log.Enabled = true
	f.account = f.log.Open(f.store.Tick, limit)
	f.tick(func() {})
	f.look(red, near)
	return f
}

func (f *fixture) look(team audience.Team, at page.Cell) {
	viewer := new(page.Viewer)
	viewer.Set(team, true)
	f.account.Look(page.Sight{Viewer: viewer, Views: []page.View{{Area: lod.Area{Center: f.store.Grid.Center(at), Half: geom.Vec2{X: 1, Y: 1}}}}})
}

// tick publishes one, of which the client confirms nothing.
func (f *fixture) tick(publish func()) int64 {
	f.store.Begin(f.store.Tick + 1)
	publish()
	f.store.Seal()
	f.log.Record()
	f.account.Confirm(-1)
	return f.store.Tick
}

// emit adds an event, whose data is a number.
func (f *fixture) emit(number uint64, e page.Event) {
	data := new(bitio.Writer)
	data.Bits(number, 16)
	e.Item = wire.NewItem(e.ID, data, 0)
	f.store.Events = append(f.store.Events, e)
}

func (f *fixture) spawn(at page.Cell, secret bool) uint32 {
	id := f.store.Grow()
	f.store.Add(id, netID(id), 0)
	f.store.EnsureExtra(id).Access.Secret = secret
	f.store.Place(id, at, 0)
	return id
}

func to(a audience.Audience) page.Event { return page.Event{Reliable: true, To: a} }
func at(c page.Cell) page.Event         { return page.Event{Reliable: true, Cell: c} }

func from(id uint32) page.Event {
	return page.Event{Reliable: true, Source: id, Item: wire.Item{ID: netID(id)}}
}

// netID differs from the store's id, so that one cannot pass for the other.
func netID(id uint32) uint32 { return id + 1000 }

// owes checks the numbers of the events after a tick, and returns all that was missed.
func (f *fixture) owes(after int64, want ...uint64) page.Missed {
	f.t.Helper()
	m, err := Parse(f.account.Owed(after), after)
	var got []uint64
	for _, item := range m.Events {
		var w bitio.Writer
		var r bitio.Reader
		item.CopyTo(&w)
		r.Reset(w.Bytes())
		got = append(got, r.Bits(16))
	}
	if err != nil || !slices.Equal(got, want) {
		f.t.Errorf("after tick %d it is owed %v, with the error %v; want %v", after, got, err, want)
	}
	return m
}

func TestAClientIsOwedWhatItsSightOfTheTimeTook(t *testing.T) {
	f := newFixture(t, 1<<20)
	emitAll := func(base uint64) func() {
		return func() {
			for i, e := range []page.Event{to(red), to(blue), at(near), at(far), to(audience.Everyone), {To: audience.Everyone}} {
				f.emit(base+uint64(i), e)
			}
		}
	}
	first := f.tick(emitAll(10))
	f.tick(emitAll(20))
	f.look(blue, far)
	f.owes(0, 10, 12, 14, 21, 23, 24)
	f.owes(first, 21, 23, 24)
	f.owes(0, 10, 12, 14, 21, 23, 24)
}

func TestAnAccountOutlastsTheLogUntilItIsConfirmed(t *testing.T) {
	f := newFixture(t, 1<<20)
	var numbers []uint64
	for n := range uint64(4 * generationSpan * tickRate) {
		f.tick(func() { f.emit(n, to(red)) })
		numbers = append(numbers, n)
	}
	if kept := len(f.log.old.entries) + len(f.log.young.entries); kept > len(numbers)/2 {
		t.Errorf("the log keeps %d of %d", kept, len(numbers))
	}
	f.owes(0, numbers...)
	f.account.Confirm(f.store.Tick - 1)
	f.owes(f.store.Tick-1, numbers[len(numbers)-1])
	f.account.Confirm(f.store.Tick)
	if f.owes(0); f.account.EventBytes != 0 {
		t.Errorf("with all confirmed, it has %d bytes", f.account.EventBytes)
	}
}

func TestOnlyTheDeathsThatItSawAreOwed(t *testing.T) {
	f := newFixture(t, 1<<20)
	var seen, secret, distant uint32
	f.tick(func() { seen, secret, distant = f.spawn(near, false), f.spawn(near, true), f.spawn(far, false) })
	f.tick(func() {
		for _, id := range []uint32{seen, secret, distant} {
			f.emit(uint64(id), from(id))
			f.store.Destroy(id)
		}
	})
	f.look(red, far) // too late for these
	if m := f.owes(0, uint64(seen)); len(m.Dead) != 1 || m.Dead[netID(seen)] == nil {
		t.Errorf("the dead are %v, want only %d", m.Dead, netID(seen))
	}
}

func TestOnlyItsOwnEventsTakeAnAccountOverItsLimit(t *testing.T) {
	const limit = 1000
	f := newFixture(t, limit)
	var ids []uint32
	f.tick(func() {
		for range limit {
			ids = append(ids, f.spawn(near, false))
		}
	})
	f.tick(func() {
		for _, id := range ids {
			f.emit(0, to(blue))
			f.store.Destroy(id)
		}
	})
	if size := len(f.account.Owed(0)); f.account.EventBytes != 0 || size == 0 || size > limit {
		t.Errorf("of %d bytes, %d count against it", size, f.account.EventBytes)
	}
	f.tick(func() {
		for range limit {
			f.emit(0, to(red))
		}
	})
	if f.account.Owed(0); f.account.EventBytes <= limit || f.account.EventBytes > limit+16 {
		t.Errorf("it stops at %d bytes, want just over %d", f.account.EventBytes, limit)
	}
}

func TestARecordThatIsCutShortIsAnError(t *testing.T) {
	f := newFixture(t, 1<<20)
	f.tick(func() { f.emit(1, to(red)) })
	record := f.account.Owed(0)
	for size := len(record) - 1; size != 0; size-- {
		if _, err := Parse(record[:size], 0); err == nil {
			t.Errorf("%d of %d bytes pass", size, len(record))
		}
	}
}
