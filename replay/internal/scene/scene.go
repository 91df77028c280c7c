// Package scene is what a client holds after some frames, kept in encoded form so that it needs no game code.
package scene

import (
	"errors"
	"fmt"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

const (
	// MaxID bounds the tables that go by network id.
	MaxID = wire.MaxHeld
	// MaxWeight is the usual limit of a scene, in bytes.
	MaxWeight = 1 << 30

	// These are about the bytes that each takes in a scene, and again where it is served.
	entityWeight, partWeight, planWeight, eventWeight, countWeight = 320, 48, 64, 256, 160
	// dataWeight is that of an encoded byte. It keeps the bits of all that one tick can send within an int32.
	dataWeight = 8
)

// Scene is the state of a stream of frames. It is not safe to share.
type Scene struct {
	Format *wire.Format
	// Tick is that of the latest frame.
	Tick   int64
	Origin wire.Origin
	// Entities are by network id, and nil where there is none. Held counts the others.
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
	sheet   wire.Sheet
	frame   wire.FrameReader
	whole   wire.Whole
	scratch bitio.Writer
}

// Entity is one that is held, or was.
type Entity struct {
	wire.Whole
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
	return &Scene{Format: f, Tick: tick, templates: map[uint32]*Template{}, limit: limit}
}

// Peek returns the header that a frame would have as the next.
func (s *Scene) Peek(frame []byte) wire.Header { return s.frame.Open(frame, s.Tick) }

// Apply takes the next frame. After an error, the scene can be read but takes no more.
func (s *Scene) Apply(frame []byte) error {
	r := &s.frame
	switch h := s.Peek(frame); {
	case r.Err() != nil:
	case wire.KindOf(frame) != wire.FrameMessage:
		r.Fail(errors.New("it is another kind of message"))
	case h.Tick < s.Tick || h.Tick > s.Format.LastTick():
		r.Fail(wire.ErrTick)
	default:
		s.Tick = h.Tick
	}
	for r.Next() {
		if s.record(); s.weight+len(s.Events)*eventWeight+dataWeight*(s.EventData.Len()/8) > s.limit {
			r.Fail(fmt.Errorf("the world would take more than the limit of %d MiB", s.limit>>20))
		}
	}
	if err := r.Err(); err != nil {
		return fmt.Errorf("frame of tick %d: %w", s.Tick, err)
	}
	return nil
}

func (s *Scene) record() {
	r := &s.frame
	switch r.Run {
	case wire.Origins:
		s.Origin.Read(&r.Reader)
	case wire.Templates:
		s.define(r.ID)
	case wire.Enters:
		s.enter(r.ID)
	case wire.Events:
		s.event(r.ID)
	case wire.Overviews:
		s.readSheet()
	default:
		if e := s.Entity(r.ID); e != nil {
			s.update(e)
		} else {
			r.Fail(fmt.Errorf("entity %d is not held", r.ID))
		}
	}
}

// Entity returns the one that has an id, or nil.
func (s *Scene) Entity(id uint32) *Entity {
	if int(id) < len(s.Entities) {
		return s.Entities[id]
	}
	return nil
}

func (s *Scene) enter(id uint32) {
	r := &s.frame
	t := s.templates[uint32(min(r.Uint(0), wire.MaxTemplates))]
	switch {
	case t == nil:
		r.Fail(fmt.Errorf("entity %d enters with an unknown template", id))
	case id > MaxID:
		r.Fail(fmt.Errorf("id %d is above the limit of %d", id, MaxID))
	case id == 0 || s.Entity(id) != nil:
		r.Fail(fmt.Errorf("an entity enters as %d, which is not a free id", id))
	default:
		e := &Entity{Template: t, Parts: t.parts}
		for s.Format.ReadWhole(&r.Reader, &e.Whole, &s.Origin, s.Tick); r.Bool(); {
			s.entry(e)
		}
		if r.Err() == nil {
			s.Entities = append(s.Entities, make([]*Entity, max(0, int(id)+1-len(s.Entities)))...)
			s.Entities[id] = e
			s.Held++
			s.weigh(e)
		}
	}
}

func (s *Scene) update(e *Entity) {
	r := &s.frame.Reader
	switch s.frame.Run {
	case wire.Leaves:
		why := wire.Reason(r.Bits(wire.ReasonBits))
		if why > wire.Destroyed {
			r.Fail(fmt.Errorf("unknown reason %d", why))
			return
		}
		e.Left, s.Entities[s.frame.ID], s.Held, s.weight = why, nil, s.Held-1, s.weight-e.weight
		return
	case wire.Corrections:
		var c wire.Correction
		if c.Read(r); r.Err() != nil {
			return
		}
		if e.Moved = true; !e.Placed || !s.Advance(e, s.Tick) || !s.Format.Grains[e.Band].Apply(&e.Leg, &c, s.Tick) {
			r.Fail(wire.ErrLeg)
		}
		return
	case wire.Plans:
		if e.Moved = true; !s.Advance(e, s.Tick) {
			r.Fail(wire.ErrLeg)
		}
		s.Format.ReadPlans(r, &e.Whole, s.Tick)
	case wire.Legs:
		snap := r.Bool()
		if s.Format.ReadWhole(r, &s.whole, &s.Origin, s.Tick); r.Err() == nil {
			e.Mode, e.Leg, e.Plans = s.whole.Mode, s.whole.Leg, append(e.Plans[:0], s.whole.Plans...)
			e.Moved, e.Snapped = true, e.Snapped || snap
		}
	default:
		s.entry(e)
	}
	s.weigh(e)
}

// Advance has an entity follow its plans up to a tick, whose frames and all before have been applied.
// It reports whether the result is within the limits of a leg.
func (s *Scene) Advance(e *Entity, tick int64) (ok bool) {
	if len(e.Plans) == 0 || e.Plans[0].Tick > tick {
		return true
	}
	e.Moved = true
	e.Plans, ok = s.Format.Grains[0].Advance(&e.Leg, e.Plans, tick)
	return ok
}

func (s *Scene) weigh(e *Entity) {
	now := entityWeight + planWeight*cap(e.Plans) + weightOf(e.Parts)
	s.weight, e.weight = s.weight+now-e.weight, now
}

func (s *Scene) event(source uint32) {
	r := &s.frame.Reader
	from := r.Pos()
	typ, ok := s.Format.ReadType(r, codec.Event)
	if !ok {
		return
	}
	for _, f := range s.Format.Types.Types[typ].Fields {
		f.Skip(r)
	}
	if s.KeepEvents && r.Err() == nil {
		at := s.EventData.Len()
		copySince(&s.EventData, r, from)
		s.Events = append(s.Events, wire.NewItem(source, &s.EventData, at))
	}
}

// ForgetEvents empties Events.
func (s *Scene) ForgetEvents() {
	s.Events = s.Events[:0]
	s.EventData.Reset()
}

func (s *Scene) readSheet() {
	if s.sheet.Read(&s.frame.Reader); s.frame.Err() != nil {
		return
	}
	if s.sheet.First {
		s.weight, s.counts = s.weight-countWeight*len(s.counts), nil
	}
	s.weight, s.counts = s.weight+countWeight*len(s.sheet.Counts), append(s.counts, s.sheet.Counts...)
	if s.sheet.Last {
		if s.Overview != nil {
			s.weight -= countWeight * len(s.Overview.Counts)
		}
		s.Overview, s.counts = &Overview{s.sheet.Side, s.counts}, nil
	}
}
