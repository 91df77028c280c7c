package main

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/transport"
)

// misbehave is one hostile bot. Whenever it is thrown out, it is back a second later.
func misbehave(ctx context.Context, dialer transport.Dialer, number int) {
	random := rand.New(rand.NewPCG(uint64(number), 0))
	way := [...]func(context.Context, transport.Dialer, *rand.Rand){silent, slow, flood, garbage}[number%4]
	for pause(ctx, time.Second+time.Duration(random.IntN(100))*time.Millisecond) {
		way(ctx, dialer, random)
	}
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// raw is a session by hand. It takes no notice of errors, as a hostile client would not.
type raw struct {
	transport.Conn
	link   *reliable.Link
	began  time.Time
	buffer []byte
}

func join(dialer transport.Dialer) *raw {
	r := &raw{Conn: dialer.Dial(), began: time.Now(), link: reliable.New(reliable.Options{
		SendWindow: reliable.ClientWindow, ReceiveWindow: reliable.ServerWindow, MaxMessage: wire.MaxMessage,
	})}
	_ = r.Send(wire.Hello{Version: wire.Version}.Append(nil))
	r.say(wire.Join{}.Append(nil))
	return r
}

func (r *raw) say(message []byte) {
	r.link.Write(message)
	_, _ = r.link.Flush(r.Conn, time.Since(r.began), math.MaxInt, &r.buffer)
}

// read takes in what has come, and reports whether the session goes on.
func (r *raw) read() bool {
	for {
		p, err := r.Receive()
		if p.Data == nil {
			return err == nil
		}
		if r.link.Receive(p.Data, time.Since(r.began), r) != nil {
			return false
		}
	}
}

func (*raw) Message([]byte) error { return nil }
func (*raw) Early([]byte)         {}

// silent joins, and then neither reads nor writes.
func silent(ctx context.Context, dialer transport.Dialer, _ *rand.Rand) {
	defer join(dialer).Close()
	pause(ctx, 15*time.Second)
}

// slow has a frame every three seconds.
func slow(ctx context.Context, dialer transport.Dialer, _ *rand.Rand) {
	c, err := client.New(nil, dialer, nil)
	if err != nil {
		panic(err) // there are no options to get wrong
	}
	defer c.Close()
	for going := true; going; {
		going = c.Update(time.Now()) == nil && pause(ctx, 3*time.Second)
	}
}

// flood sends up to 1,500 packets a second: cameras that jump about the world, commands, and acknowledgements.
func flood(ctx context.Context, dialer transport.Dialer, random *rand.Rand) {
	r := join(dialer)
	defer r.Close()
	for r.read() && pause(ctx, 50*time.Millisecond) {
		for range 25 {
			at := geom.Vec2{X: random.Float64() - 0.5, Y: random.Float64() - 0.5}.Scale(math.Sqrt(float64(*entities) * 40))
			r.say(wire.Camera{Area: lod.Area{Center: at, Radius: math.Inf(1)}}.Append(nil))
			r.say([]byte{byte(wire.CommandMessage), 0xff})
			_ = r.Send([]byte{0x10, 0, 0, 0})
		}
	}
}

// garbage joins, and then sends random bytes.
func garbage(ctx context.Context, dialer transport.Dialer, random *rand.Rand) {
	r := join(dialer)
	defer r.Close()
	packet := make([]byte, transport.MinPayload)
	for pause(ctx, 50*time.Millisecond) && r.read() {
		for i := range packet {
			packet[i] = byte(random.Uint32())
		}
		_ = r.Send(packet[:1+random.IntN(len(packet))])
	}
}
