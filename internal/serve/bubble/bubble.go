// Package bubble turns the published state into one client's frames.
//
// The frames travel in a reliable stream, so a bubble knows exactly what its client
// will hold. It keeps that as bit masks per page, and on each tick sends the
// difference from what the client should hold. What cannot be afforded stays a bit
// in a mask and is later sent from current state, so no backlog ever builds.
package bubble

import (
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// Bubble is what one client holds and should hold. Unless it is Quiet, it must be updated on every
// tick of its store. It is not safe to share, but different bubbles may be updated at once.
type Bubble struct {
	store        *page.Store
	sight        page.Sight
	subs         []subscription // in order of page index
	spareDetails []*detail

	// rescan says that the set of pages may be wrong, and recheck that any slot's access may be.
	rescan, recheck bool
	uncapped        bool
	scanned         int64
	limiter         limiter
	stream          stream
	handles         handles
	overview        overview
	stats           Stats
	// adoption is set from a suspension until the update that ends it.
	adoption *adoption
	// large is nil until the client meets a large value.
	large *largeRows
}

// Stats describe a bubble after its latest update.
type Stats struct {
	// Held counts the entities that the client has, and Waiting those that it is still to get.
	Held, Waiting int
	// Omitted counts those in view that a cap or the budget keeps out. It can be a second old.
	Omitted int
	// DroppedEvents counts the unreliable events that could not be afforded, since the start.
	DroppedEvents int
}

// New returns a bubble that sees only what is in every view. Bubbles with
// different phases do their periodic work on different ticks.
func New(s *page.Store, phase int64) *Bubble {
	return &Bubble{
		store:    s,
		sight:    page.Sight{Viewer: new(page.Viewer)},
		rescan:   true,
		limiter:  newLimiter(),
		stream:   stream{tick: -1},
		overview: overview{due: s.Tick + 1 + phase%int64(s.Format.TickRate)},
	}
}

// Stats returns the bubble's figures.
func (b *Bubble) Stats() Stats { return b.stats }

// Look replaces the sight, which the bubble keeps.
func (b *Bubble) Look(sight page.Sight) {
	b.recheck = b.recheck || sight.Viewer != b.sight.Viewer
	b.rescan = true
	b.sight = sight
}

// LiftCaps has the bubble ignore each band's Max.
func (b *Bubble) LiftCaps() {
	b.uncapped = true
	b.rescan = true
}

// Origin returns the point that the positions in its latest frames count from.
func (b *Bubble) Origin() wire.Origin { return b.stream.origin }

// Rank returns a number that is close for most bubbles whose first views are close.
func (b *Bubble) Rank() uint64 {
	if len(b.sight.Views) == 0 {
		return 0
	}
	return b.store.Grid.CellOf(b.sight.Views[0].Center).Rank()
}

// Prefetch asks for the memory that the next update will read first.
func (b *Bubble) Prefetch() {
	prefetch.Slice(b.sight.Views)
	prefetch.Slice(b.subs)
	prefetch.Slice(b.stream.templates.words)
	b.handles.prefetchFree()
}

// Allowance is how many bytes a tick may take.
type Allowance struct {
	// Updates is for all that is sent. Entities enter, and large values go, only
	// within Enters, which is less, so that they do not starve the entities that have arrived.
	Updates, Enters int
	// Reserve is the part of Updates that is kept from what the client has missed. To make up for a record takes several times
	// its bytes, so if that came first, more would be missed for it, and the client would never catch up.
	Reserve int
	// LastStates is for those of destroyed entities. They cannot be sent later, so it may be more than Updates.
	LastStates int
	// Budget is the bytes a second that the client may have in the long run, or 0 for no limit.
	Budget int
	// Large meters large values, so that they leave motion its time. If it is nil, they go at once, and never by parcel.
	Large Meter
	// Unconfirmed is how many ticks before this one have frames that the client may not have yet.
	Unconfirmed int64
}

// Meter says how many bytes may be written in this tick, and is told of those that are.
type Meter interface {
	Bytes() int
	Use(bytes int)
}

// Update writes this tick's frames. What the client may no longer have, and reliable
// events, go whatever the allowance: the first is bounded by what it holds, and the caller bounds the second.
func (b *Bubble) Update(u *Updater, out wire.Sink, allowed Allowance) {
	u.begin(b, &allowed)
	u.listActive()
	u.depart()
	scans := b.needsScan()
	if scans {
		u.scan()
		u.listActive()
	}
	u.arrive()
	u.review()
	if scans {
		u.moveOrigin()
	}
	if len(u.handovers) > 0 {
		u.handOver()
	}
	lastStateBits := 8 * max(allowed.LastStates, allowed.Updates)
	u.sendLastStates(lastStateBits)
	if b.adoption != nil {
		u.adopt(lastStateBits)
	}
	if len(u.unseated) > 0 {
		u.reseat()
	}
	u.choose(allowed)
	u.sendOverview(8 * allowed.Enters)
	u.write(out, allowed)
	b.adoption = nil
	u.end()
}
