package gateway

import (
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/relay/pagecopy"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/replicate/region"
)

// regions follows those that a relay's seats look at, and has a gap in any repaired.
type regions struct {
	shared *shared
	bus    trunk.Bus
	line   *trunk.Line
	copy   *pagecopy.Copy
	chunks trunk.Chunks

	// subscribed are those that are wanted, and wanted is when each last was.
	subscribed region.Set
	wanted     [region.Count]time.Duration
	// whole are those that the copy has as of its tick, and unbroken those of them that it has had every change to since the tick before.
	whole, unbroken region.Set

	// These are what the line has said of the tick that is under way.
	published []published
	snapshots []snapshot
	extra     []byte
}

type published struct {
	region region.ID
	size   uint64
}

type snapshot struct {
	region region.ID
	state  []byte
}

// want subscribes to some regions, or keeps them.
func (x *regions) want(set *region.Set) {
	for id := range set.All() {
		x.wanted[id] = x.shared.now
		if !x.subscribed.Has(id) {
			x.subscribed.Add(id)
			x.bus.Subscribe(trunk.RegionSubject(int(id)))
			x.line.Say(trunk.Watch, uint64(id))
		}
	}
}

// prune gives up the regions that nobody has wanted for a while.
func (x *regions) prune(seats []*seat) {
	var wanted region.Set
	for _, s := range seats {
		wanted.Join(&s.near)
	}
	x.want(&wanted)
	for id := range x.subscribed.All() {
		if x.shared.now-x.wanted[id] > linger {
			x.subscribed.Remove(id)
			x.bus.Unsubscribe(trunk.RegionSubject(int(id)))
			x.line.Say(trunk.Unwatch, uint64(id))
		}
	}
}

func (x *regions) close() {
	for id := range x.subscribed.All() {
		x.bus.Unsubscribe(trunk.RegionSubject(int(id)))
	}
}

func (x *regions) hear(op trunk.Op, about uint64, in *bitio.Reader) {
	id := region.ID(about)
	switch {
	case about >= region.Count:
		in.Fail(trunk.ErrOp)
	case op == trunk.Published:
		x.published = append(x.published, published{id, in.Uint(8)})
	case op == trunk.Lapsed:
		x.whole.Remove(id)
	case op == trunk.Snapshot:
		x.snapshots = append(x.snapshots, snapshot{id, trunk.Bytes(in, nil)})
	default:
		x.extra = trunk.Bytes(in, x.extra)
	}
}

// check finds the regions whose changes of a tick have all arrived, asks for the others afresh, and returns how many those are.
func (x *regions) check(tick int64) (gaps int) {
	x.unbroken = x.whole
	for _, p := range x.published {
		if !x.unbroken.Has(p.region) || uint64(len(x.chunks.Get(int(p.region), tick))) == p.size {
			continue
		}
		x.unbroken.Remove(p.region)
		if x.subscribed.Has(p.region) {
			x.line.Say(trunk.Watch, uint64(p.region))
			gaps++
		}
	}
	return gaps
}

// apply follows check, and takes the copy to that tick.
func (x *regions) apply(tick int64) (err error) {
	apply := func(message []byte) {
		if err == nil {
			err = x.copy.Apply(message)
		}
	}
	x.whole = x.unbroken
	for _, s := range x.snapshots {
		x.whole.Add(s.region)
	}
	x.copy.Begin(tick, &x.unbroken, &x.whole)
	if len(x.extra) > 0 {
		apply(x.extra)
	}
	for _, p := range x.published {
		if x.unbroken.Has(p.region) {
			apply(x.chunks.Get(int(p.region), tick))
		}
	}
	for _, s := range x.snapshots {
		if !x.unbroken.Has(s.region) {
			apply(s.state)
		}
	}
	if err == nil {
		x.copy.Seal()
	}
	x.chunks.Forget(tick)
	x.published, x.snapshots, x.extra = x.published[:0], nil, x.extra[:0]
	return err
}
