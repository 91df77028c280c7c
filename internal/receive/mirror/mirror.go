// Package mirror applies a server's frames to a client's world.
package mirror

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/clock"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/receive/smoothing"
	"github.com/dunlin-net/dunlin/motion"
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
	// Clock is the game's time, as the frames have told it.
	Clock clock.Game
	// Overview is the latest that has arrived whole.
	Overview Overview
	// MaxMemory is as in client.Options.
	MaxMemory int64

	world    *ecs.World
	format   *wire.Format
	smoother *smooth.Smoother
	// remoteSmoother is the side of the smoother that only replication uses.
	remoteSmoother smoothing.Remote
	remotes        ecs.Access[remote]
	// types are in the order of the schema's.
	types []storedType
	// maxCount bounds the entities and the notices, which cost far more memory than the bits that announce them.
	maxCount int
	memory   memory

	byID         map[uint32]*heldEntity
	byHandle     []*heldEntity
	freeEntities []*heldEntity
	templates    map[uint32]*template
	// departed are the entities that have left, and stay in the world until Sweep.
	departed map[uint32]ecs.Entity
	// previewed lists the entities that have early corrections, and some that no longer do.
	previewed    []*heldEntity
	freePreviews [][]preview
	// planned lists the entities that have plans still to show, and some that no longer do.
	planned    []*heldEntity
	references referenceIndex
	tracker    fieldTracker
	// eventData holds the encoded values of the events among the Notices.
	eventData []byte
	// valueReader, scratch and differ are working memory, for values that are not in the frame.
	valueReader bitio.Reader
	scratch     bitio.Writer
	differ      codec.Differ
	// pendingCounts are those of the overview under way.
	pendingCounts []wire.Count
	// sweeps counts the client's frames.
	sweeps uint64

	records wire.RecordReader
	// tick is that of the frame being applied, and gameTick the game's then.
	tick, gameTick int64
	// tempo is that of the newest tick.
	tempo wire.Tempo
	// rotationType is the index of motion.Rotation.
	rotationType int
	// arrival is the server time at which that frame arrived.
	arrival float64
	// appliedTick is the latest tick whose frames have all been applied, or negative.
	appliedTick int64
	// entering is the entity that is being spawned.
	entering *heldEntity
	// onSpawn is fillEntering, bound once so that an enter allocates nothing.
	onSpawn func(int, ecs.Entity)
}

// New returns a mirror that fills a world, and moves its entities through a smoother.
func New(w *ecs.World, f *wire.Format, s *smooth.Smoother) *Mirror {
	m := &Mirror{
		Newest:         -1,
		world:          w,
		format:         f,
		smoother:       s,
		remoteSmoother: smoothing.RemoteOf(s),
		remotes:        ecs.NewAccess[remote](w),
		types:          newStoredTypes(w, f),
		maxCount:       wire.MaxHeld,
		byID:           map[uint32]*heldEntity{},
		templates:      map[uint32]*template{},
		departed:       map[uint32]ecs.Entity{},
		references:     referenceIndex{byTarget: map[uint32]*reference{}},
		records:        wire.RecordReader{Format: f},
		appliedTick:    -1,
	}
	m.rotationType, _ = f.Types.Of(reflect.TypeFor[motion.Rotation]())
	m.remoteSmoother.SetClock(&m.Clock)
	m.onSpawn = m.fillEntering
	m.startMetering()
	return m
}

// extrapolationGrace is how long legs are followed after the next frame was due.
const extrapolationGrace = 750 * time.Millisecond

// graceTicks is the least of that, since a server repairs a loss only as it steps.
const graceTicks = 4

// noteTick tells the smoother of a newer tick, and so how far it may extrapolate.
func (m *Mirror) noteTick(header *wire.Header, arrival float64) {
	tick := header.Tick
	if tick <= m.Newest {
		return
	}
	if header.Tempo != m.tempo {
		m.changeTempo(header.Tempo, arrival)
	}
	first := m.Newest < 0
	m.Newest = tick
	m.remoteSmoother.Heard(m.format.Seconds(tick), arrival)
	nextFrameDue := m.format.Seconds(tick + m.format.Ticks(wire.Heartbeat))
	if first {
		m.remoteSmoother.SetHorizon(0) // it was infinite
	}
	m.ExpectNews(nextFrameDue)
}

// ExpectNews says that no frame is due before a real time, so legs may be followed until a little after that.
func (m *Mirror) ExpectNews(due float64) {
	horizon := due + max(extrapolationGrace.Seconds(), m.format.Seconds(graceTicks))
	m.remoteSmoother.SetHorizon(max(horizon, m.remoteSmoother.Horizon()))
}

// Apply takes the next frame of the stream, which arrived at a server time. After an
// error it takes no more, but the notices of the records before the fault still hold.
func (m *Mirror) Apply(frame []byte, at float64) error {
	r := &m.records
	header := r.Open(frame, m.tick)
	if r.Err() == nil {
		m.tick, m.gameTick, r.Tempo = header.Tick, header.GameTick(), header.Tempo
		m.arrival = max(at, m.format.Seconds(m.tick))
		m.noteTick(&header, m.arrival)
	}
	// The client's own systems may have moved the server's entities to new columns.
	r.Fail(m.checkMemory())
	for r.Next() {
		noticesBefore := len(m.Notices)
		m.applyRecord()
		if max(len(m.byID), len(m.Notices)) > m.maxCount {
			r.Fail(fmt.Errorf("more than %d entities, or as many changes at once", m.maxCount))
		}
		// Corrections are most of a steady frame, and take no memory.
		if !r.Run.Corrects() {
			r.Fail(m.checkMemory())
		}
		if r.Err() != nil {
			// The game must not hear of a record that was only half applied.
			m.Notices = m.Notices[:noticesBefore]
		}
	}
	if err := r.Err(); err != nil {
		return fmt.Errorf("frame of tick %d: %w", header.Tick, err)
	}
	if header.Last {
		m.appliedTick = header.Tick
		m.Complete = header.Complete
		m.expirePreviews()
	}
	return nil
}

func (m *Mirror) applyRecord() {
	r := &m.records
	switch r.Run {
	case wire.Origins, wire.Pieces:
		// The reader keeps the origin and the parcel.
	case wire.Templates:
		m.defineTemplate(r.Template)
	case wire.Enters:
		m.enter()
	case wire.Overviews:
		m.addSheet(&r.Sheet)
	case wire.Events:
		m.queueEvent(r.NetID)
	default:
		h := m.held(r.Handle)
		switch {
		case h == nil:
			r.Fail(fmt.Errorf("no entity has the handle %d", r.Handle))
		case r.Run.Corrects():
			m.correct(h, &r.Correction)
		case r.Run == wire.Plans:
			m.replan(h, r.Plans)
		case r.Run == wire.Spins && h.Placed:
			m.setSpin(h, &r.Spin)
		case r.Run == wire.Spins:
			r.Fail(errors.New("a spin for an entity without a position"))
		case r.Run == wire.Legs:
			m.replaceLeg(h, &r.Motion, r.Snap)
		case r.Run == wire.Entries:
			m.applyEntries(h)
		case r.Run == wire.Leaves:
			if r.Corrected {
				m.correct(h, &r.Correction)
			}
			m.leave(h, r.Reason)
		}
	}
}
