// Package missed keeps what current state cannot bring back, reliable events and deaths, for clients whose stream breaks.
//
// A Log holds the last few seconds of them, once for the whole world. What a client that lags is owed
// moves from there into its own Account, so nothing else counts against it.
package missed

import (
	"cmp"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/region"
)

// An account is settled once it lags by maxLag seconds. The log keeps each entry for generationSpan at least.
const maxLag, generationSpan = 3, 5

// Log holds a store's recent reliable events and deaths. It is not safe to share.
type Log struct {
	// Enabled is false while there is no client that could miss anything.
	Enabled bool

	store *page.Store
	// absence is the most ticks that a client can be away for.
	absence    int64
	old, young *generation
	// latest is the tick of the newest entry.
	latest int64
	// dead finds this tick's deaths among the entries, once an event needs one.
	dead map[uint32]int
}

// generation is the entries of some ticks, in order. It is emptied whole, and its memory used again.
type generation struct {
	began   int64
	entries []entry
	values  []value
	rules   []page.Rule
	data    bitio.Writer
	// index lists the first indexed entries by key. It is made only when a client lags.
	index   map[key][]int32
	indexed int
}

// entry is an event or a death.
type entry struct {
	// judged is the tick whose sight decides who gets it: for a death and the last events of the dead, the one before.
	tick, judged int64
	id, netID    uint32
	death        bool
	// rests says that the dead came to rest, at position and heading.
	rests    bool
	heading  uint16
	position [3]int64
	to       audience.Audience
	cell     page.Cell
	class    page.Class
	access   page.Access
	// values[first:end] are the event itself, or the last values of the dead.
	first, end int
}

// value is some of a generation's data, for those who may read a scope.
type value struct{ scope, from, bits int }

// key is an audience, a region or an entity.
type key struct {
	to     audience.Audience
	region region.ID
	id     uint32
}

// NewLog returns a log for clients that may be away for so many ticks. From now on, the store tells it of deaths.
func NewLog(s *page.Store, absence int64) *Log {
	l := &Log{store: s, absence: absence, old: new(generation), young: new(generation), latest: -1, dead: map[uint32]int{}}
	s.OnDestroy = l.addDeath
	return l
}

func (l *Log) add(e entry, access *page.Access) *entry {
	g := l.young
	if access != nil {
		g.rules = append(g.rules, access.Rules...)
		e.access = page.Access{Facts: access.Facts, Rules: g.rules[len(g.rules)-len(access.Rules):]}
	}
	e.tick = l.store.Tick
	e.first, e.end = len(g.values), len(g.values)
	l.latest = e.tick
	g.entries = append(g.entries, e)
	return &g.entries[len(g.entries)-1]
}

// addValue gives the newest entry what has been written since a bit.
func (g *generation) addValue(scope, from int) {
	g.values = append(g.values, value{scope, from, g.data.Len() - from})
	g.entries[len(g.entries)-1].end++
}

func (l *Log) addDeath(id uint32) {
	if !l.Enabled {
		return
	}
	s, g := l.store, l.young
	dead, leg := &s.Entities[id], &s.Legs[0][id]
	p := s.PageOf(dead)
	e := l.add(entry{judged: s.Tick - 1, id: id, netID: dead.NetID, death: true, cell: p.Cell, class: p.Class}, s.Access(id))
	e.rests = dead.Placed && leg.Resting()
	e.position, e.heading = leg.Pos, leg.Heading
	rows := s.Rows(dead)
	for i := range rows {
		if s.ChangedSince(&rows[i], s.Tick-l.absence) {
			from := g.data.Len()
			s.WriteRow(&g.data, &rows[i])
			g.addValue(s.Format.Parts[rows[i].Part].Scope, from)
		}
	}
}

// Record takes the events of a tick that has been published, and forgets what is too old.
func (l *Log) Record() {
	s, g := l.store, l.young
	for i := range s.Events {
		if event := &s.Events[i]; l.Enabled && event.Reliable && l.addEvent(event) {
			from := g.data.Len()
			event.CopyTo(&g.data)
			g.addValue(0, from)
		}
	}
	clear(l.dead)
	if s.Tick-g.began >= int64(generationSpan*s.Format.TickRate) {
		l.old, l.young = g, l.old
		g = l.young
		g.data.Empty()
		*g = generation{began: s.Tick, entries: page.ResetList(g.entries), values: page.ResetList(g.values), rules: page.ResetList(g.rules), data: g.data}
	}
}

// addEvent reports whether anyone can get an event.
func (l *Log) addEvent(v *page.Event) bool {
	s := l.store
	if v.Source == 0 {
		l.add(entry{judged: s.Tick, netID: v.ID, to: v.To, cell: v.Cell, class: v.Class}, &v.Access)
	} else if p := s.PageOf(&s.Entities[v.Source]); p != nil {
		l.add(entry{judged: s.Tick, id: v.Source, netID: v.ID, cell: p.Cell, class: p.Class}, s.Access(v.Source))
	} else if death := l.deathOf(v.Source); death != nil {
		l.add(entry{judged: death.judged, id: v.Source, netID: v.ID, cell: death.cell, class: death.class}, &death.access)
	} else {
		return false
	}
	return true
}

func (l *Log) deathOf(id uint32) *entry {
	entries := l.young.entries
	if len(l.dead) == 0 {
		for i := len(entries) - 1; i >= 0 && entries[i].tick == l.store.Tick; i-- {
			if entries[i].death {
				l.dead[entries[i].id] = i
			}
		}
	}
	if i, found := l.dead[id]; found {
		return &entries[i]
	}
	return nil
}

// find returns the entries under any of some keys, after a tick, in order.
func (g *generation) find(keys map[key]bool, after int64) (found []int32) {
	if g.index == nil {
		g.index = map[key][]int32{}
	}
	for ; g.indexed < len(g.entries); g.indexed++ {
		e := &g.entries[g.indexed]
		k := key{to: e.to}
		if e.to == nil {
			k.region = region.Of(e.cell, e.class)
		}
		g.index[k] = append(g.index[k], int32(g.indexed))
		if e.id != 0 {
			g.index[key{id: e.id}] = append(g.index[key{id: e.id}], int32(g.indexed))
		}
	}
	for k := range keys {
		list := g.index[k]
		from, _ := slices.BinarySearchFunc(list, after+1, func(i int32, tick int64) int { return cmp.Compare(g.entries[i].tick, tick) })
		found = append(found, list[from:]...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}
