package webtransport

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/testing/transporttest"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
)

// stamp is sent in every tick, with its number and the time.
type stamp struct{ Tick, Micros int64 }

var stamps = schema.Must(schema.Event[stamp]())

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// game is a real server, whose entities jitter so that each needs a correction in nearly every tick.
type game struct{ *server.Server }

func serve(t testing.TB, l transport.Listener, entities int) game {
	s := must(server.New(stamps, &server.Options{Workers: 1, CellSize: 16}))
	template, random := must(s.Define("gnat", motion.Position{})), rand.New(rand.NewPCG(1, 2))
	for range entities {
		s.Spawn(template, geom.V(random.Float64()*400-200, random.Float64()*400-200))
	}
	gnats := ecs.NewQuery1[motion.Position](s.World())
	if err := s.Systems().Add(ecs.System{Name: "jitter", Run: func(now ecs.Time) {
		gnats.Each(func(_ ecs.Entity, p *motion.Position) { p.X += random.Float64() - 0.5 })
		server.Emit(s, server.To(audience.Everyone), stamp{now.Tick, time.Now().UnixMicro()})
	}}); err != nil {
		t.Fatal(err)
	}
	s.OnJoin(func(p *server.Player) error {
		p.See(server.View{Radius: math.Inf(1)})
		return nil
	})
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- s.Serve(ctx, l) }()
	t.Cleanup(func() {
		stop()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return game{s}
}

// withPlayer runs f within a step, and waits for that.
func (g game) withPlayer(t testing.TB, f func(*server.Player)) {
	done := make(chan struct{})
	if err := g.Post(func() { f(g.Players()[0]); close(done) }); err != nil {
		t.Fatal(err)
	}
	<-done
}

// player is a real client, which notes how late each stamp is.
type player struct {
	*client.Client
	transport.Dialer
	conn   transport.Conn
	delays []time.Duration
	err    error
}

func (p *player) Dial() transport.Conn {
	p.conn = p.Dialer.Dial()
	return p.conn
}

func join(t testing.TB, d transport.Dialer) *player {
	// With so long a timeout, it is the transport that has to notice a silence.
	p := &player{Dialer: d}
	p.Client = must(client.New(stamps, p, &client.Options{Timeout: time.Hour}))
	t.Cleanup(p.Close)
	var last int64
	client.OnEvent(p.Client, func(e client.Event[stamp]) {
		if last != 0 && e.Value.Tick != last+1 {
			t.Errorf("stamp %d follows %d", e.Value.Tick, last)
		}
		last, p.delays = e.Value.Tick, append(p.delays, time.Since(time.UnixMicro(e.Value.Micros)))
	})
	p.until(t, "the first stamp", func() bool { return len(p.delays) > 0 })
	return p
}

func (p *player) until(t testing.TB, what string, done func() bool) {
	t.Helper()
	frames := time.NewTicker(time.Second / 60)
	defer frames.Stop()
	transporttest.Network{Step: func() { <-frames.C; p.err = p.Update(time.Now()) }}.Until(t, what, done)
}

func TestSessionResumesOverWebSocketWhenUDPStops(t *testing.T) {
	t.Parallel()
	n, r := relayed(t, nil, &DialOptions{Patience: time.Minute}, link{})
	serve(t, n.Listener, 10)
	p := join(t, n.Dialer)
	if p.conn.Info().Reliable {
		t.Fatal("the session began on WebSocket")
	}
	r.blocked.Store(true)
	p.until(t, "a new connection", func() bool { return p.conn.Info().Reliable && p.Connected() })
	before := len(p.delays)
	p.until(t, "the game to go on", func() bool { return len(p.delays) > before })
}

func TestKickIsExplainedDespiteLoss(t *testing.T) {
	t.Parallel()
	n, r := relayed(t, nil, required, link{})
	g := serve(t, n.Listener, 10)
	p := join(t, n.Dialer)
	first := p.conn
	g.withPlayer(t, func(player *server.Player) {
		r.lose.Store(3)
		player.Kick("for a reason")
	})
	p.until(t, "the end", func() bool { return p.err != nil })
	if ended, _ := errors.AsType[*client.Ended](p.err); ended.Cause != client.Kicked || ended.Text != "for a reason" || p.conn != first {
		t.Errorf("ended with %v, on the first connection: %v", p.err, p.conn == first)
	}
}

// BenchmarkPoorLinks has a server with far more to say than a link carries. For 20 s after the
// first 5, it reports how late a reliable event is, which includes 50 ms of flight and any repair.
func BenchmarkPoorLinks(b *testing.B) {
	const ms = time.Millisecond
	for _, c := range []struct {
		name string
		link link
	}{
		{"20kBps", link{50 * ms, 0, 20_000, 2 * time.Second}},
		{"20kBps_5%", link{50 * ms, 0.05, 20_000, 2 * time.Second}},
		{"100kBps", link{50 * ms, 0, 100_000, 2 * time.Second}},
		{"100kBps_5%", link{50 * ms, 0.05, 100_000, 200 * ms}},
		{"unlimited_5%", link{50 * ms, 0.05, 0, 0}},
		{"unlimited", link{50 * ms, 0, 0, 0}},
	} {
		b.Run(c.name, func(b *testing.B) {
			n, _ := relayed(b, nil, required, c.link)
			g := serve(b, n.Listener, 5000)
			p := join(b, n.Dialer)
			run := func(span time.Duration) (stats server.PlayerStats) {
				end := time.Now().Add(span)
				p.until(b, "time to pass", func() bool { return time.Now().After(end) })
				g.withPlayer(b, func(player *server.Player) { stats = player.Stats() })
				return stats
			}
			before := run(5 * time.Second)
			p.delays = nil
			var after server.PlayerStats
			for b.Loop() {
				after = run(20 * time.Second)
			}
			if p.err != nil {
				b.Fatal(p.err)
			}
			slices.Sort(p.delays)
			b.ReportMetric(float64(p.delays[len(p.delays)/2]/ms), "median-ms")
			b.ReportMetric(float64(p.delays[len(p.delays)*95/100]/ms), "p95-ms")
			b.ReportMetric(float64(after.SentBytes-after.RepairedBytes-before.SentBytes+before.RepairedBytes)/1000/b.Elapsed().Seconds(), "kB/s")
			b.ReportMetric(float64(after.RepairedBytes-before.RepairedBytes)/1000/b.Elapsed().Seconds(), "repair-kB/s")
			b.ReportMetric(float64(after.Held), "held")
		})
	}
}
