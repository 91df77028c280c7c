package pagecopy

import (
	"cmp"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/region"
)

// Log keeps a store's recent reliable events and deaths, for clients whose gateway missed
// them or died. It costs once per event, however many may come to ask. It is not safe to share.
type Log struct {
	// Latest is the tick of the newest entry, and Lost that of the newest event that has been forgotten. They start at -1.
	Latest, Lost int64

	store *page.Store
	span  int64
	// all is in order of tick and turn. Each entry is also in the list of its region or, if it has one, of its audience.
	all        []*entry
	byRegion   [region.Count][]*entry
	byAudience map[audience.Audience][]*entry
	spare      []*entry
	weight     int
	number     uint64
	// dead holds this tick's deaths, whose last events are still to be noted.
	dead    map[uint32]*entry
	scratch bitio.Writer
}

// entry is an event or, without any bits, a death.
type entry struct {
	number uint64
	// judged is the tick whose sights decide who gets it: for a death and the last events of the dead, the one before.
	tick, judged int64
	id           uint32
	bits         bitio.Writer
	to           audience.Audience
	cell         page.Cell
	class        page.Class
	access       page.Access
	// last is a death's last state, as noteLastState gave it.
	last bitio.Writer
}

// MaxLog is about how many bytes a log takes at most.
const MaxLog = 64 << 20

func (e *entry) weight() int { return 256 + e.bits.Len()/8 + e.last.Len()/8 + 40*len(e.access.Rules) }

// NewLog returns a log that keeps so many ticks. From now on, the store tells it of deaths.
func NewLog(s *page.Store, span int64) *Log {
	l := &Log{Latest: -1, Lost: -1, store: s, span: span, byAudience: map[audience.Audience][]*entry{}, dead: map[uint32]*entry{}}
	s.OnDestroy = func(id uint32) {
		p := s.PageOf(&s.Entities[id])
		e := l.add(id, nil, p.Cell, p.Class, s.Access(id))
		e.judged--
		l.noteLastState(&e.last, id)
		l.weight += e.last.Len() / 8
		l.dead[id] = e
	}
	return l
}

// Note takes the events of a tick that has been published, and forgets what is too old.
func (l *Log) Note() {
	s := l.store
	for i := range s.Events {
		v := &s.Events[i]
		var e *entry
		switch p, dead := s.PageOf(&s.Entities[v.ID]), l.dead[v.ID]; {
		case !v.Reliable:
		case v.ID == 0:
			e = l.add(0, v.To, v.Cell, v.Class, &v.Access)
		case p != nil:
			e = l.add(v.ID, nil, p.Cell, p.Class, s.Access(v.ID))
		case dead != nil:
			e = l.add(v.ID, nil, dead.cell, dead.class, &dead.access)
			e.judged--
		}
		if e != nil {
			writeItem(&e.bits, &v.Item)
			l.weight += e.bits.Len() / 8
		}
	}
	clear(l.dead)
	for len(l.all) > 0 && (l.all[0].tick < s.Tick-l.span || l.weight > MaxLog) {
		l.forget()
	}
}

func (l *Log) add(id uint32, to audience.Audience, cell page.Cell, class page.Class, a *page.Access) *entry {
	if len(l.spare) == 0 {
		l.spare = append(l.spare, new(entry))
	}
	e := l.spare[len(l.spare)-1]
	l.spare, l.number, l.Latest = l.spare[:len(l.spare)-1], l.number+1, l.store.Tick
	e.bits.Reset()
	e.last.Reset()
	*e = entry{number: l.number, tick: l.store.Tick, judged: l.store.Tick, id: id, bits: e.bits, last: e.last, to: to, cell: cell, class: class}
	if a != nil {
		e.access = page.Access{Facts: a.Facts, Rules: slices.Clone(a.Rules)}
	}
	if to != nil {
		l.byAudience[to] = append(l.byAudience[to], e)
	} else {
		l.byRegion[region.Of(cell, class)] = append(l.byRegion[region.Of(cell, class)], e)
	}
	l.all, l.weight = append(l.all, e), l.weight+e.weight()
	return e
}

// forget drops the oldest entry, which is also the first of its other list.
func (l *Log) forget() {
	rest := func(list []*entry) []*entry {
		list[0] = nil
		return list[1:]
	}
	e := l.all[0]
	if l.all, l.weight = rest(l.all), l.weight-e.weight(); e.bits.Len() > 0 {
		l.Lost = e.tick
	}
	if e.to == nil {
		l.byRegion[region.Of(e.cell, e.class)] = rest(l.byRegion[region.Of(e.cell, e.class)])
	} else if l.byAudience[e.to] = rest(l.byAudience[e.to]); len(l.byAudience[e.to]) == 0 {
		delete(l.byAudience, e.to)
	}
	if len(l.spare) < 4096 && e.bits.Len()+e.last.Len() < 1024 {
		l.spare = append(l.spare, e)
	}
}

// spanLooks is how many entries cost as much as reading a sight.
const spanLooks = 16

// WriteMissed appends what a client would have got in the ticks after one. It returns about how many entries' worth of work that was.
func (l *Log) WriteMissed(w *bitio.Writer, after int64, h *History) (looked int) {
	defer w.Bool(false)
	if l.Latest <= after {
		return 0
	}
	spans := h.since(after)
	sights, audiences := make([]Sight, len(spans)), map[audience.Audience]bool{audience.Everyone: true}
	var regions region.Set
	var r bitio.Reader
	for i := range spans {
		r.Reset(spans[i].sight)
		sights[i] = ReadSight(&r, l.store)
		covered := sights[i].Regions(l.store.Grid, 0)
		regions.Join(&covered)
		for _, a := range sights[i].Viewer.Audiences() {
			audiences[a] = true
		}
		looked += spanLooks + len(spans[i].sight)/8
	}

	sightAt := func(tick int64) *Sight {
		next, _ := slices.BinarySearchFunc(spans, tick+1, func(s span, tick int64) int { return cmp.Compare(s.from, tick) })
		if next == 0 {
			return nil
		}
		return &sights[next-1]
	}
	var found []*entry
	search := func(list []*entry) {
		for i := len(list) - 1; i >= 0 && list[i].tick > after; i-- {
			e := list[i]
			looked++
			if sight := sightAt(e.judged); sight != nil && e.reaches(sight, l.store.Grid) {
				found = append(found, e)
			}
		}
	}
	for r := range regions.All() {
		search(l.byRegion[r])
	}
	for a := range audiences {
		search(l.byAudience[a])
	}
	slices.SortFunc(found, func(a, b *entry) int { return cmp.Compare(a.number, b.number) })
	for _, e := range found {
		w.Bool(true)
		w.Uint(uint64(e.id), idOrder)
		w.Bool(e.bits.Len() > 0)
		w.Copy(e.bits.Bytes(), 0, e.bits.Len())
		if e.bits.Len() == 0 {
			l.writeLastState(w, e, sightAt(e.tick))
		}
	}
	return looked + len(found)
}

func (e *entry) reaches(s *Sight, g page.Grid) bool {
	if e.to != nil {
		return s.Viewer.In(e.to)
	}
	return s.Takes(g, e.id, e.cell, e.class, &e.access)
}

// Missed is what one client has missed.
type Missed struct {
	// Events are in order of tick, and within a tick in that of frames.
	Events []wire.Item
	Dead   map[uint32]*page.LastState
}

// ReadMissed reads what WriteMissed wrote.
func ReadMissed(r *bitio.Reader) *Missed {
	m, data := &Missed{Dead: map[uint32]*page.LastState{}}, new(bitio.Writer)
	for r.Bool() {
		if id := uint32(below(r, idOrder, wire.MaxID)); r.Bool() {
			m.Events = append(m.Events, readItem(r, id, data))
		} else {
			m.Dead[id] = readLastState(r, id, data)
		}
	}
	return m
}
