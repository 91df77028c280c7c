package stream

import (
	"cmp"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
	"github.com/dunlin-net/dunlin/transport"
)

// Limits are those of server.Limits that a stream keeps to.
type Limits struct {
	CommandBytes, PacketRate, Backlog int
	Timeout                           time.Duration
}

// Totals are bytes of payload. Repaired is part of Sent.
type Totals struct{ Sent, Repaired, Received int64 }

// Add adds others to the totals.
func (t *Totals) Add(other Totals) {
	t.Sent += other.Sent
	t.Repaired += other.Repaired
	t.Received += other.Received
}

// Fanout serves all the streams of one store, on all workers. It is not safe to share.
type Fanout struct {
	// Shedding is a shed.Governor's level.
	Shedding int
	// The world's clock is ClockOffset ahead of the one that Receive is given. Pings wait until that is known.
	ClockOffset time.Duration
	ClockKnown  bool
	// Counting has the streams keep what they write, for Breakdown.
	Counting bool
	// Sampling bounds the time that Breakdown takes: of many frames it decodes a few, and estimates the rest.
	Sampling bool
	// Still says that nothing in the store moves, and that it has not changed for a while, the present tick included. Streams may then rest.
	Still bool
	// Epoch is when the store's time was zero, by a clock that all worlds of the process share.
	Epoch time.Duration
	// Totals grow until their reader clears them.
	Totals Totals

	store   *page.Store
	limits  Limits
	now     time.Duration
	pool    *ecs.Workers
	workers []*worker
	// streams are in order of where they look: neighbours read the same pages, and find them in the cache.
	streams   []*Stream
	anyClosed bool
	// added counts the streams so far, and sends the times that packets have gone out.
	added, sends int64
	// heartbeat is the tick of the resting streams' next frames. They share it, so that a world wakes once for all.
	heartbeat int64
	// lossy counts the open streams that can lose packets.
	lossy int

	// These are of the call of Serve that is running.
	work       Work
	batchSize  int
	serveBatch func(worker, batch int)
}

type worker struct {
	updater bubble.Updater
	packet  []byte
	totals  Totals
	ledger  ledger
}

// Work is what Serve does for each stream.
type Work uint8

const (
	// Frames writes those of the store's tick. It must be done once for each.
	Frames Work = 1 << iota
	// Packets sends what has been written.
	Packets
)

// NewFanout returns one without streams.
func NewFanout(store *page.Store, limits Limits, pool *ecs.Workers) *Fanout {
	f := &Fanout{store: store, limits: limits, pool: pool}
	for range pool.Count() {
		f.workers = append(f.workers, new(worker))
	}
	f.serveBatch = func(worker, batch int) {
		rest := f.streams[batch*f.batchSize:]
		f.workers[worker].serve(rest[:min(len(rest), f.batchSize)], f.work)
	}
	return f
}

// Add returns the stream of a new connection.
func (f *Fanout) Add(conn transport.Conn, hello wire.Hello) *Stream {
	options := reliable.Options{SendWindow: reliable.ServerWindow, ReceiveWindow: reliable.ClientWindow, MaxMessage: f.limits.CommandBytes, Lone: true}
	if hello.Resumes() {
		options.MaxMessage = max(options.MaxMessage, wire.MaxHeldMessage)
	}
	f.added++
	s := &Stream{fanout: f, conn: conn, link: reliable.New(options), number: f.added, served: -1, restarting: hello.Resumes(), begun: !hello.Resumes()}
	s.inbound = inbound{pong: noPong, horizon: horizon{delivered: -1}}
	s.link.RetransmitOnReliable()
	s.lossy = !conn.Info().Reliable
	if s.lossy {
		f.lossy++
	}
	f.streams = append(f.streams, s)
	return s
}

// SetTime comes before all else that is done at a time.
func (f *Fanout) SetTime(now time.Duration) { f.now = now }

// Receive reads what has arrived.
func (f *Fanout) Receive() {
	for i, s := range f.streams {
		if i+prefetch.Lead < len(f.streams) {
			prefetch.Value(f.streams[i+prefetch.Lead])
			near := f.streams[i+prefetch.Lead/2]
			prefetch.Value(near.link)
			prefetch.Object(near.conn)
		}
		if s.conn != nil && s.session != nil {
			s.receive(f.now)
		}
	}
}

// Serve does some work for every stream.
func (f *Fanout) Serve(work Work) {
	if f.anyClosed {
		f.streams = slices.DeleteFunc(f.streams, func(s *Stream) bool { return s.conn == nil })
		f.anyClosed = false
	}
	if work&Frames != 0 && f.store.Tick%int64(f.store.Format.TickRate) == 0 {
		slices.SortFunc(f.streams, func(a, b *Stream) int { return cmp.Compare(a.rank, b.rank) })
	}
	if work&Packets != 0 {
		f.sends++
	}
	f.work = work
	// Long batches suit the cache, and many of them even out the work.
	f.batchSize = min(max(len(f.streams)/(16*len(f.workers)), 8), 64)
	f.pool.Run((len(f.streams)+f.batchSize-1)/f.batchSize, f.serveBatch)
	for _, w := range f.workers {
		f.Totals.Add(w.totals)
		w.totals = Totals{}
	}
	if !f.Still || f.store.Tick >= f.heartbeat {
		f.heartbeat = f.nextHeartbeat()
	}
}

// serve asks for each stream's memory while it serves those before, one more pointer deep at each turn.
func (w *worker) serve(streams []*Stream, work Work) {
	for i := -3; i < len(streams); i++ {
		ahead := func(n int) *Stream {
			if i+n >= 0 && i+n < len(streams) {
				return streams[i+n]
			}
			return nil
		}
		prefetch.Value(ahead(3))
		if s := ahead(2); s != nil {
			prefetch.Value(s.link)
			prefetch.Value(s.bubble)
			prefetch.Object(s.conn)
		}
		if s := ahead(1); s != nil && s.bubble != nil {
			s.link.Prefetch()
			s.bubble.Prefetch()
		}
		s := ahead(0)
		if s == nil {
			continue
		}
		if s.rest.resting && s.staysSilent() {
			if s.linkBusy() {
				s.sendPackets(w)
			}
			continue
		}
		if s.bubble != nil && !s.restarting {
			s.writePong(w)
			if work&Frames != 0 {
				s.writeFrames(w)
			}
		}
		if work&Packets != 0 {
			s.sendPackets(w)
		}
	}
}
