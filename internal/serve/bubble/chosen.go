package bubble

import (
	"math"
	"math/bits"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// chosenRecords collects the store's records that one client gets, and gives them back in order of run and handle.
type chosenRecords struct {
	// all have a record's link in the low half. The high half is where its handle is in the bubble's table, and then the handle.
	all, spare []uint64
}

// add takes an entity's records latest first, as a page's chain has them. Its handle is
// seldom in the cache, so that is only asked for here, and read once all are on their way.
func (c *chosenRecords) add(h *handles, sub *subscription, r *page.Record, link page.Link) {
	place := sub.place(r.Slot)
	h.prefetch(place)
	c.all = append(c.all, uint64(place)<<32|uint64(link))
}

// moveTo hands all to a writer, and is empty then.
func (c *chosenRecords) moveTo(w *wire.RecordWriter, h *handles, records []page.Record) {
	for i, key := range c.all {
		c.all[i] = uint64(h.at(uint32(key>>32)))<<32 | key&math.MaxUint32
	}
	c.sort(bits.Len(uint(h.limit())))
	for _, key := range c.all {
		r := &records[uint32(key)-1]
		w.Share(r.Run, uint32(key>>32), &r.Item)
	}
	c.all = c.all[:0]
}

// sort puts all in order of handle, which has so many bits, and those of one entity in order of link.
func (c *chosenRecords) sort(handleBits int) {
	const few, digitBits = 24, 6
	if len(c.all) <= few {
		slices.Sort(c.all)
		return
	}
	// Handles are dense, so a few passes by digit do it, with no comparisons.
	slices.Reverse(c.all)
	c.spare = slices.Grow(c.spare[:0], len(c.all))[:len(c.all)]
	for shift := 32; shift < 32+handleBits; shift += digitBits {
		var starts [1 << digitBits]uint32
		for _, key := range c.all {
			starts[key>>(shift&63)%(1<<digitBits)]++
		}
		var sum uint32
		for digit, n := range &starts {
			starts[digit], sum = sum, sum+n
		}
		for _, key := range c.all {
			start := &starts[key>>(shift&63)%(1<<digitBits)]
			c.spare[*start] = key
			*start++
		}
		c.all, c.spare = c.spare, c.all
	}
}
