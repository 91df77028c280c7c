package webtransport

import (
	"context"
	"encoding/binary"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/qlog"
	"github.com/quic-go/quic-go/qlogwriter"
)

const (
	// maxDelay is how long a packet may expect to wait for the link: about a tick, since
	// the next brings fresher news.
	maxDelay = 50 * time.Millisecond
	// minWaiting lets a thin link have a packet at hand whenever it has room for one.
	minWaiting = 2 * maxPayload
	// maxQueued bounds the packets that QUIC has not taken, whatever the link seems to carry.
	maxQueued = 128
	// repeated is how many of the packets that QUIC has taken go again in a farewell.
	repeated    = 8
	maxFarewell = repeated + maxQueued + 1
)

type packet struct{ data []byte }

var packets = sync.Pool{New: func() any { return &packet{make([]byte, 0, maxPayload)} }}

// outbox holds the packets on their way to QUIC, and the last few that it took.
type outbox struct {
	queued, taken fifo[*packet]
	// refused is the last packet offered, if there was no room for it.
	refused []byte
	// accepted counts bytes as the gauge does.
	accepted int64
	gauge    *gauge
}

// offer queues a copy of data, unless it would wait too long.
func (o *outbox) offer(data []byte, link quic.ConnectionStats) bool {
	carried := int64(link.CongestionWindow) * int64(maxDelay) / int64(max(link.SmoothedRTT, time.Millisecond))
	if o.accepted-o.gauge.sent.Load() >= max(minWaiting, carried) || o.queued.len() == maxQueued {
		o.refused = append(o.refused[:0], data...)
		return false
	}
	p := packets.Get().(*packet)
	p.data = append(p.data[:0], data...)
	o.queued.push(p)
	o.accepted, o.refused = o.accepted+int64(len(data)), o.refused[:0]
	return true
}

// next returns the packet to give to QUIC, which is valid until the next call, or nil.
func (o *outbox) next() *packet {
	if o.queued.len() == 0 {
		return nil
	}
	if o.taken.len() == repeated {
		packets.Put(o.taken.pop())
	}
	p := o.queued.pop()
	o.taken.push(p)
	return p
}

// farewell empties the outbox into the form of the closing stream: each packet after its length.
func (o *outbox) farewell() (b []byte) {
	add := func(data []byte) { b = append(binary.LittleEndian.AppendUint16(b, uint16(len(data))), data...) }
	for _, q := range []*fifo[*packet]{&o.taken, &o.queued} {
		for q.len() > 0 {
			p := q.pop()
			add(p.data)
			packets.Put(p)
		}
	}
	if len(o.refused) > 0 {
		add(o.refused)
	}
	return b
}

// gauge counts the bytes of our packets that have left. quic-go holds up to 32 back
// while its congestion window is full, a second's worth on a poor link, and only its trace tells.
type gauge struct{ sent atomic.Int64 }

func newGauge(context.Context, bool, quic.ConnectionID) qlogwriter.Trace { return &gauge{} }

func (g *gauge) AddProducer() qlogwriter.Recorder { return g }
func (g *gauge) SupportsSchemas(string) bool      { return false }
func (g *gauge) Close() error                     { return nil }

func (g *gauge) RecordEvent(e qlogwriter.Event) {
	if sent, ok := e.(qlog.PacketSent); ok {
		for _, f := range sent.Frames {
			if datagram, ok := f.Frame.(*qlog.DatagramFrame); ok {
				g.sent.Add(datagram.Length - 1) // one byte names the session
			}
		}
	}
}
