package server

import (
	"cmp"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/smooth"
)

// Rewindable is a tag for the entities that Player.Drawn and Player.DrawnAlong know of.
// If clients give them another smooth.Style than the default, give them that here too.
type Rewindable struct{}

// Drawn returns the pose that an entity had on the player's screen when its latest input was made, at
// most Limits.Rewind ago. ok is false unless the entity is Rewindable, the player had heard of it by
// then and still sees it, and it is not the player's own hero.
func (p *Player) Drawn(e ecs.Entity) (pose motion.Drawn, ok bool) {
	r := p.server.rewind
	id, _ := p.server.publisher.Published(e)
	t := r.trailOf(p, id)
	if t == nil {
		return pose, false
	}
	m := p.screen.moment(p.server)
	return r.recall(p, e, t, &m)
}

// Hit is an entity that was drawn near a segment. It is a plain value.
type Hit struct {
	Entity ecs.Entity
	Drawn  motion.Drawn
	// Along is the distance from the start of the segment to its point nearest the entity.
	Along float64
}

// DrawnAlong appends the entities that Drawn puts within a radius of a segment, in order along it.
func (p *Player) DrawnAlong(dst []Hit, from, to geom.Vec3, radius float64) []Hit {
	r, s := p.server.rewind, p.server.publisher.Store
	if len(r.trails.all) == 0 {
		return dst
	}
	m, line, start := p.screen.moment(p.server), newSegment(from, to), len(dst)
	// Smoothing reaches further back than the moment does, by up to the time of a style.
	var slowest float64
	r.query.Chunks(func(c *ecs.Chunk) { slowest = max(slowest, styleOr(ecs.ChunkShared[smooth.Style](c)).Time) })
	span := max(s.Format.Seconds(s.Tick+1)-m.shown+m.lag, s.Format.Seconds(s.Tick+1-m.heard), m.late) + slowest
	// One pass in order of memory is quicker than looking up the entities of the pages in view.
	for i, unit := 0, 1/s.Format.Scale; i < len(r.trails.all); i++ {
		t := &r.trails.all[i]
		// A driven leg is not straight, but then the reach is infinite.
		now := geom.Vec3{X: float64(t.leg.Pos[0]), Y: float64(t.leg.Pos[1]), Z: float64(t.leg.Pos[2])}.Add(perTick(&t.leg).Scale(float64(s.Tick - t.leg.Tick)))
		if line.misses(now.Scale(unit), radius+float64(t.jumps)+span*float64(t.speeds)) || r.trailOf(p, t.id) != t {
			continue
		}
		e := p.server.publisher.Entity(t.id)
		if pose, ok := r.recall(p, e, t, &m); ok {
			if along, off := line.nearest(pose.Position); off <= radius {
				dst = append(dst, Hit{e, pose, along})
			}
		}
	}
	slices.SortStableFunc(dst[start:], func(a, b Hit) int { return cmp.Compare(a.Along, b.Along) })
	return dst
}

type segment struct {
	from, direction geom.Vec3
	length          float64
}

func newSegment(from, to geom.Vec3) segment {
	s := segment{from: from, length: to.Sub(from).Len()}
	if s.length > 0 {
		s.direction = to.Sub(from).Scale(1 / s.length)
	}
	return s
}

// nearest returns how far along the segment it comes nearest to a point, and the distance there.
func (s *segment) nearest(p geom.Vec3) (along, off float64) {
	d := p.Sub(s.from)
	along = min(max(d.Dot(s.direction), 0), s.length)
	return along, d.Sub(s.direction.Scale(along)).Len()
}

// misses is a quick test that a point is further than reach from the segment. It may be false though the point is.
func (s *segment) misses(p geom.Vec3, reach float64) bool {
	d := p.Sub(s.from)
	along := d.Dot(s.direction)
	return d.Dot(d)-along*along > reach*reach+1e-12*along*along || along < -reach || along > s.length+reach
}

// rewind works out what players had on screen.
type rewind struct {
	trails  *trails
	query   *ecs.Query
	updates []smooth.Update
	// bands is by page index, for one player as of one tick.
	bands       []bubble.Nearness
	bandsPlayer *Player
}

func newRewind(s *Server) *rewind {
	return &rewind{trails: newTrails(s), query: ecs.NewQuery(s.world, ecs.All[Rewindable]())}
}

// record follows each tick's replication.
func (r *rewind) record(w *ecs.World) {
	r.trails.record(w)
	r.bandsPlayer = nil
}

// trailOf returns an entity's trail in the band that a player sees it in, or nil.
func (r *rewind) trailOf(p *Player, id uint32) *trail {
	if r.trails.of(id, 0) == nil || p.session.ended() || !p.bubble.Wants(id) {
		return nil
	}
	s := r.trails.store
	if r.bandsPlayer != p {
		r.bands, r.bandsPlayer = slices.Grow(r.bands[:0], len(s.Pages))[:len(s.Pages)], p
		clear(r.bands)
		p.bubble.AddNearness(r.bands)
	}
	e := &s.Entities[id]
	band, _ := r.bands[s.PageOf(e).Index].Band(e.Slot)
	return r.trails.of(id, min(band, len(s.Bands)-1))
}

var usualStyle = smooth.Extrapolated()

func styleOr(style *smooth.Style) *smooth.Style { return cmp.Or(style, &usualStyle) }

func (r *rewind) recall(p *Player, e ecs.Entity, t *trail, m *moment) (pose motion.Drawn, ok bool) {
	ahead := p.bubble.Viewer().Foresees(r.trails.store.Access(t.id))
	if r.updates = r.trails.updates(r.updates[:0], t, m, ahead); len(r.updates) == 0 || e == p.Hero() {
		return pose, false
	}
	style := styleOr(ecs.Shared[smooth.Style](p.server.world, e))
	return style.Recall(r.updates, m.shown, min(m.lag, m.shown-style.Time-m.oldest)), true
}

// screen is what a player claims to have had on screen at its latest input.
type screen struct {
	claim wire.Moment
	known bool
}

// note takes a claim, which can neither go back nor get ahead of the server.
func (c *screen) note(m wire.Moment, s *Server) {
	m.Shown = min(max(m.Shown, c.claim.Shown), s.format.Time(s.tick))
	m.Heard = min(max(m.Heard, c.claim.Heard), s.tick-1)
	c.claim, c.known = m, true
}

// moment is a claim in seconds, cut down so that no part of it reaches back before oldest.
type moment struct {
	oldest, shown, late, lag float64
	heard                    int64
}

func (c *screen) moment(s *Server) moment {
	claim, first := c.claim, s.tick-s.format.Ticks(s.options.Limits.Rewind)
	if !c.known {
		claim = wire.Moment{Shown: s.format.Time(s.tick - 1), Heard: s.tick - 1}
	}
	oldest := s.format.Seconds(first)
	shown := max(claim.Shown.Seconds(), oldest)
	return moment{oldest: oldest, shown: shown, late: min(claim.Late.Seconds(), shown-oldest), lag: claim.Lag.Seconds(), heard: max(claim.Heard, first)}
}
