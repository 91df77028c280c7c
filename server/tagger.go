package server

import (
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
	"github.com/dunlin-net/dunlin/lod"
)

// tagger gives each entity that is lod.Tagged the tag of its nearest viewer.
type tagger struct {
	server *Server
	query  *ecs.Query
	tags   [4]ecs.ID // High to Off
	pages  []bubble.Nearness
}

func newTagger(s *Server) *tagger {
	w := s.world
	return &tagger{
		server: s, query: ecs.NewQuery(w, ecs.All[lod.Tagged]()),
		tags: [4]ecs.ID{ecs.IDOf[lod.High](w), ecs.IDOf[lod.Medium](w), ecs.IDOf[lod.Low](w), ecs.IDOf[lod.Off](w)},
	}
}

func (t *tagger) run() {
	if t.query.Count() == 0 {
		return
	}
	s := t.server
	n := len(s.publisher.Store.Pages)
	t.pages = slices.Grow(t.pages[:0], n)[:n]
	clear(t.pages)
	for _, p := range s.door.players {
		p.bubble.AddNearness(t.pages)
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

func (t *tagger) level(e ecs.Entity) int {
	if _, state := t.server.publisher.Published(e); state != nil {
		if band, ok := t.pages[t.server.publisher.Store.PageOf(state).Index].Band(state.Slot); ok {
			return min(band, 2)
		}
	}
	return 3
}

func (t *tagger) retag(e ecs.Entity, has, level int) {
	for old, id := range t.tags {
		if old != level && has&(1<<old) != 0 {
			t.server.world.RemoveID(e, id)
		}
	}
	t.server.world.AddID(e, t.tags[level])
}
