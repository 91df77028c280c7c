package ecs

// bookkeepingBytes is roughly what a world keeps beside the data, for one type in one table or for one shared value.
const bookkeepingBytes = 192

// Meter has the world add to *bytes what it allocates from now on for values of a type, unused rows
// included, and subtract what it frees. What the values point to is not counted. Several types may
// share a meter. A client uses it to limit what a server can make it keep.
func (w *World) Meter(id ID, bytes *int64) { w.componentByID(id).meter = bytes }

func (c *component) meterBytes(bytes int64) {
	if c.meter != nil {
		*c.meter += bytes
	}
}

func (c *component) meterRows(rows int) { c.meterBytes(int64(rows) * int64(c.size)) }

// sharedBytes is what one shared value takes. It is kept twice, once as the key that finds it.
func (c *component) sharedBytes() int64 { return 2*int64(c.size) + bookkeepingBytes }
