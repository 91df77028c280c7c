package bubble

import (
	"math/bits"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// chosenRecords collects the store's records that one client gets, and gives them back in order of run and handle.
type chosenRecords struct {
	all []chosenRecord
	// Handles are dense, so a table sorts them with no comparisons. A place in it is a handle in one of the
	// runs. marks has a bit for each place with a record, and first has one more than the index of the earliest.
	marks []uint64
	first []uint32
}

type chosenRecord struct {
	link page.Link
	run  wire.Run
	// handle is where that is in the bubble's table, and then the handle itself.
	handle uint32
	// next is as first, for the entity's next record in the same run.
	next uint32
}

// runPlaces gives each run that has shared records its turn.
var runPlaces = [16]uint32{wire.Nudges: 0, wire.Corrections: 1, wire.Plans: 2, wire.Entries: 3, wire.Spins: 4}

const sharedRuns = 5

// add takes an entity's records latest first, as a page's chain has them. Its handle is
// seldom in the cache, so that is only asked for here, and read once all are on their way.
func (c *chosenRecords) add(h *handles, sub *subscription, r *page.Record, link page.Link) {
	h.prefetch(sub.place(r.Slot))
	c.all = append(c.all, chosenRecord{link: link, run: r.Run, handle: sub.place(r.Slot)})
}

// moveTo hands all to a writer, and is empty then.
func (c *chosenRecords) moveTo(w *wire.RecordWriter, h *handles, records []page.Record) {
	if len(c.all) == 0 {
		return
	}
	stride := uint32(h.limit())
	if sharedRuns*int(stride) > len(c.first) {
		c.first = make([]uint32, 2*sharedRuns*stride)
		c.marks = make([]uint64, len(c.first)/64)
	}
	var lastPlace uint32
	for i := range c.all {
		chosen := &c.all[i]
		chosen.handle = h.at(chosen.handle)
		place := runPlaces[chosen.run&15]*stride + chosen.handle
		lastPlace = max(lastPlace, place)
		word := &c.marks[place/64]
		if *word>>(place%64)&1 != 0 {
			chosen.next = c.first[place]
		}
		c.first[place] = uint32(i + 1)
		*word |= 1 << (place % 64)
	}
	for i, word := range c.marks[:lastPlace/64+1] {
		for c.marks[i] = 0; word != 0; word &= word - 1 {
			for next := c.first[64*i+bits.TrailingZeros64(word)]; next != 0; {
				chosen := &c.all[next-1]
				w.Share(chosen.run, chosen.handle, &records[chosen.link-1].Item)
				next = chosen.next
			}
		}
	}
	c.all = c.all[:0]
}
