// Package publish finds what changed in a world, and encodes it into a page.Store
// once, however many clients there are.
package publish

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/carry"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/vision"
	"github.com/dunlin-net/dunlin/motion"
)

// Publisher publishes one world. It belongs to the world's goroutine.
type Publisher struct {
	Store *page.Store
	// HeadingTolerance and RotationTolerance are in radians.
	HeadingTolerance, RotationTolerance float64
	// Present returns the game tick that the world is at, also between two calls of Publish.
	Present func() int64
	// Fog is the world's, for deaths and memories.
	Fog *vision.Fog

	world            *ecs.World
	query            *ecs.Query1[replica]
	newlyRouted      *ecs.Query
	launched, jumped *ecs.Query
	rotations        rotations
	// restoredFacings last until the first Publish after a restore.
	restoredFacings map[ecs.Entity]uint16
	// seats go by id, as far as that of the last rider. seated is valid only during a Publish.
	seats  []*seatState
	seated []seatedRider
	// elapsed is how many game ticks have passed since the last Publish. That is 0 in a pause, and more than 1 in a fast game.
	elapsed int64
	// lead is beatLead if this step is a beat, and else 0.
	lead int32
	// graded says that distance can put an entity in a coarse band, so that it matters which are calm.
	graded bool
	// These go by id.
	habits []habit
	sides  []side
	// priorHeadings are by id, and empty unless the step has several ticks.
	priorHeadings []priorHeading
	// paused says that the game is, and pausing that it was not at the last Publish.
	paused, pausing bool
	// limits are the squares of the bands' tolerances, in position units, less what rounding could add.
	limits      [wire.MaxBands]float64
	replicas    ecs.Access[replica]
	routeStates ecs.Access[routeState]
	ids         ids
	types       []tracked
	workers     []*worker
	detect      func(*ecs.Chunk, []replica)

	mismatches []mismatch
	rules      []ruleChange
	events     []pendingEvent
	// Game code writes events to one of these while the last tick's are read from the other.
	eventData [2]bitio.Writer
	deaths    deaths
	moves     []move
	memories  memories
}

// worker is what one goroutine needs while it passes over chunks.
type worker struct {
	*Publisher
	data, scratch bitio.Writer
	reader        bitio.Reader
	rotation      motion.Rotation
	changes       wire.ChangeWriter
	records       []page.Record
	moved         []move
	touched       []uint32
	regraded      []regrade
	// dismounted are the ids of those that were riders at the last Publish.
	dismounted []uint32
	// toCheck lists the rows of a chunk that failed the fast check.
	toCheck  []int32
	noHabit  habit
	sawSides bool
	clamped  Clamped
	_        [64]byte // keeps neighbours off this cache line
}

// move is an entity's need for another page, or for a leg sent whole, or both.
type move struct {
	cell         page.Cell
	id           uint32
	class        page.Class
	place, reset bool
}

// Clamped are values that had to be clamped to be sent.
type Clamped struct {
	Count int
	// Entity and Err are one example.
	Entity ecs.Entity
	Err    error
}

// New returns a publisher from a world to an empty store. It draws network ids with random.
func New(w *ecs.World, s *page.Store, headingTolerance, rotationTolerance float64, random func() uint64) *Publisher {
	p := &Publisher{
		Store:             s,
		HeadingTolerance:  headingTolerance,
		RotationTolerance: rotationTolerance,
		Present:           func() int64 { return s.GameTick + 1 },
		launched:          ecs.NewQuery(w, ecs.All[replica](), ecs.All[motion.Launch]()),
		jumped:            ecs.NewQuery(w, ecs.All[replica](), ecs.All[motion.Teleported]()),
		Fog:               vision.New(w),
		world:             w,
		query:             ecs.NewQuery1[replica](w),
		replicas:          ecs.NewAccess[replica](w),
		routeStates:       ecs.NewAccess[routeState](w),
		newlyRouted:       ecs.NewQuery(w, ecs.All[replica](), ecs.All[motion.Route](), ecs.None[routeState]()),
		ids:               newIDs(s, random),
		types:             track(w, s.Format),
	}
	p.rotations = newRotations(w, p.types)
	p.initMemories()
	for band, b := range s.Bands {
		limit := b.Tolerance * s.Format.Scale * 0.9999
		p.limits[band] = limit * limit
		p.graded = p.graded || band > 0 && !math.IsInf(b.From, 1)
	}
	for range w.Workers().Count() {
		p.workers = append(p.workers, &worker{Publisher: p})
	}
	p.detect = func(c *ecs.Chunk, rs []replica) {
		w := p.workers[c.Worker()]
		w.detectAccess(c, rs)
		w.detectMotion(c, rs)
		w.detectSpins(c, rs)
		w.detectFields(c, rs)
	}
	ecs.OnAdd(w, p.added)
	ecs.OnRemove(w, p.removed)
	return p
}

// Define makes a template whose entities replicate.
func (p *Publisher) Define(name string, parts ...any) (*ecs.Template, error) {
	if len(name) > wire.MaxTemplateName {
		return nil, fmt.Errorf("template name %.32q… is longer than %d bytes", name, wire.MaxTemplateName)
	}
	if len(p.Store.Templates) == wire.MaxTemplates {
		return nil, fmt.Errorf("template %q: a world has room for %d", name, wire.MaxTemplates)
	}
	marker := replica{id: uint32(len(p.Store.Templates))}
	t, err := p.world.Define(name, append(slices.Clip(parts), marker, drift{})...)
	if err != nil {
		return nil, err
	}
	hasPlace := has[motion.Position](p.world, t) || has[motion.Route](p.world, t)
	published := page.Template{Name: name, Placed: hasPlace}
	published.Rows, err = p.defaults(t)
	p.Store.Templates = append(p.Store.Templates, published)
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Replicates reports whether a template is from Define, or inherits from one that is.
func (p *Publisher) Replicates(t *ecs.Template) bool { return t != nil && has[replica](p.world, t) }

func has[T any](w *ecs.World, t *ecs.Template) bool {
	return t.Value(w.ID(reflect.TypeFor[T]())) != nil
}

func (p *Publisher) added(e ecs.Entity, r *replica) {
	template := int(r.id)
	id, netID := p.ids.assign(e)
	r.id = id
	for int(id) >= len(p.habits) {
		p.habits = page.Append(p.habits, habit{})
	}
	p.habits[id] = habit{}
	p.noteSide(id, &page.Facts{})
	p.Store.Add(id, netID, template)
}

// Publish brings the store up to date with the world, as the given tick. Each of the riders comes after its parent.
func (p *Publisher) Publish(tick int64, riders []carry.Rider) Clamped {
	s := p.Store
	before := s.Now()
	p.begin(tick)
	p.ids.expire()
	for _, w := range p.workers {
		w.reset()
	}
	p.workers[0].remember(before)
	p.workers[0].publishDeaths()
	p.workers[0].matchShadows()
	p.workers[0].applyRules()
	p.takeTeleports()
	p.addRouteStates()
	p.growSides()
	p.workers[0].matchSpinStates()
	p.query.ParallelChunks(p.detect)
	p.restoredFacings = nil
	p.endLaunches()
	p.workers[0].publishSeats(riders)
	p.gatherRecords()
	p.applyMoves()
	p.applyTouches()
	p.applyRegrades()
	p.workers[0].publishMemories()
	p.publishEvents()
	s.Seal()
	p.destroyDead()
	s.TakeCensus()
	return p.totalClamped()
}

func (p *Publisher) begin(tick int64) {
	s := p.Store
	before := s.GameTick
	s.Begin(tick)
	p.elapsed = max(0, s.GameTick-before)
	p.lead = p.leadAt(tick)
	if p.elapsed <= 1 {
		p.priorHeadings = p.priorHeadings[:0]
	}
	paused := s.Tempo.Speed() == 0
	p.pausing = paused && (!p.paused || p.elapsed > 0)
	p.paused = paused
}

// endLaunches takes each motion.Launch away, now that it has been used.
func (p *Publisher) endLaunches() {
	p.launched.Chunks(func(c *ecs.Chunk) {
		for _, e := range c.Entities() {
			ecs.Remove[motion.Launch](p.world, e)
		}
	})
}

// reset forgets what the worker found in the last tick.
func (w *worker) reset() {
	w.data.Reset()
	w.records = page.ResetList(w.records)
	w.moved = page.ResetList(w.moved)
	w.touched = page.ResetList(w.touched)
	w.dismounted = w.dismounted[:0]
	w.regraded = page.ResetList(w.regraded)
	w.clamped = Clamped{}
}

// gatherRecords hands the workers' records to the store. Their order does not reach a client, but for that of one entity's.
func (p *Publisher) gatherRecords() {
	for _, w := range p.workers {
		p.Store.Records = append(p.Store.Records, w.records...)
	}
}

// applyMoves goes in order of id, so that an entity's slot does not depend on which worker found its move.
func (p *Publisher) applyMoves() {
	s := p.Store
	p.moves = page.ResetList(p.moves)
	for _, w := range p.workers {
		p.moves = append(p.moves, w.moved...)
	}
	slices.SortFunc(p.moves, func(a, b move) int { return cmp.Compare(a.id, b.id) })
	for i, m := range p.moves {
		if far := i + 2*prefetch.Lead; far < len(p.moves) {
			prefetch.Value(&s.Entities[p.moves[far].id])
		}
		if near := i + prefetch.Lead; near < len(p.moves) {
			s.PrefetchPage(p.moves[near].id)
			s.PrefetchCell(p.moves[near].cell)
		}
		if m.place {
			s.Place(m.id, m.cell, m.class)
		}
	}
	p.placeRiders()
	for _, m := range p.moves {
		if m.reset {
			s.Reset(m.id)
		}
	}
}

// applyTouches follows applyMoves, since a new entity has no page to mark until then.
func (p *Publisher) applyTouches() {
	for _, w := range p.workers {
		for _, id := range w.touched {
			p.Store.Touch(id)
		}
	}
}

func (p *Publisher) totalClamped() (total Clamped) {
	for _, w := range p.workers {
		if w.clamped.Count > 0 {
			total.Count += w.clamped.Count
			total.Entity = w.clamped.Entity
			total.Err = w.clamped.Err
		}
	}
	return total
}

// record notes that the worker's data from a bit on is a change to an entity.
func (w *worker) record(run wire.Run, id uint32, key, from int) {
	item := wire.NewItem(id, &w.data, from)
	w.records = append(w.records, page.Record{Item: item, Run: run, Key: uint16(key)})
}

// noteClamped counts a value that had to be clamped. explain is called for the first only.
func (w *worker) noteClamped(id uint32, explain func() error) {
	w.clamped.Count++
	if w.clamped.Count == 1 {
		w.clamped.Entity = w.EntityAt(id)
		w.clamped.Err = explain()
	}
}
