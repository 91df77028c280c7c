package pagecopy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/region"
)

// Copy keeps a store that has some of the regions of another. A tick is Begin, then
// Apply for each message, then Seal. It is not safe to share.
type Copy struct {
	Store *page.Store

	// kept is the regions that the store may have entities of, and strays the pages elsewhere that entities have moved to.
	kept   region.Set
	strays []*page.Page
	// planned holds the entities that have plans, which start without a word.
	planned   map[uint32]struct{}
	events    []turn
	destroyed []death

	r       bitio.Reader
	entries wire.RecordReader
	// data holds the bits of this tick's records and events.
	data, scratch bitio.Writer
}

type turn struct {
	number uint64
	event  page.Event
}

type death struct {
	id  uint32
	why wire.Reason
}

// NewCopy returns a copy that fills an empty store.
func NewCopy(s *page.Store) *Copy {
	return &Copy{Store: s, planned: map[uint32]struct{}{}, entries: wire.RecordReader{Format: s.Format, SkipsParcels: true}}
}

// Begin starts a tick. All the changes of the regions in unbroken will be applied, and a snapshot of each
// of the others in kept. The rest are forgotten, so no entity is ever out of date.
func (c *Copy) Begin(tick int64, unbroken, kept *region.Set) {
	s := c.Store
	s.Begin(tick)
	c.data.Reset()
	c.events, c.destroyed = c.events[:0], c.destroyed[:0]
	pages := c.strays
	if !c.kept.Within(unbroken) {
		pages = s.Pages
	}
	for _, p := range pages {
		if p.Used != 0 && !unbroken.Has(region.OfPage(p)) {
			for slot := range page.Slots(p.Used) {
				s.Dismiss(p.IDs[slot], wire.OutOfView)
			}
		}
	}
	c.kept, c.strays = *kept, c.strays[:0]
	for id := range c.planned {
		x := s.Extra(id)
		x.Plans, _ = s.Format.Grains[0].Advance(&s.Legs[0][id], x.Plans, s.GameTick)
		if len(x.Plans) == 0 {
			delete(c.planned, id)
		}
	}
}

// Seal ends the tick.
func (c *Copy) Seal() {
	s := c.Store
	slices.SortFunc(c.events, func(a, b turn) int { return cmp.Compare(a.number, b.number) })
	for i := range c.events {
		s.Events = append(s.Events, c.events[i].event)
	}
	s.Seal()
	for _, d := range c.destroyed {
		if s.Entities[d.id].Live() {
			s.Dismiss(d.id, d.why)
		}
	}
}

var errUnknown = errors.New("a change to an entity that the copy lacks")

// Apply takes one of a Writer's messages. The store must reach the ids in it. After an error the copy is of no more use.
func (c *Copy) Apply(message []byte) error {
	r := &c.r
	for r.Reset(message); r.Err() == nil; {
		op := r.Bits(opBits)
		if op == opEnd {
			break
		}
		id := uint32(below(r, idOrder, len(c.Store.Entities)))
		switch live := c.Store.Entities[id].Live(); {
		case op == opEvent:
			c.event(id)
		case op == opCensus:
			c.census()
		case op == opTemplate:
			c.template()
		case op == opWhole && id != 0:
			c.whole(id)
		case !live:
			r.Fail(errUnknown)
		case op == opTouch:
			c.standing(id)
		case op == opReset:
			c.motion(id)
			c.Store.Reset(id)
		case op == opRecord:
			c.record(id)
		case op == opDestroy:
			c.death(id)
		default:
			r.Fail(fmt.Errorf("unknown operation %d", op))
		}
	}
	if err := r.Err(); err != nil {
		return fmt.Errorf("changes of tick %d: %w", c.Store.Tick, err)
	}
	return nil
}

// whole may find the entity there already, having come from another of the copy's regions. Its records follow.
func (c *Copy) whole(id uint32) {
	s, r := c.Store, &c.r
	netID := uint32(below(r, codec.IDBits, wire.MaxID))
	template, e := below(r, 2, len(s.Templates)), &s.Entities[id]
	if r.Err() != nil {
		return
	}
	if !e.Live() {
		s.Add(id, netID, template)
	}
	c.standing(id)
	c.motion(id)
	for n := count(r); n > 0; n-- {
		part := below(r, 2, len(s.Format.Parts))
		if r.Err() != nil {
			return
		}
		c.row(s.Row(e, part))
	}
	c.reviewRows(e)
}

func (c *Copy) death(id uint32) {
	s, r := c.Store, &c.r
	c.destroyed = append(c.destroyed, death{id, wire.Reason(r.Bits(wire.ReasonBits))})
	if r.Bool() {
		readAccess(r, &s.EnsureExtra(id).Access)
		s.Touch(id)
	}
	if r.Bool() {
		c.motion(id)
		s.Reset(id)
	}
}

func (c *Copy) standing(id uint32) {
	s, r := c.Store, &c.r
	cell, class := readPlace(r)
	calm := r.Bool()
	if r.Bool() {
		x := s.EnsureExtra(id)
		readAccess(r, &x.Access)
		x.HasUnplanned = false
		if r.Bool() {
			x.SetUnplanned(readLeg(r, s.GameTick))
		}
		x.Spins = readSpins(r, x.Spins, len(s.Bands))
		c.seat(id)
	}
	if p := s.PageOf(&s.Entities[id]); p != nil && p.Class == class && (p.Cell == cell || class == page.Global) {
		s.Touch(id)
	} else if s.Place(id, cell, class); !c.kept.Has(region.Of(cell, class)) {
		c.strays = append(c.strays, s.PageOf(&s.Entities[id]))
	}
	s.SetCalm(id, calm)
}

func (c *Copy) seat(id uint32) {
	s, r := c.Store, &c.r
	var parent uint32
	if r.Bool() {
		parent = uint32(below(r, idOrder, len(s.Entities)))
	}
	if parent == 0 {
		s.Dismount(id)
		return
	}
	seat := s.Mount(id, parent)
	seat.Since = s.Tick - r.Int(0)
	for band := range seat.Legs {
		seat.Legs[band] = readLeg(r, s.GameTick)
	}
	seat.Spins = readSpins(r, seat.Spins, len(s.Bands))
}

func (c *Copy) motion(id uint32) {
	s, r := c.Store, &c.r
	s.Entities[id].Placed, s.Entities[id].Faces = r.Bool(), r.Bool()
	if teleported := int64(r.Uint(0)); teleported != 0 {
		s.EnsureExtra(id).Teleported = teleported
	}
	for _, legs := range s.Legs {
		legs[id] = readLeg(r, s.GameTick)
	}
	c.plans(id)
	if r.Bool() {
		x := s.EnsureExtra(id)
		x.Spins = readSpins(r, x.Spins, len(s.Bands))
	}
}

func (c *Copy) plans(id uint32) {
	s := c.Store
	if c.r.Bool() {
		x := s.EnsureExtra(id)
		m := wire.Whole{Mode: wire.Mode{Placed: true}, Plans: x.Plans[:0]}
		s.Format.ReadPlans(&c.r, &m, s.GameTick)
		x.Plans, c.planned[id] = m.Plans, struct{}{}
	} else if x := s.Extra(id); x != nil {
		x.Plans = x.Plans[:0]
	}
}

func (c *Copy) reviewRows(e *page.Entity) {
	e.Custom = slices.ContainsFunc(c.Store.Rows(e), func(r page.Row) bool { return !r.Implied })
}

// row leaves a value that is the same alone, so that it does not count as changed.
func (c *Copy) row(row *page.Row) {
	s, r := c.Store, &c.r
	row.Implied = r.Bool()
	if r.Bool() {
		if !row.Gone() {
			s.SetGone(row)
		}
		return
	}
	c.scratch.Reset()
	bits := int(wire.ReadItem(r, 0, &c.scratch).Bits)
	if bits > s.Format.Parts[row.Part].MaxBits {
		r.Fail(errRange)
	} else if !s.Holds(row, c.scratch.Span(0)) {
		s.SetData(row, c.scratch.Span(0))
		s.Trim(row)
	}
}

func (c *Copy) record(id uint32) {
	s, r := c.Store, &c.r
	run, keys := wire.Run(below(r, 1, int(wire.RunCount))), page.SeatKey+len(s.Bands)
	if run == wire.Entries {
		keys = len(s.Format.Parts)
	} else if !run.Corrects() && run != wire.Plans && run != wire.Spins {
		r.Fail(errRange)
	}
	if unplanned := r.Bool(); unplanned && run == wire.Entries {
		r.Fail(errRange)
	} else if unplanned && r.Err() == nil {
		c.addRecord(id, run, page.UnplannedKey)
		s.EnsureExtra(id).SetUnplanned(readLeg(r, s.GameTick))
		return
	}
	key := below(r, 1, keys)
	if r.Err() != nil {
		return
	}
	c.addRecord(id, run, uint16(key))
	if run == wire.Entries {
		c.entry(&s.Records[len(s.Records)-1])
		return
	}
	c.move(&s.Records[len(s.Records)-1])
}

func (c *Copy) addRecord(id uint32, run wire.Run, key uint16) {
	item := wire.ReadItem(&c.r, id, &c.data)
	if run == wire.Nudges && !item.IsNudge() {
		c.r.Fail(errRange)
	}
	c.Store.Records = append(c.Store.Records, page.Record{Item: item, Run: run, Key: key})
}

// move applies a record of Nudges, Corrections, Plans or Spins.
func (c *Copy) move(record *page.Record) {
	s, r := c.Store, &c.r
	id, seated := record.ID, record.Key >= page.SeatKey
	if int(record.Key%page.SeatKey) >= len(s.Bands) || seated && s.Seat(id) == nil {
		r.Fail(errRange)
		return
	}
	if record.Run == wire.Spins {
		c.spin(record)
		return
	}
	leg, _ := s.Motion(id, record.Key)
	*leg = readLeg(r, s.GameTick)
	if record.Run == wire.Plans {
		c.plans(id)
	}
}

func (c *Copy) spin(record *page.Record) {
	s := c.Store
	_, spin := s.Motion(record.ID, record.Key)
	if spin == nil {
		c.r.Fail(errRange)
		return
	}
	var bits bitio.Reader
	bits.Open(record.Span())
	*spin = s.Format.ReadSpin(&bits, s.GameTick)
	c.r.Fail(bits.Err())
}

// entry applies a record of Entries to its row, unless the entity has come whole in this tick.
func (c *Copy) entry(record *page.Record) {
	s, entries := c.Store, &c.entries
	e := &s.Entities[record.ID]
	row := s.Row(e, int(record.Key))
	included := c.r.Bool()
	row.Implied = c.r.Bool()
	switch {
	case c.r.Err() != nil || !entries.OpenEntry(record.Span()):
	case entries.Part != int(record.Key) || entries.Op == wire.Conceal || entries.Op == wire.Parcelled:
		entries.Fail(errRange)
	case included:
	case entries.Op == wire.Drop:
		s.SetGone(row)
	default:
		if entries.Apply(s.Data(row), &c.scratch); entries.Err() == nil {
			s.SetData(row, c.scratch.Span(0))
			s.Trim(row)
		}
	}
	c.r.Fail(entries.Err())
	c.reviewRows(e)
}

func (c *Copy) event(source uint32) {
	r := &c.r
	netID := uint32(below(r, 0, wire.MaxID))
	t := turn{r.Uint(6), page.Event{Source: source, Reliable: r.Bool(), Item: wire.ReadItem(r, netID, &c.data)}}
	if r.Bool() {
		t.event.To = readAudience(r)
	} else if source == 0 {
		t.event.Cell, t.event.Class = readPlace(r)
		readAccess(r, &t.event.Access)
	}
	c.events = append(c.events, t)
}

func (c *Copy) template() {
	s, r := c.Store, &c.r
	t := page.Template{Name: string(r.Blob(nil, wire.MaxTemplateName)), Placed: r.Bool()}
	for n := count(r); n > 0; n-- {
		part := below(r, 2, len(s.Format.Parts))
		if r.Err() != nil {
			return
		}
		row := s.NewRow(part)
		c.row(&row)
		t.Rows = append(t.Rows, row)
	}
	if len(s.Templates) == wire.MaxTemplates {
		r.Fail(errRange)
	} else {
		s.Templates = append(s.Templates, t)
	}
}

func (c *Copy) census() {
	r := &c.r
	census := cmp.Or(c.Store.Census, new(page.Census))
	census.Side, census.Groups = readFloat(r), census.Groups[:0]
	for n := count(r); n > 0 && r.Err() == nil; n-- {
		var g page.Group
		g.X, g.Y, g.Team, g.N = r.Int(3), r.Int(3), int(r.Int(3)), int(r.Int(3))
		readAccess(r, &g.Access)
		census.Groups = append(census.Groups, g)
	}
	c.Store.Census = census
}
