package publish

import (
	"math"
	"unsafe"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

type pendingEvent struct {
	page.Event
	source ecs.Entity
}

// Emit encodes an event for the next Publish. If source is not zero, it goes to
// whoever sees that entity; otherwise e says who gets it. It reports whether a value was clamped.
func (p *Publisher) Emit(e page.Event, source ecs.Entity, typ int, value unsafe.Pointer) (clamped bool) {
	data := &p.eventData[0]
	from := data.Len()
	clamped = wire.WriteMessage(data, p.Store.Format.Types, typ, value, p)
	e.Item = wire.NewItem(0, data, from)
	p.events = append(p.events, pendingEvent{e, source})
	return clamped
}

// CoverPlaces keeps each waiting event that happened at a place, in order, to some teams.
func (p *Publisher) CoverPlaces(seenBy []audience.Teams) {
	for i := range p.events {
		if e := &p.events[i]; e.To == nil && e.source.IsZero() {
			e.Access.Secret = true
			e.Access.Seen = seenBy[0]
			seenBy = seenBy[1:]
		}
	}
}

func (p *Publisher) publishEvents() {
	p.eventData[0], p.eventData[1] = p.eventData[1], p.eventData[0]
	p.eventData[0].Reset()
	for i := range p.events {
		e := &p.events[i]
		e.Data = &p.eventData[1]
		if e.source.IsZero() || p.resolveSource(e) {
			p.Store.Events = append(p.Store.Events, e.Event)
		}
	}
	p.events = p.events[:0]
}

// resolveSource says who gets an event from an entity, and reports whether anybody can.
func (p *Publisher) resolveSource(e *pendingEvent) bool {
	s := p.Store
	id := p.ID(e.source)
	if s.Entities[id].Live() {
		e.Source = id
		e.ID = s.Entities[id].NetID
		return true
	}
	d := p.deathOf(id)
	if d == nil {
		return false
	}
	// No client has the source, so the event happens at its place, for those who would have seen it there.
	e.Class = d.class
	e.Access.Facts = d.facts
	if within(d.position, math.MaxFloat64) {
		e.Cell = s.Grid.CellOf(d.position.XY())
	}
	if a := s.Access(id); a != nil {
		e.Access.Rules = a.Rules
	}
	return true
}
