package trunk

import (
	"encoding/binary"
	"maps"
)

// A chunk has the tick and its offset in the whole, then bytes.
const chunkHeadSize = 12

// caster publishes the changes of regions.
type caster struct {
	bus      Bus
	epoch    uint64
	subjects map[int]string
	buffer   []byte
}

// cast publishes one region's changes of a tick, in as many chunks as it takes.
func (c *caster) cast(region int, tick int64, changes []byte) {
	if c.subjects[region] == "" {
		if c.subjects == nil {
			c.subjects = map[int]string{}
		}
		c.subjects[region] = RegionSubject(region)
	}
	size := c.bus.MaxPayload() - headSize - chunkHeadSize
	for from := 0; from < len(changes); from += size {
		c.buffer = Head{Kind: Chunk, Epoch: c.epoch, About: uint64(region)}.append(c.buffer[:0])
		c.buffer = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(c.buffer, uint64(tick)), uint32(from))
		c.buffer = append(c.buffer, changes[from:min(from+size, len(changes))]...)
		c.bus.Publish(c.subjects[region], c.buffer)
	}
}

// Chunks puts changes together again, and keeps them until their tick is due. The zero value is ready. It is not safe to share.
type Chunks struct {
	parts map[chunkKey][]byte
	spare [][]byte
	bytes int
}

type chunkKey struct {
	region int
	tick   int64
}

// maxChunks is how many bytes may wait. What is dropped beyond that is a gap like any other.
const maxChunks = 256 << 20

// Add takes a Chunk. One that does not carry on from those before is dropped.
func (c *Chunks) Add(h Head, body []byte) {
	if len(body) <= chunkHeadSize || c.bytes > maxChunks {
		return
	}
	key := chunkKey{int(h.About), int64(binary.LittleEndian.Uint64(body))}
	data := c.parts[key]
	if int(binary.LittleEndian.Uint32(body[8:])) != len(data) {
		return
	}
	if n := len(c.spare); data == nil && n > 0 {
		data, c.spare = c.spare[n-1], c.spare[:n-1]
	}
	if c.parts == nil {
		c.parts = map[chunkKey][]byte{}
	}
	c.parts[key], c.bytes = append(data, body[chunkHeadSize:]...), c.bytes+len(body)-chunkHeadSize
}

// Get returns what has arrived of a region's changes in a tick, which is valid until Forget.
func (c *Chunks) Get(region int, tick int64) []byte { return c.parts[chunkKey{region, tick}] }

// Forget drops the changes up to a tick.
func (c *Chunks) Forget(tick int64) {
	maps.DeleteFunc(c.parts, func(key chunkKey, data []byte) bool {
		if key.tick > tick {
			return false
		}
		if c.bytes -= len(data); cap(data) <= 64<<10 && len(c.spare) < 1024 {
			c.spare = append(c.spare, data[:0])
		}
		return true
	})
}
