package publish

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/vision"
	"github.com/dunlin-net/dunlin/motion"
)

// A memory is a copy of a fog.Remembered entity, made when a team loses sight of it. It is an entity of the store
// but not of the world, with the network id of the original. No viewer may ever see two of them, or one and the original.
type memory struct {
	id uint32
	// teams are those whose last look it is. outdone are those that have had a later one, so their allies go by that.
	teams, outdone audience.Teams
	target         vision.Target
	since          float64
	// fresh says that it has yet to be placed, in a page of a class.
	fresh bool
	class page.Class
	pose  motion.Frame
}

// subject is a fog.Remembered entity, for as long as it lives or any team remembers it.
type subject struct {
	entity ecs.Entity
	id     uint32
	// These are as of the last Publish. seen has the entity's own team too.
	seen   audience.Teams
	target vision.Target
	access page.Access
	// tick is the last in which it was found to be alive and remembered.
	tick     int64
	dead     bool
	memories []*memory
	// changed says that the memories' access has to be worked out again.
	changed bool
}

// memories has all the subjects of a world.
type memories struct {
	query *ecs.Query1[replica]
	// all are in the order in which they came, so that a run replays.
	all  []*subject
	byID map[uint32]*subject
	// forgotten are the ids of those that nobody has held since the last tick.
	forgotten []uint32
	// restored are those of a save, until the first Publish.
	restored []Memory
	// part is that of fog.Memory, or −1.
	part    int
	targets []vision.Target
	teams   []audience.Teams
}

func (p *Publisher) initMemories() {
	p.memories = memories{
		query: ecs.NewQuery1[replica](p.world, ecs.All[fog.Remembered](), ecs.All[fog.Covered](), ecs.All[audience.Seen]()),
		byID:  map[uint32]*subject{},
		part:  -1,
	}
	for _, t := range p.types {
		if t.Go == reflect.TypeFor[fog.Memory]() {
			p.memories.part = t.first
		}
	}
}

func (p *Publisher) subjectOf(e ecs.Entity, id uint32) *subject {
	s := p.memories.byID[id]
	if s == nil {
		s = &subject{entity: e, id: id}
		p.memories.all, p.memories.byID[id] = append(p.memories.all, s), s
	}
	return s
}

func teamsOf(f *page.Facts) audience.Teams {
	teams := f.Seen
	if f.HasTeam {
		teams.Add(f.Team)
	}
	return teams
}

// remember comes before anything else of a tick is published, so the store is still what the teams last saw, at a time.
func (w *worker) remember(before float64) {
	ms := &w.memories
	for _, id := range ms.forgotten {
		w.Store.Dismiss(id, wire.Hidden)
		w.ids.returnSpare(id)
	}
	ms.forgotten = ms.forgotten[:0]
	w.restoreMemories()
	ms.query.Chunks(func(c *ecs.Chunk, rs []replica) {
		seen, teams := ecs.Column[audience.Seen](c), ecs.Column[audience.Team](c)
		for i, e := range c.Entities() {
			now := seen[i].By
			if teams != nil {
				now.Add(teams[i])
			}
			s := w.subjectOf(e, rs[i].id)
			w.look(s, now, before)
			at, _ := motion.Locate(w.world, e, w.Store.Now())
			s.tick, s.target = w.Store.Tick+1, w.Fog.TargetOf(e, at)
		}
	})
	for i := range w.deaths.all {
		if d := &w.deaths.all[i]; ms.byID[d.id] != nil {
			w.look(ms.byID[d.id], teamsOf(&d.facts), before)
		}
	}
	w.lookAtPlaces()
}

// look takes in which teams see a subject now.
func (w *worker) look(s *subject, now audience.Teams, before float64) {
	if now == s.seen {
		return
	}
	if lost := s.seen.Without(now); lost != (audience.Teams{}) && w.Store.Entities[s.id].Live() && w.Store.Entities[s.id].Placed {
		s.memories = append(s.memories, w.snapshot(s, lost, before))
	}
	for _, m := range s.memories {
		m.teams, m.outdone = m.teams.Without(now), m.outdone.Or(now)
	}
	s.seen, s.changed = now, true
}

// snapshot copies a subject's published state.
func (w *worker) snapshot(s *subject, teams audience.Teams, time float64) *memory {
	store := w.Store
	m := w.newMemory(s, int(store.Entities[s.id].Template), time)
	m.teams, m.target, m.pose = teams, s.target, w.publishedPose(s.id, time)
	m.class = store.PageOf(&store.Entities[s.id]).Class
	w.access(m.id).Facts = store.Access(s.id).Facts
	for part := range store.Format.Parts {
		if row := *store.Row(&store.Entities[s.id], part); !row.Gone() && part != w.memories.part {
			w.change(m.id, store.Row(&store.Entities[m.id], part), store.Data(&row), false)
		}
	}
	return m
}

func (p *Publisher) publishedPose(id uint32, time float64) motion.Frame {
	s := p.Store
	leg, spin := s.Motion(id, 0)
	if x := s.Extra(id); x != nil && x.HasUnplanned {
		leg = x.Unplanned
	}
	known := s.Format.Motion(leg, s.Entities[id].Faces)
	pose := motion.Frame{Position: known.PositionAt(time), Heading: known.HeadingAt(time)}
	if spin != nil {
		pose.Rotation = spin.RotationAt(time)
	}
	return pose
}

func (w *worker) newMemory(s *subject, template int, since float64) *memory {
	m := &memory{id: w.ids.takeSpare(), since: since, fresh: true}
	w.Store.Add(m.id, w.Store.Entities[s.id].NetID, template)
	w.completeRows(m.id)
	if w.memories.part >= 0 {
		w.replace(m.id, w.memories.part, unsafe.Pointer(&fog.Memory{Since: since}))
	}
	return m
}

// completeRows gives an entity a row for every part. So a client that is handed it in place of another
// is told of all that it lacks, and cannot tell what it has ever had.
func (w *worker) completeRows(id uint32) {
	e := &w.Store.Entities[id]
	for part := 0; len(w.Store.Rows(e)) < len(w.Store.Format.Parts); part++ {
		if _, found := page.FindRow(w.Store.Rows(e), part); !found {
			w.change(id, w.Store.Row(e, part), bitio.Span{}, true)
		}
	}
}

// lookAtPlaces has teams forget what they can see is no longer there.
func (w *worker) lookAtPlaces() {
	ms := &w.memories
	ms.targets = ms.targets[:0]
	for _, s := range ms.all {
		for _, m := range s.memories {
			ms.targets = append(ms.targets, m.target)
		}
	}
	if len(ms.targets) == 0 {
		return
	}
	ms.teams = slices.Grow(ms.teams[:0], len(ms.targets))[:len(ms.targets)]
	w.Fog.SeenBy(ms.targets, ms.teams)
	looking := ms.teams
	for _, s := range ms.all {
		for i, m := range s.memories {
			if news := looking[i].Without(m.outdone); news != (audience.Teams{}) {
				m.teams, m.outdone, s.changed = m.teams.Without(news), m.outdone.Or(news), true
			}
		}
		looking = looking[len(s.memories):]
	}
}

// publishMemories follows the publishing of the subjects' own access.
func (w *worker) publishMemories() {
	ms := &w.memories
	ms.all = slices.DeleteFunc(ms.all, func(s *subject) bool {
		if w.Store.Entities[s.id].Live() {
			w.follow(s)
		}
		ended := !s.dead && s.tick != w.Store.Tick+1
		if s.changed || ended {
			w.showMemories(s, ended)
		}
		if !ended && (!s.dead || len(s.memories) > 0) {
			return false
		}
		if delete(ms.byID, s.id); s.dead {
			w.ids.retire(s.entity, s.id)
		}
		return true
	})
}

// follow takes in who has the right to see a subject itself.
func (w *worker) follow(s *subject) {
	w.completeRows(s.id)
	if a := w.Store.Access(s.id); a.Facts != s.access.Facts || !slices.Equal(a.Rules, s.access.Rules) {
		s.access.Facts, s.access.Rules, s.changed = a.Facts, append(s.access.Rules[:0], a.Rules...), true
	}
}

func (w *worker) showMemories(s *subject, ended bool) {
	s.changed = false
	s.memories = slices.DeleteFunc(s.memories, func(m *memory) bool {
		if ended || !s.access.Secret {
			m.teams = audience.Teams{}
		}
		a := w.access(m.id)
		a.Secret, a.Veiled, a.Remembered, a.Memory, a.Seen = true, true, true, true, m.teams
		a.Rules = s.rulesFor(a.Rules[:0], m)
		if m.fresh {
			w.placeMemory(m)
		}
		w.Store.Touch(m.id)
		if m.teams != (audience.Teams{}) {
			return false
		}
		w.memories.forgotten = append(w.memories.forgotten, m.id)
		return true
	})
}

// rulesFor appends the rules that hide a memory from all who see its subject, or know better, or may not know.
func (s *subject) rulesFor(rules []page.Rule, m *memory) []page.Rule {
	for _, r := range s.access.Rules {
		if r.Fields == "" {
			rules = append(rules, page.Rule{Audience: r.Audience, Hides: true})
		}
	}
	if s.access.HasOwner {
		rules = append(rules, page.Rule{Audience: s.access.Owner, Hides: true})
	}
	for team := range m.outdone.All() {
		rules = append(rules, page.Rule{Audience: team, Hides: true})
	}
	slices.SortFunc(rules, page.CompareRules)
	return slices.Compact(rules)
}

func (w *worker) placeMemory(m *memory) {
	s := w.Store
	m.fresh = false
	for band := range s.Legs {
		s.Legs[band][m.id] = wire.Leg{Tick: s.GameTick, Pos: w.snap(m.pose.Position, s.Format.Grains[band].Resting), Heading: wire.AngleOf(m.pose.Heading)}
	}
	x := s.EnsureExtra(m.id)
	x.Spins = w.restingSpins(x.Spins, m.pose.Rotation)
	s.Entities[m.id].Placed = true
	s.Place(m.id, s.Grid.CellOf(m.pose.Position.XY()), m.class)
}

// Recollection is a viewer's memory of an entity.
type Recollection struct {
	// ID is the memory's in the store, and Entity is the original, which may be dead.
	ID     uint32
	Entity ecs.Entity
	At     geom.Vec3
	Since  float64
}

// Recall returns the memory that a viewer has of the entity with an id, or the zero value.
func (p *Publisher) Recall(id uint32, v *page.Viewer) Recollection {
	if s := p.memories.byID[id]; s != nil {
		for _, m := range s.memories {
			if v.Sees(p.Store.Access(m.id)) {
				return Recollection{m.id, s.entity, m.pose.Position, m.since}
			}
		}
	}
	return Recollection{}
}

// LatestMemory returns the id of the newest memory of the entity with an id, or 0.
func (p *Publisher) LatestMemory(id uint32) uint32 {
	if s := p.memories.byID[id]; s != nil && len(s.memories) > 0 {
		return s.memories[len(s.memories)-1].id
	}
	return 0
}

// Original returns the id of the entity that a memory is of. Any other id is its own.
func (p *Publisher) Original(id uint32) uint32 {
	if int(id) < len(p.Store.Entities) && p.Store.Access(id) != nil && p.Store.Access(id).Memory {
		return p.Find(p.Store.Entities[id].NetID)
	}
	return id
}

// Remembered yields the entities that any team remembers, in a fixed order.
func (p *Publisher) Remembered(yield func(ecs.Entity) bool) {
	for _, s := range p.memories.all {
		if len(s.memories) > 0 && !yield(s.entity) {
			return
		}
	}
}
