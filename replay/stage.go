package replay

import (
	"fmt"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/replay/internal/scene"
)

// stage publishes a scene as a server publishes a world, with the ids and the encoded values as they were recorded.
// Clients see a server whose clock runs on evenly: a pause is legs at rest, and a seek is teleports.
type stage struct {
	store *page.Store
	// shown holds the entities that the store has, by id.
	shown     []*scene.Entity
	templates map[string]int
	overview  *scene.Overview
	// rate is that of the published legs.
	rate float64
	data bitio.Writer
	// limit bounds the store's rows, which outlast the parts that they were made for. err is why this tick left something out.
	limit int
	err   error
	// leaving are dismissed once the tick is sealed, since their last records need a page.
	leaving []leaving
}

type leaving struct {
	id  uint32
	why wire.Reason
}

// publish makes the store's next tick show a scene at a moment.
func (g *stage) publish(store *page.Store, s *scene.Scene, m moment) error {
	g.store, g.err = store, nil
	store.Begin(m.now)
	g.data.Reset()
	if more := len(s.Entities) - len(g.shown); more > 0 {
		g.shown = append(g.shown, make([]*scene.Entity, more)...)
		store.GrowToID(uint32(len(g.shown) - 1))
	}
	for i, was := range g.shown {
		id := uint32(i)
		switch e := s.Entity(id); {
		case was == nil && e == nil:
		case was == nil:
			g.enter(id, e, s, m)
		case e == nil || e != was && e.Template.Name != was.Template.Name:
			// Another that has the same id enters in the next tick.
			if was.Left == wire.Destroyed {
				g.update(id, was, s, m)
			}
			g.leaving = append(g.leaving, leaving{id, was.Left})
			g.shown[id] = nil
		default:
			if e != was {
				g.shown[id], e.Moved, e.Snapped, e.Changed = e, true, true, true
			}
			g.update(id, e, s, m)
		}
	}
	g.rate = m.rate
	for _, event := range s.Events {
		store.Events = append(store.Events, page.Event{Item: event, Reliable: true, To: audience.Everyone})
	}
	g.count(s.Overview)
	store.Seal()
	for _, l := range g.leaving {
		store.Dismiss(l.id, l.why)
	}
	g.leaving = g.leaving[:0]
	return g.err
}

func (g *stage) enter(id uint32, e *scene.Entity, s *scene.Scene, m moment) {
	store := g.store
	template, known := g.templates[e.Template.Name]
	if !known {
		if template = len(store.Templates); template == wire.MaxTemplates {
			g.err = fmt.Errorf("more than %d templates", wire.MaxTemplates)
			return
		}
		store.Templates = append(store.Templates, page.Template{Name: e.Template.Name, Placed: e.Template.Placed})
		g.templates[e.Template.Name] = template
	}
	store.Add(id, template)
	g.shown[id], e.Moved, e.Changed = e, true, true
	g.update(id, e, s, m)
	// Every client sees everything, so cells only have to spread the pages out.
	store.Place(id, page.Cell{X: int64(id / 64)}, lod.Normal)
}

func (g *stage) update(id uint32, e *scene.Entity, s *scene.Scene, m moment) {
	s.Advance(e, m.tick) // retime keeps any result within the limits
	if e.Moved || m.rate != g.rate || m.rate != 0 && m.rate != 1 && m.strays(&g.store.Legs[0][id], &e.Whole) {
		g.move(id, e, m)
	}
	if e.Changed {
		g.change(id, e.Parts)
	}
	e.Moved, e.Snapped, e.Changed = false, false, false
}

func (g *stage) move(id uint32, e *scene.Entity, m moment) {
	published, leg := &g.store.Entities[id], &g.store.Legs[0][id]
	next, faces := m.retime(&e.Whole)
	if published.Live() {
		old := *leg
		if !old.Driven() {
			old.Tick, old.Pos, old.Heading = m.now, leg.At(m.now), leg.HeadingAt(m.now)
		}
		if old == next && published.Placed == e.Placed && published.Faces == faces {
			return
		}
		if g.store.Reset(id); e.Snapped {
			g.store.EnsureExtra(id).Teleported = m.now + 1
		}
	}
	*leg, published.Placed, published.Faces = next, e.Placed, faces
}

// change makes an entity's rows some parts.
func (g *stage) change(id uint32, parts []scene.Part) {
	store, published := g.store, &g.store.Entities[id]
	rows := store.Rows(published)
	for i := range rows {
		if _, kept := scene.Find(parts, rows[i].Part); !kept && !rows[i].Gone() {
			store.SetGone(&rows[i])
			g.tell(id, &rows[i])
		}
	}
	for _, p := range parts {
		if store.RowRoom() > g.limit {
			g.err = fmt.Errorf("its components would take more than the limit of %d MiB", g.limit>>20)
			return
		}
		if row := store.Row(published, int(p.Index)); row.Gone() || !p.Is(store.Data(row), row.Bits()) {
			store.SetData(row, p.Data, int(p.Bits))
			g.tell(id, row)
		}
	}
}

// tell passes a row's new value on to the clients that hold the entity.
func (g *stage) tell(id uint32, row *page.Row) {
	store, published := g.store, &g.store.Entities[id]
	store.Trim(row)
	if row.Implied, published.Custom = row.Gone(), true; !published.Live() {
		return
	}
	from := g.data.Len()
	store.WriteRow(&g.data, row)
	store.Records = append(store.Records, page.Record{Item: wire.NewItem(id, &g.data, from), Run: wire.Entries, Key: row.Part})
}

// count publishes an overview, if it is new.
func (g *stage) count(o *scene.Overview) {
	if o == g.overview {
		return
	}
	if g.overview = o; o == nil {
		g.store.Census.Groups = nil
		return
	}
	census := &page.Census{Side: o.Side}
	for _, c := range o.Counts {
		census.Groups = append(census.Groups, page.Group{Count: c})
	}
	slices.SortFunc(census.Groups, func(a, b page.Group) int { return a.Compare(b.Square) })
	census.Groups = slices.CompactFunc(census.Groups, func(a, b page.Group) bool { return a.Square == b.Square })
	g.store.Census = census
}
