package webtransport

import (
	"context"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// link is what a relay does to UDP, in each direction.
type link struct {
	latency time.Duration
	loss    float64
	// rate is in bytes a second, or 0 for any, and buffer is how long a packet may queue for it.
	rate   int
	buffer time.Duration
}

// relay stands in front of a server on loopback. It passes TCP as it is, and UDP over a link.
type relay struct {
	addr string
	// blocked loses all UDP, and lose the next so many packets from the server.
	blocked atomic.Bool
	lose    atomic.Int32

	ctx     context.Context
	link    link
	running sync.WaitGroup
}

func newRelay(t testing.TB, server string, l link) *relay {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	r := &relay{ctx: ctx, link: l}
	t.Cleanup(func() { stop(); r.running.Wait() })
	for range 10 {
		tcp, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		r.own(tcp)
		r.addr = tcp.Addr().String()
		if udp, err := net.ListenPacket("udp", r.addr); err == nil {
			r.own(udp)
			r.running.Go(func() { r.passTCP(tcp, server) })
			r.running.Go(func() { r.passUDP(udp.(*net.UDPConn), server) })
			return r
		}
	}
	t.Fatal("found no port for both TCP and UDP")
	return nil
}

func (r *relay) own(c io.Closer) { context.AfterFunc(r.ctx, func() { _ = c.Close() }) }

func (r *relay) passTCP(l net.Listener, server string) {
	for {
		near, err := l.Accept()
		if err != nil {
			return
		}
		r.own(near)
		far, err := net.Dial("tcp", server)
		if err != nil {
			_ = near.Close()
			continue
		}
		r.own(far)
		for from, to := range map[net.Conn]net.Conn{near: far, far: near} {
			r.running.Go(func() {
				_, _ = io.Copy(to, from)
				_ = to.(*net.TCPConn).CloseWrite()
			})
		}
	}
}

func (r *relay) passUDP(near *net.UDPConn, server string) {
	ups, buffer := map[netip.AddrPort]func([]byte){}, make([]byte, 2048)
	for {
		n, client, err := near.ReadFromUDPAddrPort(buffer)
		if err != nil {
			return
		}
		if ups[client] == nil {
			far, err := net.Dial("udp", server)
			if err != nil {
				return
			}
			r.own(far)
			ups[client] = r.oneWay(1, func(p []byte) { _, _ = far.Write(p) })
			down := r.oneWay(2, func(p []byte) { _, _ = near.WriteToUDPAddrPort(p, client) })
			r.running.Go(func() {
				for buffer := make([]byte, 2048); r.ctx.Err() == nil; {
					if n, err := far.Read(buffer); err == nil && r.lose.Add(-1) < 0 {
						down(buffer[:n])
					}
				}
			})
		}
		ups[client](buffer[:n])
	}
}

// oneWay returns a function, for one goroutine, that sends a packet over the link.
func (r *relay) oneWay(seed uint64, deliver func([]byte)) func([]byte) {
	type flight struct {
		data []byte
		due  time.Time
	}
	flights := make(chan flight, 4096)
	r.running.Go(func() {
		for {
			select {
			case f := <-flights:
				<-time.After(time.Until(f.due))
				deliver(f.data)
			case <-r.ctx.Done():
				return
			}
		}
	})
	const headers = 28 // of IP and UDP
	random, free := rand.New(rand.NewPCG(seed, 0)), time.Now()
	return func(p []byte) {
		now := time.Now()
		if r.blocked.Load() || random.Float64() < r.link.loss || free.Sub(now) > r.link.buffer {
			return
		}
		if free.Before(now) {
			free = now
		}
		if r.link.rate > 0 {
			free = free.Add(time.Duration(len(p)+headers) * time.Second / time.Duration(r.link.rate))
		}
		select {
		case flights <- flight{slices.Clone(p), free.Add(r.link.latency)}:
		default:
		}
	}
}
