package main

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// script is a server that says some messages at once, and hears nothing.
type script struct{ packets [][]byte }

func (s *script) Dial() transport.Conn { return s }
func (s *script) Info() transport.Info { return transport.Info{Reliable: true, MaxPayload: 1 << 16} }
func (s *script) Send([]byte) error    { return nil }
func (s *script) Close()               {}

func (s *script) Receive() (p transport.Packet, _ error) {
	if len(s.packets) > 0 {
		p.Data, s.packets = s.packets[0], s.packets[1:]
	}
	return p, nil
}

// teller fills a script.
type teller struct{ *script }

func (t teller) Send(data []byte) error {
	t.packets = append(t.packets, slices.Clone(data))
	return nil
}

// sieve keeps the welcome and the frames.
type sieve struct{ messages [][]byte }

func (s *sieve) Early([]byte) {}

func (s *sieve) Message(message []byte) error {
	if kind := wire.KindOf(message); kind == wire.WelcomeMessage || kind == wire.FrameMessage {
		s.messages = append(s.messages, slices.Clone(message))
	}
	return nil
}

func newLink() *reliable.Link {
	return reliable.New(reliable.Options{SendWindow: reliable.ServerWindow, ReceiveWindow: reliable.ServerWindow, MaxMessage: wire.MaxMessage})
}

// TestFrames writes real frames, and what a Go client makes of each with one bit flipped: nothing, if it is malformed.
func TestFrames(t *testing.T) {
	var stream sieve
	link := newLink()
	for _, f := range record(t, scenario{name: "frames", link: sim.Perfect(), tickRate: 20}, 40).frames {
		for _, in := range f.In {
			packet := in.Data
			if packet[0] == 0x10 { // without loss, an acknowledgement has no ranges
				packet = append([]byte{0}, packet[4:]...)
			}
			check(link.Receive(packet, 0, &stream))
		}
	}
	r := rand.New(rand.NewPCG(4, 5))
	var flips []any
	for range 500 {
		index := 1 + r.IntN(len(stream.messages)-1)
		bit := 4 + r.IntN(8*len(stream.messages[index])-4)
		flips = append(flips, []any{index, bit, outcome(flipped(stream.messages, index, bit))})
	}
	golden(t, "frames", object{"fingerprint": fingerprintOf(codec.SetOf(declared)), "messages": stream.messages, "flips": flips})
}

// saying returns a server that says some messages.
func saying(messages [][]byte) *script {
	server, link := &script{}, newLink()
	for _, message := range messages {
		link.Write(message)
	}
	must(link.Flush(teller{server}, 0, 1<<30, new([]byte)))
	return server
}

// flipped returns the messages up to one, in which a bit is flipped.
func flipped(messages [][]byte, index, bit int) [][]byte {
	messages = slices.Clone(messages[:index+1])
	messages[index] = slices.Clone(messages[index])
	messages[index][bit/8] ^= 1 << (bit % 8)
	return messages
}

func outcome(messages [][]byte) []float64 {
	o := observe(saying(messages))
	check(o.Update(time.Unix(0, 0)))
	if o.Update(time.Unix(0, 0)) != nil {
		return nil
	}
	return append(o.summary(), float64(len(o.told)))
}
