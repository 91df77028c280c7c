package publish_test

import (
	"testing"
	"unsafe"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
)

func (f *fixture) emit(e page.Event, source ecs.Entity, damage uint8) {
	f.Emit(e, source, typeOf[shot](), unsafe.Pointer(&shot{damage}))
}

func damageOf(e page.Event) uint8 {
	r := read(e.Item)
	format.ReadType(r, codec.Event)
	return uint8(r.Bits(8))
}

func TestAnEventCanBeReadWhileTheNextIsEmitted(t *testing.T) {
	f := newFixture(t)
	f.emit(page.Event{To: audience.Everyone}, ecs.Entity{}, 1)
	for damage := uint8(1); damage < 5; damage++ {
		f.step()
		f.emit(page.Event{To: audience.Everyone}, ecs.Entity{}, damage+1)
		if events := f.Store.Events; len(events) != 1 || damageOf(events[0]) != damage {
			t.Fatalf("tick %d has the events %+v", f.Store.Tick, events)
		}
	}
}

func TestTheLastEventOfAnEntityGoesToItsPage(t *testing.T) {
	f := newFixture(t)
	e := f.spawn(at(1, 1))
	f.step()
	p := f.page(e)
	f.emit(page.Event{}, e, 1)
	f.world.Despawn(e)
	f.step()
	if p.Events == 0 || f.Store.Events[p.Events-1].ID != f.NetID(e) {
		t.Errorf("the page has the event %d of %+v", p.Events, f.Store.Events)
	}
	f.emit(page.Event{}, e, 2)
	f.step()
	if len(f.Store.Events) > 0 {
		t.Error("an entity that died in an earlier tick has an event")
	}
}

func TestAnEventOfAnUnpublishedEntityHappensAtItsPlaceAndKeepsItsSecret(t *testing.T) {
	f := newFixture(t)
	e := f.spawn(at(40, -1), lod.Major, audience.Secret{}, audience.Owner(7))
	f.emit(page.Event{}, e, 1)
	f.world.Despawn(e)
	f.step()
	event := f.Store.Events[0]
	if event.ID != 0 || event.Cell != (page.Cell{X: 1, Y: -1}) || event.Class != lod.Major {
		t.Errorf("the event is %+v", event)
	}
	if viewer().Sees(&event.Access) || !viewer(audience.Owner(7)).Sees(&event.Access) {
		t.Errorf("the event has the access %+v", event.Access)
	}
}

func TestFogCoversOnlyTheEventsAtPlaces(t *testing.T) {
	f := newFixture(t)
	f.emit(page.Event{To: audience.Everyone}, ecs.Entity{}, 0)
	f.emit(page.Event{}, ecs.Entity{}, 1)
	f.emit(page.Event{}, ecs.Entity{}, 2)
	f.CoverPlaces([]audience.Teams{seenBy(1).By, seenBy(2).By})
	f.step()
	for i, want := range []bool{true, false, true} {
		if got := viewer(audience.Team(2)).Sees(&f.Store.Events[i].Access); got != want {
			t.Errorf("team 2 sees event %d: %v", i, got)
		}
	}
}
