// Package mirror applies a server's frames to a client's world.
package mirror

import (
	"fmt"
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
