// Package bubble turns the published state into one client's frames.
//
// The frames travel in a reliable stream, so a bubble knows exactly what its client
// will hold. It keeps that as bit masks per page, and on each tick sends the
// difference from what the client should hold. What cannot be afforded stays a bit
// in a mask and is later sent from current state, so no backlog ever builds.
package bubble

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// Bubble is what one client holds and should hold. It must be updated on every
// tick of its store. It is not safe to share, but different bubbles may be updated at once.
type Bubble struct {
	store *page.Store
	// sight has the views as they are served: each catches up only when its view has moved by the grid's slack.
	sight        page.Sight
	holds        []hold // in order of page index
	spareDetails []*detail

	// rescan says that the set of pages may be wrong, and recheck that any slot's access may be.
	rescan, recheck           bool
	uncapped, relayed, remote bool
	scanned                   int64
	limiter                   limiter
	stream                    stream
	overview                  overview
	stats                     Stats
	// adoption is set from a suspension until the update that ends it.
	adoption *adoption
	near     []*page.Page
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
	return &Bubble{store: s, overview: overview{due: s.Tick + 1 + phase%int64(s.Format.TickRate)}, rescan: true, limiter: newLimiter(), stream: stream{tick: -1}}
}

// Stats returns the bubble's figures.
func (b *Bubble) Stats() Stats { return b.stats }

// SetViews replaces the views.
func (b *Bubble) SetViews(views []page.View) {
	if len(views) != len(b.sight.Views) {
		b.sight.Views, b.rescan = append(b.sight.Views[:0], views...), true
	}
	for i, v := range views {
		a, unmoved := &b.sight.Views[i], v
		if unmoved.Center = a.Center; unmoved != *a || v.Center.Sub(a.Center).Len() > b.store.Grid.Slack {
			*a, b.rescan = v, true
		}
	}
}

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
	prefetch.Slice(b.holds)
	prefetch.Slice(b.stream.templates)
}

// SetMember puts the client in an audience, or takes it out.
func (b *Bubble) SetMember(a audience.Audience, member bool) {
	if b.sight.Viewer.Set(a, member) {
		b.rescan, b.recheck = true, true
	}
}

// Viewer returns the client's audiences, for reading.
func (b *Bubble) Viewer() *page.Viewer { return &b.sight.Viewer }

// SetPin makes a published entity relevant wherever it is, or ends that.
func (b *Bubble) SetPin(id uint32, pinned bool) {
	switch {
	case !pinned:
		delete(b.sight.Pins, id)
	case b.sight.Pins == nil:
		b.sight.Pins = map[uint32]struct{}{id: {}}
	default:
		b.sight.Pins[id] = struct{}{}
	}
	b.rescan = true
}

// Pinned reports whether an entity is pinned.
func (b *Bubble) Pinned(id uint32) bool {
	_, pinned := b.sight.Pins[id]
	return pinned
}

// Wants reports whether an entity is in view and visible, as of the latest update.
func (b *Bubble) Wants(id uint32) bool {
	if int(id) >= len(b.store.Entities) {
		return false
	}
	e := &b.store.Entities[id]
	p := b.store.PageOf(e)
	if b.remote {
		return p != nil && b.sight.Takes(b.store.Grid, id, p.Cell, p.Class, b.store.Access(id))
	}
	h := b.find(p)
	return h != nil && h.want&(1<<e.Slot) != 0
}

// Nearness is how near any viewer is to a page. The zero value is that none is.
type Nearness struct {
	pinned uint64
	// closeness is the complement of the band, which makes 0 of off.
	closeness uint8
}

// Band returns the nearest band that any viewer has a slot in, by distance or by a pin. ok is false if none has.
func (n Nearness) Band(slot uint8) (band int, ok bool) {
	if n.pinned&(1<<slot) != 0 {
		return 0, true
	}
	return int(^n.closeness), n.closeness != 0
}

// AddNearness adds this bubble's views to a table by page index.
func (b *Bubble) AddNearness(pages []Nearness) {
	if b.remote {
		b.addRemoteNearness(pages)
	}
	for i := range b.holds {
		h := &b.holds[i]
		n := &pages[h.page.Index]
		n.pinned, n.closeness = n.pinned|h.pinned, max(n.closeness, ^h.natural)
	}
}

// Allowance is how many bytes a tick may take.
type Allowance struct {
	// Updates is for all that is sent. Entities enter only within Enters, which is
	// less, so that a join does not starve those that have arrived.
	Updates, Enters int
	// LastStates is for those of destroyed entities. They cannot be sent later, so it may be more than Updates.
	LastStates int
	// Budget is the bytes a second that the client may have in the long run, or 0 for no limit.
	Budget int
}

// Update writes this tick's frames. What the client may no longer have, and reliable
// events, go whatever the allowance: the first is bounded by what it holds, and the caller bounds the second.
func (b *Bubble) Update(u *Updater, out wire.Sink, allowed Allowance) {
	u.begin(b)
	u.survey()
	u.depart()
	if b.needsScan() {
		u.scan()
		u.survey()
		u.moveOrigin()
	}
	u.arrive()
	u.review()
	lastStateBits := 8 * max(allowed.LastStates, allowed.Updates)
	u.sendLastStates(lastStateBits)
	if b.adoption != nil {
		u.adopt(lastStateBits)
	}
	u.choose(allowed)
	u.sendOverview(8 * allowed.Enters)
	u.write(out, allowed)
	b.adoption, u.Bubble = nil, nil // or it would outlive its session
}
