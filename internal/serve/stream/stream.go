// Package stream serves clients from a store of pages, wherever that comes from: a world, a replay or a gateway's copy.
//
// A Stream lasts as long as one connection. All that must outlive it is in its Session, which may be on another machine.
package stream

import (
	"time"

	"github.com/dunlin-net/dunlin/internal/base/bucket"
	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
	"github.com/dunlin-net/dunlin/internal/serve/missed"
	"github.com/dunlin-net/dunlin/transport"
)

// Session is the way back from a stream to its world.
type Session interface {
	// Receive takes a message or a packet of inputs. The client had applied a tick before it wrote that.
	Receive(data []byte, applied int64)
	// AskMissed asks for a call of Stream.Resume, with what came after a tick.
	AskMissed(after int64)
	// Disconnect is the last call. Without a bye, the client may resume.
	Disconnect(bye *wire.Bye)
}

// Stream is one client's connection, and the frames that go over it. It belongs to the goroutine of its Fanout.
type Stream struct {
	// Paused stops the reading of packets.
	Paused bool

	fanout *Fanout
	// conn is nil once the stream is closed, and session until it is attached.
	conn    transport.Conn
	session Session
	link    *reliable.Link
	// lossy says that the connection can lose packets.
	lossy bool
	// bubble is nil until the world has admitted a player.
	bubble *bubble.Bubble
	budget bubble.Budget
	// number staggers its periodic work, and rank is its place in the fanout's order.
	number int64
	rank   uint64

	// restarting lasts from the hello of a client that resumes until it has said what it holds.
	// begun says that the client has begun this stream, and so will not take it for its last.
	restarting, begun bool
	// live says that the bubble has followed every tick. served is the last whose events it has sent.
	live   bool
	served int64
	// missed is set for the tick in which the stream is to become live again.
	missed *page.Missed

	// Only the latest hero matters, so it waits here. heroTick is when one was last sent.
	hero     []byte
	heroTick int64
	totals   Totals
	rest     rest
	inbound
}

// inbound is the state of reading a stream.
type inbound struct {
	// heard is when a packet was last read, and arrival when that arrived.
	heard, arrival time.Duration
	packets        bucket.Bucket
	// pong is the least of the answers to pings that are due, or noPong.
	pong    time.Duration
	horizon horizon
	camera  camera
}

// Stats are one stream's figures.
type Stats struct {
	bubble.Stats
	Totals
	RoundTrip time.Duration
	// Delivered is a tick up to which the client has acknowledged all frames, or -1.
	Delivered int64
}

// Stats returns the figures so far.
func (s *Stream) Stats() Stats {
	stats := Stats{Totals: s.totals, RoundTrip: s.link.RoundTrip(), Delivered: s.horizon.delivered}
	if s.bubble != nil {
		stats.Stats = s.bubble.Stats()
	}
	return stats
}

// Attach gives the stream its session. Until then it reads nothing.
func (s *Stream) Attach(session Session) {
	s.session = session
	s.heard = s.fanout.now
}

// Admit starts the frames of a player who joined after a tick.
func (s *Stream) Admit(before int64) {
	s.bubble = bubble.New(s.fanout.store, s.number)
	s.served = before
	s.stir()
	s.live = !s.restarting
	if s.restarting {
		s.bubble.Suspend()
	}
}

// Look sets what the client should have, and its bytes a second. The stream keeps the sight until the next call.
func (s *Stream) Look(sight page.Sight, budget int) {
	s.stir()
	s.bubble.Look(sight)
	s.rank = s.bubble.Rank()
	s.budget.SetRate(budget)
}

// Write queues one of the world's messages for the client.
func (s *Stream) Write(message []byte) {
	s.stir()
	if wire.KindOf(message) == wire.HeroMessage {
		s.hero = append(s.hero[:0], message...)
	} else {
		s.fanout.workers[0].to(s).Write(message)
	}
}

// Suspend stops the frames, before the store moves on to a tick of which it lacks changes that the client needs.
func (s *Stream) Suspend() {
	if s.live {
		s.live = false
		s.bubble.Suspend()
		s.session.AskMissed(s.served)
	}
}

// Resume answers AskMissed, with what missed.Account.Owed returned in the store's present tick.
func (s *Stream) Resume(owed []byte) {
	m, err := missed.Parse(owed, s.served)
	if err != nil {
		s.fail(nil) // its client asks again
		return
	}
	s.missed = &m
}

// Close sends what can still be sent, and ends the connection. Without a bye, the client resumes.
func (s *Stream) Close(bye *wire.Bye) {
	if s.conn == nil {
		return
	}
	if bye == nil {
		s.conn.Close()
	} else {
		if s.begun {
			s.flush(s.fanout.workers[0], maxBytes)
		}
		bye.Close(s.conn)
	}
	s.conn = nil
	s.fanout.anyClosed = true
	if s.lossy {
		s.fanout.lossy--
	}
}

// fail is Close for a cause that the session does not know of yet.
func (s *Stream) fail(bye *wire.Bye) {
	s.Close(bye)
	s.session.Disconnect(bye)
}
