package publish

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// ids gives out network ids. They stay small, for short gaps on the wire, but each
// rests for wire.IDQuarantine before it is used again.
type ids struct {
	store *page.Store
	// indexes hold, by id, the Index of the entity that had it last.
	indexes []uint32
	// freedAt holds, by id, the tick that published the death of the entity before that one.
	// It ends with the last id that was reused.
	freedAt []int64
	// gone lets a reference keep a destroyed entity's id for half the quarantine.
	// Clearing it at once would tell clients of a death that they may not see.
	gone map[ecs.Entity]uint32
	// retired is a queue. Those before forgotten are out of gone; those before reused are out of the queue.
	retired           []retiredID
	forgotten, reused int
	quarantine        int64
}

type retiredID struct {
	entity ecs.Entity
	id     uint32
	tick   int64
}

func newIDs(s *page.Store) ids {
	return ids{
		store:      s,
		indexes:    make([]uint32, 1),
		gone:       map[ecs.Entity]uint32{},
		quarantine: s.Format.Ticks(wire.IDQuarantine),
	}
}

func (x *ids) assign(e ecs.Entity) uint32 {
	if x.reused < x.forgotten && x.age(x.reused) > x.quarantine {
		return x.reuse(e)
	}
	x.indexes = page.Append(x.indexes, e.Index())
	return x.store.Grow()
}

// age returns for how many ticks the id at a place in the queue has been retired.
func (x *ids) age(i int) int64 { return x.store.Tick - x.retired[i].tick }

// reuse gives an entity the id that has been retired the longest.
func (x *ids) reuse(e ecs.Entity) uint32 {
	oldest := x.retired[x.reused]
	x.reused++
	if missing := int(oldest.id) + 1 - len(x.freedAt); missing > 0 {
		x.freedAt = append(x.freedAt, make([]int64, missing)...)
	}
	x.freedAt[oldest.id] = oldest.tick + 1
	x.indexes[oldest.id] = e.Index()
	return oldest.id
}

func (x *ids) retire(e ecs.Entity, id uint32) {
	x.gone[e] = id
	x.retired = append(x.retired, retiredID{e, id, x.store.Tick})
}

// expire forgets the entities that died over half a quarantine ago, and drops reused ids from the queue.
func (x *ids) expire() {
	for x.forgotten < len(x.retired) && x.age(x.forgotten) > x.quarantine/2 {
		delete(x.gone, x.retired[x.forgotten].entity)
		x.forgotten++
	}
	if x.reused > len(x.retired)/2 {
		left := copy(x.retired, x.retired[x.reused:])
		x.retired = x.retired[:left]
		x.forgotten -= x.reused
		x.reused = 0
	}
}

// NetID returns the network id of an entity that is alive or was lately destroyed, or 0.
func (p *Publisher) NetID(e ecs.Entity) uint32 {
	if r := p.replicas.Get(e); r != nil {
		return r.id
	}
	return p.ids.gone[e]
}

// FreedAt returns the tick from which a network id has not meant any earlier entity than the one that had it last.
func (p *Publisher) FreedAt(id uint32) int64 {
	if int(id) < len(p.ids.freedAt) {
		return p.ids.freedAt[id]
	}
	return 0
}

// Entity returns the living entity that has a network id, or the zero Entity.
func (p *Publisher) Entity(id uint32) ecs.Entity {
	if int(id) < len(p.ids.indexes) {
		e := p.world.At(p.ids.indexes[id])
		if r := p.replicas.Get(e); r != nil && r.id == id {
			return e
		}
	}
	return ecs.Entity{}
}

// Published returns an entity's id and state as of the last tick, or nil if it had none.
func (p *Publisher) Published(e ecs.Entity) (uint32, *page.Entity) {
	if r := p.replicas.Get(e); r != nil && p.Store.Entities[r.id].Live() {
		return r.id, &p.Store.Entities[r.id]
	}
	return 0, nil
}
