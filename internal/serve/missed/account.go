package missed

import (
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/region"
)

// Account is what one client is owed. It is not safe to share.
type Account struct {
	// EventBytes is the size of the events in it. Deaths do not count, since they are left out beyond half of the limit.
	EventBytes int

	log        *Log
	limit      int
	deathBytes int
	// All that the client was to get up to the tick settled has either arrived, or is in owed.
	settled int64
	owed    []batch
	// sights are those that it has had since then, oldest first.
	sights []datedSight
}

// batch is the records of some ticks, up to one.
type batch struct {
	tick                   int64
	data                   []byte
	eventBytes, deathBytes int
}

type datedSight struct {
	page.Sight
	from int64
}

// Open returns an account for the ticks after one. It stops growing once its events pass a limit, in bytes.
func (l *Log) Open(after int64, limit int) Account {
	return Account{log: l, settled: after, limit: limit}
}

// Look takes the client's sight from the store's present tick on.
func (a *Account) Look(sight page.Sight) {
	var spare []page.View
	if last := len(a.sights) - 1; last >= 0 && a.log.latest < a.sights[last].from {
		// Nothing has happened under the last one.
		spare = a.sights[last].Views
		a.sights = a.sights[:last]
	}
	for len(a.sights) > 1 && a.sights[1].from <= a.settled {
		spare = a.sights[0].Views
		a.sights = slices.Delete(a.sights, 0, 1)
	}
	sight.Views = append(spare[:0], sight.Views...)
	a.sights = append(a.sights, datedSight{sight, a.log.store.Tick})
}

// Confirm forgets all up to a tick, which the client has. It must be called once a second at least.
func (a *Account) Confirm(tick int64) {
	a.settled = max(a.settled, tick)
	for len(a.owed) > 0 && a.owed[0].tick <= tick {
		a.EventBytes -= a.owed[0].eventBytes
		a.deathBytes -= a.owed[0].deathBytes
		a.owed = slices.Delete(a.owed, 0, 1)
	}
	if s := a.log.store; s.Tick-a.settled >= int64(maxLag*s.Format.TickRate) {
		a.settle()
	}
}

// Settled reports whether the account needs nothing that is in the log. Confirm can then wait until the log has more.
func (a *Account) Settled() bool { return a.log.latest <= a.settled }

// Owed returns, for Parse, all that the client was to get after a tick, and maybe some before.
// It forgets nothing, since a stream asks from the last tick that it wrote, which may yet be lost.
func (a *Account) Owed(after int64) (data []byte) {
	a.settle()
	for _, b := range a.owed {
		if b.tick > after {
			data = append(data, b.data...)
		}
	}
	return data
}

// settle moves the client's part of the log into the account.
func (a *Account) settle() {
	l, after := a.log, a.settled
	a.settled = l.store.Tick
	if l.latest <= after {
		return
	}
	var w bitio.Writer
	b, keys := batch{tick: a.settled}, a.keys()
	for _, g := range [...]*generation{l.old, l.young} {
		for _, i := range g.find(keys, after) {
			e := &g.entries[i]
			total, sum, limit := &a.EventBytes, &b.eventBytes, a.limit
			if e.death {
				total, sum, limit = &a.deathBytes, &b.deathBytes, a.limit/2
			}
			if *total <= limit && e.reaches(a.sightAt(e.judged), l.store.Grid) {
				size := l.write(&w, g, e, a.sightAt(e.tick))
				*total += size
				*sum += size
			}
		}
	}
	if w.Len() > 0 {
		b.data = w.Bytes()
		a.owed = append(a.owed, b)
	}
}

// keys returns those under which the log has all that any of the sights can take.
func (a *Account) keys() map[key]bool {
	keys := map[key]bool{{to: audience.Everyone}: true}
	var regions region.Set
	var viewer *page.Viewer
	for i := range a.sights {
		s := &a.sights[i]
		regions.AddViews(a.log.store.Grid, s.Views, 0)
		for id := range s.Pins {
			keys[key{id: id}] = true
		}
		if s.Viewer != viewer {
			viewer = s.Viewer
			for _, to := range viewer.Audiences() {
				keys[key{to: to}] = true
			}
		}
	}
	for r := range regions.All() {
		keys[key{region: r}] = true
	}
	return keys
}

// sightAt returns nil for a tick before the player joined.
func (a *Account) sightAt(tick int64) *page.Sight {
	next, _ := slices.BinarySearchFunc(a.sights, tick+1, func(s datedSight, tick int64) int { return int(s.from - tick) })
	if next == 0 {
		return nil
	}
	return &a.sights[next-1].Sight
}

func (e *entry) reaches(s *page.Sight, g page.Grid) bool {
	switch {
	case s == nil:
		return false
	case e.to != nil:
		return s.Viewer.In(e.to)
	}
	return s.Takes(g, e.id, e.cell, e.class, &e.access)
}
