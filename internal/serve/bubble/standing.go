package bubble

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
)

// Fate is what a bubble has done about one entity.
type Fate uint8

// The fates of an entity.
const (
	// Unwanted entities are out of view or hidden.
	Unwanted Fate = iota
	// Held entities have been sent, and Waiting ones will be when there is room.
	Held
	Waiting
	// Capped entities fit in no band.
	Capped
	// Shrunk and Thinned entities are left out by the limiter.
	Shrunk
	Thinned
	// Suspended is the fate of all entities while the client gets no frames.
	Suspended
)

// Standing is how one entity stands with a client.
type Standing struct {
	Fate Fate
	// Band is that of an entity that is held or waiting, and Demoted says that a cap chose it.
	Band    uint8
	Demoted bool
	// Shed says that the serving process is overloaded, and has had the view shrink.
	Shed bool
}

// Standing returns that of an entity after the latest update.
func (b *Bubble) Standing(id uint32) Standing {
	sub, slot := b.find(id)
	if sub == nil || !b.sight.Sees(b.store, id) {
		return Standing{}
	}
	bit := uint64(1) << slot
	standing := Standing{Shed: b.limiter.shed > 0}
	switch {
	case sub.want&bit != 0:
		standing.Fate = Waiting
		if sub.has&bit != 0 {
			standing.Fate = Held
		}
		standing.Band = sub.bandOf(slot)
		standing.Demoted = standing.Band > uint8(b.sight.BandOf(b.store, id, sub.page.Cell, sub.page.Class))
	case sub.band != noBand:
		standing.Fate = Thinned
	case b.hasCaps() && b.withinLimit(sub.page):
		standing.Fate = Capped
	default:
		standing.Fate = Shrunk
	}
	return standing
}

// find returns the subscription to an entity's page, or nil. It needs no Updater.
func (b *Bubble) find(id uint32) (sub *subscription, slot uint8) {
	if int(id) >= len(b.store.Entities) || !b.store.Entities[id].Live() {
		return nil, 0
	}
	e := &b.store.Entities[id]
	i, found := slices.BinarySearchFunc(b.subs, b.store.PageOf(e).Index, func(sub subscription, index int32) int {
		return cmp.Compare(sub.index, index)
	})
	if !found {
		return nil, 0
	}
	return &b.subs[i], e.Slot
}

// withinLimit reports whether the limiter let any view have a page, at the latest scan.
func (b *Bubble) withinLimit(p *page.Page) bool {
	limit := b.limiter.maxDistance
	if b.rescan && b.limiter.trial > 0 {
		limit = b.limiter.proven.maxDistance // it has grown since
	}
	return slices.ContainsFunc(b.sight.Views, func(view page.View) bool {
		_, distance := b.store.BandIn(&view, p.Cell)
		return b.store.Grid.Distance(p.Cell, view.Area) == 0 && float32(distance)*distanceWeights[p.Class-lod.Minor] <= limit
	})
}

// Holdings lists the entities that a client has, with their bands, in a form that is quick to make and to pass on.
type Holdings []byte

// MaxHoldings bounds the time that a list takes.
const MaxHoldings = 1 << 17

const (
	holdingSize = 4
	bandBits    = 3
)

// Holdings returns a new list of what the client has, up to about MaxHoldings.
func (b *Bubble) Holdings() Holdings {
	list := make(Holdings, 0, holdingSize*min(b.stats.Held, MaxHoldings+64))
	for i := 0; i < len(b.subs) && len(list) < holdingSize*MaxHoldings; i++ {
		sub := &b.subs[i]
		for slot := range page.Slots(sub.has) {
			list = binary.LittleEndian.AppendUint32(list, sub.page.IDs[slot]<<bandBits|uint32(sub.bandOf(slot)))
		}
	}
	return list
}

// All yields each entity's id and band.
func (h Holdings) All() iter.Seq2[uint32, uint8] {
	return func(yield func(uint32, uint8) bool) {
		for rest := h; len(rest) >= holdingSize; rest = rest[holdingSize:] {
			holding := binary.LittleEndian.Uint32(rest)
			if !yield(holding>>bandBits, uint8(holding&(1<<bandBits-1))) {
				return
			}
		}
	}
}
