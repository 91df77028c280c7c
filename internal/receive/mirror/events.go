package mirror

import (
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
)

func (m *Mirror) keepEvent(source uint32) {
	r := &m.frame
	from := r.Pos()
	r.SkipFields()
	n := Notice{Kind: Event, Entity: (*lenient)(m).Entity(source), Type: r.Type, Tick: m.tick, from: len(m.eventData), skip: from % 8}
	m.eventData = append(m.eventData, r.Since(from)...)
	n.to = len(m.eventData)
	m.Notices = append(m.Notices, n)
}

// ReadEvent decodes the event of a notice.
func (m *Mirror) ReadEvent(n *Notice, value unsafe.Pointer) error {
	r := &m.again
	r.Reset(m.eventData[n.from:n.to])
	r.Skip(n.skip)
	for _, f := range m.format.Types.Types[n.Type].Fields {
		f.Decode(r, value, (*lenient)(m))
	}
	return r.Err()
}

// ReadKeptEvent is ReadEvent for a caller that keeps all of a frame's events, in values that it uses
// again in later frames. They count against the limit on memory.
func (m *Mirror) ReadKeptEvent(n *Notice, value unsafe.Pointer) error {
	if err := m.ReadEvent(n, value); err != nil {
		return err
	}
	v := &m.values[n.Type]
	if v.keptIn != m.sweeps {
		v.keptIn = m.sweeps
		v.keptEvents = 0
	}
	v.keptEvents++
	if v.keptEvents > v.peakKeptEvents {
		v.peakKeptEvents++
		m.memory.used += int64(v.Go.Size()) + keptEventBytes
	}
	for _, f := range v.Fields {
		m.memory.keptEventHeap += heapBytes(f, value)
	}
	return m.checkMemory()
}

// lenient also resolves the entities that have just left, which is what an event about a death needs.
type lenient Mirror

func (l *lenient) NetID(e ecs.Entity) uint32 { return (*Mirror)(l).NetID(e) }

func (l *lenient) Entity(id uint32) ecs.Entity {
	if h := l.byID[id]; h != nil {
		return h.entity
	}
	return l.departed[id]
}
