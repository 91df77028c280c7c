// Package mirror applies a server's frames to a client's world.
package mirror

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/receive/smoothing"
	"github.com/dunlin-net/dunlin/smooth"
)

// Mirror is a client's copy of what its bubble holds. It belongs to the world's goroutine.
type Mirror struct {
	// Attached, if not nil, returns the client's own parts for a template.
	Attached func(template string) []any
	// Notices lists what has happened since the last Sweep, in order.
	Notices []Notice
	// Complete says that nothing in view is still to come.
	Complete bool
	// Newest is the latest tick heard of, or negative.
	Newest int64
	// Overview is the latest that has arrived whole.
	Overview Overview
	// MaxMemory is as in client.Options.
	MaxMemory int64

	world          *ecs.World
	format         *wire.Format
	smoother       *smooth.Smoother
	remoteSmoother smoothing.Remote // of the smoother
	remotes        ecs.Access[remote]
	types          []storedType // by type
	// maxCount bounds the entities and the notices, which cost far more memory than the bits that announce them.
	maxCount int
	memory   memory

	byID         map[uint32]*heldEntity
	freeEntities []*heldEntity
	templates    map[uint32]*template
	// departed are the entities that have left, and stay in the world until Sweep.
	departed map[uint32]ecs.Entity
	// previewed have early corrections, and planned have plans. Each may list some that no longer do.
	previewed, planned []*heldEntity
	freePreviews       [][]preview
	references         referenceIndex
	tracker            fieldTracker
	eventData          []byte

	// sweeps counts the client's frames.
	sweeps uint64

	records       wire.RecordReader
	eventReader   bitio.Reader
	pendingCounts []wire.Count // of the overview under way
	// tick is that of the frame being applied, and appliedTick the latest whose frames have all been.
	tick, appliedTick int64
	arrival           float64
	// entering is the entity that onSpawn fills in.
	entering *heldEntity
	onSpawn  func(int, ecs.Entity)
}

// heldEntity is what a client keeps about an entity, beside its components.
type heldEntity struct {
	id     uint32
	entity ecs.Entity
	// Whole is its motion as of the stream, and previews what has overtaken that.
	wire.Whole
	previews []preview
	// Its plans have been shown up to the time shownUntil. nextPlanAt is when another is due, or infinite.
	shownUntil, nextPlanAt float64
	// parts are those that it has of the components that come in several.
	parts      []uint16
	references []fieldReferences
	heaps      []fieldHeap

	isPreviewed, isPlanned bool
}

// remote is the component of every entity that came from the server.
type remote struct {
	id       uint32
	template *template
	// heapBytes is what its strings and slices have been charged.
	heapBytes int64
}

// New returns a mirror that fills a world, and moves its entities through a smoother.
func New(w *ecs.World, f *wire.Format, s *smooth.Smoother) *Mirror {
	m := &Mirror{
		Newest: -1, world: w, format: f, smoother: s, remoteSmoother: smoothing.RemoteOf(s), remotes: ecs.NewAccess[remote](w), types: newStoredTypes(w, f),
		byID: map[uint32]*heldEntity{}, templates: map[uint32]*template{}, departed: map[uint32]ecs.Entity{}, appliedTick: -1,
		maxCount: wire.MaxHeld,
	}
	m.records.Format = f
	m.onSpawn = m.fillEntering
	m.references.byTarget = map[uint32]*reference{}
	m.startMetering()
	return m
}

// extrapolationGrace is how long legs are followed after the next frame was due.
const extrapolationGrace = 750 * time.Millisecond

func (m *Mirror) noteTick(tick int64, at float64) {
	if tick > m.Newest {
		m.remoteSmoother.Heard(m.format.Seconds(tick), at)
		m.Newest = tick
		m.remoteSmoother.SetHorizon(m.format.Seconds(tick+m.format.Ticks(wire.Heartbeat)) + extrapolationGrace.Seconds())
	}
}

// Apply takes the next frame of the stream, which arrived at a server time. After an
// error it takes no more, but the notices of the records before the fault still hold.
func (m *Mirror) Apply(frame []byte, at float64) error {
	r := &m.records
	h := r.Open(frame, m.tick)
	if r.Err() == nil {
		m.tick, m.arrival = h.Tick, max(at, m.format.Seconds(h.Tick))
		m.noteTick(h.Tick, m.arrival)
	}
	// The client's own systems may have moved the server's entities to new columns.
	r.Fail(m.checkMemory())
	for r.Next() {
		told := len(m.Notices)
		m.applyRecord()
		if max(len(m.byID), len(m.Notices)) > m.maxCount {
			r.Fail(fmt.Errorf("more than %d entities, or as many changes at once", m.maxCount))
		}
		// Corrections are most of a steady frame, and take no memory.
		if r.Run != wire.Corrections {
			r.Fail(m.checkMemory())
		}
		if r.Err() != nil {
			m.Notices = m.Notices[:told] // the game must not hear of what was half read
		}
	}
	if err := r.Err(); err != nil {
		return fmt.Errorf("frame of tick %d: %w", h.Tick, err)
	}
	if h.Last {
		m.appliedTick, m.Complete = h.Tick, h.Complete
		m.expirePreviews()
	}
	return nil
}

func (m *Mirror) applyRecord() {
	r := &m.records
	switch r.Run {
	case wire.Origins:
	case wire.Templates:
		m.defineTemplate(r.ID)
	case wire.Enters:
		m.enter(r.ID)
	case wire.Overviews:
		m.addSheet(&r.Sheet)
	case wire.Events:
		m.queueEvent(r.ID)
	default:
		h := m.byID[r.ID]
		switch {
		case h == nil:
			r.Fail(fmt.Errorf("entity %d is not held", r.ID))
		case r.Run == wire.Corrections:
			m.correct(h, &r.Correction)
		case r.Run == wire.Plans:
			m.replan(h, r.Plans)
		case r.Run == wire.Legs:
			m.replaceLeg(h, &r.Motion, r.Snap)
		case r.Run == wire.Entries:
			m.applyEntries(h)
		case r.Run == wire.Leaves:
			m.leave(h, r.Reason)
		}
	}
}

func (m *Mirror) enter(id uint32) {
	r := &m.records
	t := m.templates[r.Template]
	if t == nil {
		r.Fail(fmt.Errorf("entity %d enters with an unknown template", id))
		return
	}
	if m.byID[id] != nil {
		r.Fail(fmt.Errorf("an entity enters as %d, which is not a free id", id))
		return
	}
	if len(m.freeEntities) == 0 {
		batch := make([]heldEntity, 64)
		for i := range batch {
			m.freeEntities = append(m.freeEntities, &batch[i])
		}
	}
	h := m.freeEntities[len(m.freeEntities)-1]
	m.freeEntities = m.freeEntities[:len(m.freeEntities)-1]
	h.id, h.Mode, h.nextPlanAt, h.parts = id, wire.Mode{Placed: t.placed}, math.Inf(1), append(h.parts[:0], t.parts...)
	m.byID[id], m.entering = h, h
	m.references.noteMove(id)
	m.world.SpawnBatch(t.Template, 1, m.onSpawn)
	m.entering = nil
	m.Notices = append(m.Notices, Notice{Kind: Added, Entity: h.entity, Tick: m.tick})
}

// fillEntering reads the rest of an entering entity, before any observer sees it.
func (m *Mirror) fillEntering(_ int, e ecs.Entity) {
	h := m.entering
	h.entity = e
	r := m.remotes.Get(e)
	r.id = h.id
	m.chargeEntity(h, r)
	m.replaceLeg(h, &m.records.Motion, true)
	m.applyEntries(h)
}

func (m *Mirror) leave(h *heldEntity, reason wire.Reason) {
	if reason == wire.Destroyed && h.Placed {
		m.showLastPose(h)
	}
	m.Notices = append(m.Notices, Notice{Kind: Removed, Entity: h.entity, Reason: reason, Tick: m.tick, id: h.id})
	delete(m.byID, h.id)
	m.departed[h.id] = h.entity
	m.dropAllReferences(h)
	m.references.noteMove(h.id)
	h.previews, h.nextPlanAt = h.previews[:0], math.Inf(1)
	m.freeEntities = append(m.freeEntities, h)
}

// Held returns the ids of the entities and the indexes of the templates that it has, in order, and the latest tick whose frames have all been applied.
func (m *Mirror) Held() (ids, templates []uint32, whole int64) {
	return slices.Sorted(maps.Keys(m.byID)), slices.Sorted(maps.Keys(m.templates)), m.appliedTick
}

// NetID returns an entity's network id, or 0 if it did not come from the server.
func (m *Mirror) NetID(e ecs.Entity) uint32 {
	if r := m.remotes.Get(e); r != nil {
		return r.id
	}
	return 0
}

// Entity returns the entity that has a network id, or the zero Entity.
func (m *Mirror) Entity(id uint32) ecs.Entity {
	if h := m.byID[id]; h != nil {
		return h.entity
	}
	return ecs.Entity{}
}

// Template returns the name of the server's template for an entity, or "".
func (m *Mirror) Template(e ecs.Entity) string {
	if r := m.remotes.Get(e); r != nil {
		return r.template.name
	}
	return ""
}
