package gateway

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/clock"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/relay/pagecopy"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// relay is one line to a world, with the seats and the copy that live only as long as it does.
type relay struct {
	*world
	line *trunk.Line
	// setup and store are nil until the world has answered.
	setup   *trunk.Setup
	store   *page.Store
	regions regions
	// seats are in order of where they look: neighbours read the same pages.
	seats    []*seat
	byNumber map[uint64]*seat
	last     uint64

	clock             clock.Clock
	nextPing, flushed time.Duration
	// tick is the one that the line is telling of, and ticked says that seats have frames to send.
	tick   int64
	ticked bool
	blob   []byte
}

const (
	pingInterval = 250 * time.Millisecond
	// idleFlush is how often clients are answered while no tick comes.
	idleFlush = 100 * time.Millisecond
	// batch seats make one piece of work.
	batch = 32
)

func newRelay(w *world) *relay {
	r := &relay{world: w, byNumber: map[uint64]*seat{}, tick: -1}
	r.line = trunk.NewLine(w.bus, trunk.WorldSubject, w.Random(), w.now, r.hear)
	w.bus.Subscribe(trunk.GatewaySubject(r.line.ID))
	r.line.Say(trunk.Open, 0)
	return r
}

func (r *relay) step() {
	if r.setup == nil && len(r.callers) == 0 {
		return // there may be no such world
	}
	for _, s := range r.seats {
		s.receive()
	}
	// A ping that waited for the world would count that wait as its trip.
	if r.ticked && r.now >= r.nextPing {
		r.line.Say(trunk.Ping, 0).Int(int64(r.now), 32)
		r.nextPing = r.now + pingInterval
	}
	r.line.Flush(r.now)
	if r.ticked || r.now-r.flushed >= idleFlush {
		r.ticked, r.flushed = false, r.now
		r.each((*seat).flush)
	}
	r.seats = slices.DeleteFunc(r.seats, func(s *seat) bool { return s.gone })
}

// each does something to every seat, on all workers.
func (r *relay) each(do func(*seat, *worker)) {
	r.pool.Run((len(r.seats)+batch-1)/batch, func(worker, i int) {
		for _, s := range r.seats[i*batch : min(len(r.seats), (i+1)*batch)] {
			if !s.gone {
				do(s, &r.workers[worker])
			}
		}
	})
}

// hear takes one of the world's operations.
func (r *relay) hear(op trunk.Op, about uint64, in *bitio.Reader) {
	if (r.setup == nil) != (op == trunk.Greet) {
		in.Fail(trunk.ErrOp)
		return
	}
	switch op {
	case trunk.Greet:
		r.greet(in)
	case trunk.Pong:
		r.clock.Pong(time.Duration(in.Int(32)), r.line.Arrival)
	case trunk.Begin:
		ids := in.Uint(16)
		if about > uint64(r.store.Format.LastTick()) || int64(about) <= r.tick || ids > wire.MaxID {
			in.Fail(trunk.ErrOp)
			return
		}
		r.tick = int64(about)
		r.store.GrowToID(uint32(ids))
	case trunk.Extra, trunk.Published, trunk.Lapsed, trunk.Snapshot:
		r.regions.hear(op, about, in)
	case trunk.Tick:
		if err := r.advance(); err != nil {
			in.Fail(err)
		}
	default:
		r.hearOf(r.byNumber[about], op, in)
	}
}

// hearOf takes an operation about a seat, which is nil if it has gone meanwhile.
func (r *relay) hearOf(s *seat, op trunk.Op, in *bitio.Reader) {
	switch op {
	case trunk.Message:
		if r.blob = in.Blob(r.blob[:0], math.MaxInt); s != nil && len(r.blob) > 0 {
			s.tell(r.blob)
		}
	case trunk.Bye:
		if bye := trunk.ReadBye(in); s != nil {
			s.close(bye)
		}
	case trunk.Drop:
		if s != nil {
			s.close(nil)
		}
	case trunk.Seated:
		if before := in.Int(16); s != nil {
			s.seated(before)
		}
	case trunk.Look:
		if budget, sight := in.Uint(0), pagecopy.ReadSight(in, r.store); s != nil && s.bubble != nil && in.Err() == nil {
			s.look(int(min(budget, 1<<30)), &sight)
		}
	case trunk.Missed:
		if missed := pagecopy.ReadMissed(in); s != nil {
			s.missed, s.asking = missed, false
		}
	default:
		in.Fail(trunk.ErrOp)
	}
}

func (r *relay) greet(in *bitio.Reader) {
	setup, store, err := trunk.ParseSetup(in.Blob(nil, math.MaxInt))
	if err != nil {
		in.Fail(err)
		return
	}
	r.setup, r.store, r.timeout = setup, store, setup.Timeout
	r.regions.relay, r.regions.copy = r, pagecopy.NewCopy(store)
	r.Log.Info("serving a world", "world", r.name)
}

// advance brings the copy up to the line's tick, and writes each client's frames.
func (r *relay) advance() error {
	unbroken := r.regions.check()
	for _, s := range r.seats {
		s.guard(unbroken)
	}
	if err := r.regions.apply(); err != nil {
		return err
	}
	r.clock.Sent(r.store.Format.Time(r.tick), r.line.Arrival)
	second := int64(r.setup.TickRate)
	for _, s := range r.seats {
		if s.ask(); (r.tick+int64(s.number))%second == 0 {
			s.report()
		}
	}
	if r.tick%second == 0 {
		r.regions.prune()
		slices.SortFunc(r.seats, func(a, b *seat) int { return cmp.Compare(a.rank, b.rank) })
	}
	r.each((*seat).serve)
	r.ticked = true
	return nil
}

func (r *relay) close(bye *wire.Bye) {
	for _, s := range r.seats {
		s.close(bye)
	}
	r.regions.close()
	r.bus.Unsubscribe(trunk.GatewaySubject(r.line.ID))
	r.line.Flush(r.now) // the last commands and goodbyes
	r.line.HangUp()
}
