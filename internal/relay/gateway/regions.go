package gateway

import (
	"math"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/relay/pagecopy"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/replicate/region"
)

// regions follows those that a relay's seats look at, and has a gap in any repaired.
type regions struct {
	relay  *relay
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
	r := x.relay
	for id := range set.All() {
		if x.wanted[id] = r.now; !x.subscribed.Has(id) {
			x.subscribed.Add(id)
			r.bus.Subscribe(trunk.RegionSubject(int(id)))
			r.line.Say(trunk.Watch, uint64(id))
		}
	}
}

// prune gives up the regions that nobody has wanted for a while.
func (x *regions) prune() {
	r := x.relay
	var wanted region.Set
	for _, s := range r.seats {
		wanted.Join(&s.near)
	}
	x.want(&wanted)
	for id := range x.subscribed.All() {
		if r.now-x.wanted[id] > linger {
			x.subscribed.Remove(id)
			r.bus.Unsubscribe(trunk.RegionSubject(int(id)))
			r.line.Say(trunk.Unwatch, uint64(id))
		}
	}
}

func (x *regions) close() {
	for id := range x.subscribed.All() {
		x.relay.bus.Unsubscribe(trunk.RegionSubject(int(id)))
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
		x.snapshots = append(x.snapshots, snapshot{id, in.Blob(nil, math.MaxInt)})
	default:
		x.extra = in.Blob(x.extra[:0], math.MaxInt)
	}
}

// check finds the regions whose changes of this tick have all arrived, and asks for the others afresh.
func (x *regions) check() (unbroken *region.Set) {
	r, gaps := x.relay, 0
	x.unbroken = x.whole
	for _, p := range x.published {
		if !x.unbroken.Has(p.region) || uint64(len(x.chunks.Get(int(p.region), r.tick))) == p.size {
			continue
		}
		if x.unbroken.Remove(p.region); x.subscribed.Has(p.region) {
			r.line.Say(trunk.Watch, uint64(p.region))
			gaps++
		}
	}
	if r.Stats.Gaps += int64(gaps); gaps > 0 {
		r.Log.Warn("changes went missing, and are repaired from current state", "world", r.name, "regions", gaps)
	}
	return &x.unbroken
}

// apply follows check, and takes the copy to this tick.
func (x *regions) apply() (err error) {
	tick := x.relay.tick
	apply := func(message []byte) {
		if err == nil {
			err = x.copy.Apply(message)
		}
	}
	x.whole = x.unbroken
	for _, s := range x.snapshots {
		x.whole.Add(s.region)
	}
	if x.copy.Begin(tick, &x.unbroken, &x.whole); len(x.extra) > 0 {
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
