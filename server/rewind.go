package server

import (
	"cmp"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/publish"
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
	r := p.players.rewind
	id, _ := p.players.publisher.Published(e)
	t := r.trailOf(p, id)
	if t == nil {
		return pose, false
	}
	m := r.moment(&p.screen)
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
	r, s := p.players.rewind, p.players.store
	if len(r.trails.all) == 0 {
		return dst
	}
	m, line, start := r.moment(&p.screen), newSegment(from, to), len(dst)
	// Smoothing reaches further back than the moment does, by up to the time of a style.
	var slowest float64
	r.query.Chunks(func(c *ecs.Chunk) { slowest = max(slowest, styleOr(ecs.ChunkShared[smooth.Style](c)).Time) })
	span := max(m.now-m.shown+m.lag, m.now-r.clock.history.At(s.Format.Seconds(m.heard)), m.late) + slowest*m.speed
	// One pass in order of memory is quicker than looking up the entities of the pages in view.
	for i, unit := 0, 1/s.Format.Scale; i < len(r.trails.all); i++ {
		t := &r.trails.all[i]
		// A curved leg is not straight, but then the reach is infinite.
		now := geom.Vec3{X: float64(t.leg.Pos[0]), Y: float64(t.leg.Pos[1]), Z: float64(t.leg.Pos[2])}.Add(perTick(&t.leg).Scale(float64(s.GameTick - t.leg.Tick)))
		if line.misses(now.Scale(unit), radius+float64(t.jumps)+span*float64(t.speeds)) || r.trailOf(p, t.id) != t {
			continue
		}
		e := p.players.publisher.EntityAt(t.id)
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
	world *ecs.World
	store *page.Store
	clock *gameClock
	// limit is Limits.Rewind.
	limit   time.Duration
	trails  *trails
	query   *ecs.Query
	updates []smooth.Update
}

func newRewind(w *ecs.World, p *publish.Publisher, clock *gameClock, limit time.Duration) *rewind {
	return &rewind{world: w, store: p.Store, clock: clock, limit: limit, trails: newTrails(w, p, limit), query: ecs.NewQuery(w, ecs.All[Rewindable]())}
}

// trailOf returns an entity's trail in the band that a player sees it in, or nil.
func (r *rewind) trailOf(p *Player, id uint32) *trail {
	sight := &p.session.Sight
	if r.trails.of(id, 0) == nil || p.session.Ended() || !sight.Sees(r.store, id) {
		return nil
	}
	return r.trails.of(id, sight.LegBandOf(r.store, id))
}

var usualStyle = smooth.Extrapolated()

func styleOr(style *smooth.Style) *smooth.Style { return cmp.Or(style, &usualStyle) }

func (r *rewind) recall(p *Player, e ecs.Entity, t *trail, m *moment) (pose motion.Drawn, ok bool) {
	ahead := p.session.Viewer.MaySeePlans(r.trails.store.Access(t.id))
	r.updates = r.trails.updates(r.updates[:0], t, m, ahead)
	if len(r.updates) == 0 || e == p.Hero() {
		return pose, false
	}
	style := *styleOr(ecs.Shared[smooth.Style](r.world, e))
	style.Time *= m.speed
	return style.Recall(r.updates, m.shown, min(m.lag, m.shown-style.Time-m.oldest)), true
}

// screen is what a player claims to have had on screen at its latest input.
type screen struct {
	claim wire.Moment
	known bool
}

// note takes a claim in a game tick. It can neither go back nor get ahead of the server.
func (c *screen) note(m wire.Moment, s *page.Store, tick int64) {
	m.Shown = min(max(m.Shown, c.claim.Shown), s.Format.Time(tick))
	m.Heard = min(max(m.Heard, c.claim.Heard), s.Tick)
	c.claim, c.known = m, true
}

// moment is a claim in seconds of the game's time, cut down so that no part of it reaches back before oldest.
type moment struct {
	now, oldest, shown, late, lag float64
	speed                         float64
	heard                         int64
}

func (r *rewind) moment(c *screen) moment {
	s := r.store
	claim, first := c.claim, s.Tick+1-s.Format.Ticks(r.limit)
	if !c.known {
		claim = wire.Moment{Shown: s.Format.Time(s.GameTick), Heard: s.Tick}
	}
	speed := r.clock.history.Speed()
	oldest := r.clock.history.At(s.Format.Seconds(first))
	shown := max(claim.Shown.Seconds(), oldest)
	return moment{
		now: s.Format.Seconds(r.clock.tick), oldest: oldest, shown: shown, speed: speed,
		late: min(speed*claim.Late.Seconds(), shown-oldest), lag: speed * claim.Lag.Seconds(), heard: max(claim.Heard, first),
	}
}
