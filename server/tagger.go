package server

import (
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/publish"
	"github.com/dunlin-net/dunlin/lod"
)

// tagger gives each entity that is lod.Tagged the tag of its nearest viewer.
type tagger struct {
	world     *ecs.World
	publisher *publish.Publisher
	query     *ecs.Query
	tags      [offLevel + 1]ecs.ID
	// pages is by page index.
	pages []nearness
	near  []*page.Page
}

// The levels are the first bands, and then off.
const lowLevel, offLevel = 2, 3

// nearness is the level of the viewer nearest to a page, and the slots that any has pinned.
type nearness struct {
	level  uint8
	pinned uint64
}

func newTagger(w *ecs.World, p *publish.Publisher) *tagger {
	return &tagger{
		world: w, publisher: p, query: ecs.NewQuery(w, ecs.All[lod.Tagged]()),
		tags: [...]ecs.ID{ecs.IDOf[lod.High](w), ecs.IDOf[lod.Medium](w), ecs.IDOf[lod.Low](w), ecs.IDOf[lod.Off](w)},
	}
}

func (t *tagger) run(players []*Player) {
	if t.query.Count() == 0 {
		return
	}
	s := t.publisher.Store
	t.pages = slices.Grow(t.pages[:0], len(s.Pages))[:len(s.Pages)]
	for i, p := range s.Pages {
		t.pages[i] = nearness{level: offLevel}
		if p.Class == page.Global && len(players) > 0 {
			t.pages[i].level = 0
		}
	}
	for _, p := range players {
		t.addSight(&p.session.Sight)
	}
	t.query.Chunks(func(c *ecs.Chunk) {
		has := 0
		for level, id := range t.tags {
			if first, _ := c.Pointer(id); first != nil {
				has |= 1 << level
			}
		}
		for _, e := range c.Entities() {
			if level := t.level(e); has != 1<<level {
				t.retag(e, has, level)
			}
		}
	})
}

func (t *tagger) addSight(sight *page.Sight) {
	s := t.publisher.Store
	for i := range sight.Views {
		t.near = s.Near(t.near[:0], sight.Views[i].Area)
		for _, p := range t.near {
			if n := &t.pages[p.Index]; n.level > 0 {
				band, _ := s.BandIn(&sight.Views[i], p.Cell)
				n.level = min(n.level, band, lowLevel)
			}
		}
	}
	for id := range sight.Pins {
		e := &s.Entities[id]
		t.pages[s.PageOf(e).Index].pinned |= 1 << e.Slot
	}
}

func (t *tagger) level(e ecs.Entity) int {
	_, state := t.publisher.Published(e)
	if state == nil {
		return offLevel
	}
	n := t.pages[t.publisher.Store.PageOf(state).Index]
	if n.pinned&(1<<state.Slot) != 0 {
		return 0
	}
	return int(n.level)
}

func (t *tagger) retag(e ecs.Entity, has, level int) {
	for old, id := range t.tags {
		if old != level && has&(1<<old) != 0 {
			t.world.RemoveID(e, id)
		}
	}
	t.world.AddID(e, t.tags[level])
}
