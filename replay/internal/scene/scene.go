// Package scene is what a client holds after some frames, kept in encoded form so that it needs no game code.
package scene

import (
	"errors"
	"fmt"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

const (
	// MaxHandle bounds the tables that go by handle.
	MaxHandle = wire.MaxHeld
	// MaxWeight is the usual limit of a scene, in bytes.
	MaxWeight = 1 << 30

	// These are about the bytes that each takes in a scene, and again where it is served.
	entityWeight, partWeight, planWeight, eventWeight, countWeight = 400, 48, 64, 256, 160
	// dataWeight is that of an encoded byte. It keeps the bits of all that one tick can send within an int32.
	dataWeight = 8
)

// Scene is the state of a stream of frames. It is not safe to share.
type Scene struct {
	Format *wire.Format
	// Tick is that of the latest frame.
	Tick int64
	// byNetID finds the parents of riders.
	byNetID map[uint32]uint32
	// Entities are by handle, and nil where there is none. Held counts the others.
	Entities []*Entity
	Held     int
	Overview *Overview
	// Events gather while KeepEvents is set, until ForgetEvents. Their bits are in EventData.
	KeepEvents bool
	Events     []wire.Item
	EventData  bitio.Writer

	templates     map[uint32]*Template
	weight, limit int
	// counts are those of the overview under way.
	counts  []wire.Count
	records wire.RecordReader
	scratch bitio.Writer
}

// Entity is one that is held, or was.
type Entity struct {
	wire.Whole
	NetID uint32
	// spin is where Spin points.
	spin     motion.Spin
	Template *Template
	// Parts are in order of index.
	Parts []Part
	// Moved, Snapped and Changed are set by a new leg, a teleport and an entry. Whoever follows the scene clears them.
	Moved, Snapped, Changed bool
	// Left is why it is no longer held.
	Left wire.Reason

	// ownsParts is false while Parts is the template's list.
	ownsParts bool
	weight    int
}

// Overview is one that has arrived whole. It never changes.
type Overview struct {
	Side   float64
	Counts []wire.Count
}

// New returns an empty scene for frames from a tick on, which refuses to weigh more than a limit.
func New(f *wire.Format, tick int64, limit int) *Scene {
	return &Scene{Format: f, Tick: tick, byNetID: map[uint32]uint32{}, templates: map[uint32]*Template{}, limit: limit, records: wire.RecordReader{Format: f}}
}

// Origin returns the stream's.
func (s *Scene) Origin() wire.Origin { return s.records.Origin }

// Tempo returns that of the latest frame.
func (s *Scene) Tempo() wire.Tempo { return s.records.Tempo }

// gameTick returns that of the latest frame.
func (s *Scene) gameTick() int64 { return s.records.Tempo.TickAt(s.Tick) }

// Peek returns the header that a frame would have as the next.
func (s *Scene) Peek(frame []byte) wire.Header { return s.records.Open(frame, s.Tick) }

// Apply takes the next frame. After an error, the scene can be read but takes no more.
func (s *Scene) Apply(frame []byte) error {
	r := &s.records
	header := r.Open(frame, s.Tick)
	if r.Err() == nil {
		s.Tick, r.Tempo = header.Tick, header.Tempo
	}
	for r.Next() {
		s.record()
		if s.weight+len(s.Events)*eventWeight+dataWeight*(s.EventData.Len()/8) > s.limit {
			r.Fail(fmt.Errorf("the world would take more than the limit of %d MiB", s.limit>>20))
		}
	}
	if err := r.Err(); err != nil {
		return fmt.Errorf("frame of tick %d: %w", s.Tick, err)
	}
	return nil
}

var errParcel = errors.New("a recording has no parcels")

func (s *Scene) record() {
	r := &s.records
	switch r.Run {
	case wire.Origins:
	case wire.Pieces:
		r.Fail(errParcel)
	case wire.Templates:
		s.define(r.Template)
	case wire.Enters:
		s.enter(r.Handle)
	case wire.Events:
		s.event(r.NetID)
	case wire.Overviews:
		s.addSheet(&r.Sheet)
	default:
		if e := s.Entity(r.Handle); e != nil {
			s.update(e)
		} else {
			r.Fail(fmt.Errorf("no entity has the handle %d", r.Handle))
		}
	}
}

// Entity returns the one that has a handle, or nil.
func (s *Scene) Entity(handle uint32) *Entity {
	if int(handle) < len(s.Entities) {
		return s.Entities[handle]
	}
	return nil
}

func (s *Scene) enter(handle uint32) {
	r := &s.records
	t := s.templates[r.Template]
	switch {
	case t == nil:
		r.Fail(fmt.Errorf("entity %d enters with an unknown template", r.NetID))
	case handle > MaxHandle:
		r.Fail(fmt.Errorf("handle %d is above the limit of %d", handle, MaxHandle))
	case s.Entity(handle) != nil:
		r.Fail(fmt.Errorf("entity %d enters with the handle %d, which is not free", r.NetID, handle))
	case s.byNetID[r.NetID] != 0:
		r.Fail(fmt.Errorf("an entity enters as %d, which is not a free id", r.NetID))
	default:
		e := &Entity{NetID: r.NetID, Template: t, Parts: t.parts}
		s.setMotion(e)
		s.entries(e)
		if r.Err() == nil {
			s.Entities = append(s.Entities, make([]*Entity, max(0, int(handle)+1-len(s.Entities)))...)
			s.Entities[handle] = e
			s.byNetID[e.NetID] = handle
			s.Held++
			s.weigh(e)
		}
	}
}

func (s *Scene) update(e *Entity) {
	r := &s.records
	switch r.Run {
	case wire.Leaves:
		if r.Corrected {
			e.Moved = true
			r.Fail(s.Format.Correct(&e.Whole, &r.Correction, s.gameTick()))
		}
		e.Left = r.Reason
		s.Entities[r.Handle] = nil
		delete(s.byNetID, e.NetID)
		s.Held--
		s.weight -= e.weight
		return
	case wire.Nudges, wire.Corrections:
		e.Moved = true
		r.Fail(s.Format.Correct(&e.Whole, &r.Correction, s.gameTick()))
		return
	case wire.Plans:
		e.Moved = true
		r.Fail(s.Format.Replan(&e.Whole, r.Plans, s.gameTick()))
	case wire.Spins:
		e.Moved = true
		e.setSpin(&r.Spin)
	case wire.Legs:
		s.setMotion(e)
		e.Moved = true
		e.Snapped = e.Snapped || r.Snap
	case wire.Entries:
		s.entries(e)
	}
	s.weigh(e)
}

// setMotion gives an entity that of the record.
func (s *Scene) setMotion(e *Entity) {
	m := &s.records.Motion
	if m.Parent != 0 && (s.byNetID[m.Parent] == 0 || m.Parent == e.NetID) {
		s.records.Fail(fmt.Errorf("entity %d rides on %d, which is not another that is held", e.NetID, m.Parent))
		return
	}
	e.SetMotion(m)
	e.setSpin(m.Spin)
}

func (e *Entity) setSpin(spin *motion.Spin) {
	e.Spin = nil
	if spin != nil {
		e.spin = *spin
		e.Spin = &e.spin
	}
}

// Handle returns that of the entity with a network id, or 0.
func (s *Scene) Handle(netID uint32) uint32 { return s.byNetID[netID] }

// Advance has an entity follow its plans up to a game tick, once all frames up to that have been applied.
// It reports whether the result is within the limits of a leg.
func (s *Scene) Advance(e *Entity, tick int64) (ok bool) {
	if len(e.Plans) == 0 || e.Plans[0].Tick > tick {
		return true
	}
	e.Moved = true
	return s.Format.Advance(&e.Whole, tick) == nil
}

func (s *Scene) weigh(e *Entity) {
	now := entityWeight + planWeight*cap(e.Plans) + weightOf(e.Parts)
	s.weight, e.weight = s.weight+now-e.weight, now
}

func (s *Scene) event(source uint32) {
	r := &s.records
	r.SkipFields()
	if s.KeepEvents && r.Err() == nil {
		at := s.EventData.Len()
		s.EventData.Append(r.Span(r.BodyStart))
		s.Events = append(s.Events, wire.NewItem(source, &s.EventData, at))
	}
}

// ForgetEvents empties Events.
func (s *Scene) ForgetEvents() {
	s.Events = s.Events[:0]
	s.EventData.Reset()
}

func (s *Scene) addSheet(sheet *wire.Sheet) {
	if sheet.First {
		s.weight, s.counts = s.weight-countWeight*len(s.counts), nil
	}
	s.weight, s.counts = s.weight+countWeight*len(sheet.Counts), append(s.counts, sheet.Counts...)
	if sheet.Last {
		if s.Overview != nil {
			s.weight -= countWeight * len(s.Overview.Counts)
		}
		s.Overview, s.counts = &Overview{sheet.Side, s.counts}, nil
	}
}
