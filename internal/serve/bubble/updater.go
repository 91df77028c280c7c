package bubble

import (
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// Updater is the working memory of an update. One per goroutine serves all bubbles,
// which keeps each of those small. The zero value is ready.
type Updater struct {
	// bubble is the one that is being updated, and store is its store.
	bubble *Bubble
	store  *page.Store
	meter  Meter
	// confirmed is the tick up to which the client has all its frames.
	confirmed int64
	// oneBand says that the store has a single band, which is served on every tick.
	oneBand bool

	// subIndex and chosen go by page index, and point into the subscriptions and the candidates. Neither
	// is ever cleared: an entry counts only if what it points to is of that page.
	subIndex, chosen []int32
	active           []*subscription
	migrants         []entityState
	dying            []entityState
	pages            []*page.Page
	candidates       []candidate
	fresh            []subscription
	tasks            []task
	counts           []wire.Count
	plans            []wire.Plan
	entries          []wire.Entry
	entrants         []entrant
	handovers        []handover
	// unseated are the ids of riders that may have to change frames. The riders of the first few entrants have been seen to.
	unseated           []uint32
	entrantsWithRiders int

	// records and events are the store's that this client gets. optional are events that it gets if there is room.
	records  chosenRecords
	events   bitSet
	optional []page.Link
	// writer has the records that are encoded for this client alone.
	writer wire.RecordWriter
	// sharedBits is about the size of the records and events that have been chosen.
	sharedBits int
	frames     wire.FrameWriter
	// warmed only keeps the compiler from dropping loads that fill the cache.
	warmed int64
}

func (u *Updater) begin(b *Bubble, allowed *Allowance) {
	u.meter = allowed.Large
	u.confirmed = b.store.Tick - 1 - allowed.Unconfirmed
	u.bubble = b
	u.store = b.store
	u.oneBand = len(b.store.Bands) == 1 && b.store.Bands[0].Every == 1
	if n := len(b.store.Pages); n > len(u.subIndex) {
		u.subIndex = make([]int32, n+n/4)
		u.chosen = make([]int32, n+n/4)
	}
	u.migrants = u.migrants[:0]
	u.tasks = u.tasks[:0]
	u.optional = u.optional[:0]
	u.dying = u.dying[:0]
	u.entrants = u.entrants[:0]
	u.unseated = u.unseated[:0]
	u.entrantsWithRiders = 0
	u.events.reset(len(b.store.Events))
	u.writer.Begin(b.store.Format, &b.stream.origin, b.store.GameTick)
	u.sharedBits = 0
}

// end lets go of the bubble, which would otherwise outlive its session.
func (u *Updater) end() {
	u.bubble = nil
	u.meter = nil
	u.store = nil
	u.frames.Tempo = nil
	clear(u.entrants)
	u.writer.Begin(nil, nil, 0)
}

// spent returns about how many bits have been chosen.
func (u *Updater) spent() int { return u.sharedBits + u.writer.Size() }
