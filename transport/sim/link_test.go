package sim_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/internal/testing/transporttest"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

const (
	ms   = time.Millisecond
	tick = 50 * ms
)

func TestConformance(t *testing.T) {
	for name, link := range map[string]sim.Link{
		"perfect": sim.Perfect(),
		"slow":    {Latency: 30 * ms, MaxPayload: 1400},
		"tcp":     sim.TCP(),
	} {
		t.Run(name, func(t *testing.T) {
			transporttest.Run(t, func(*testing.T) transporttest.Network {
				n := sim.New(1)
				return transporttest.Network{Listener: n, Dialer: n.Path(link), Step: func() { n.Advance(ms) }}
			})
		})
	}
}

// pair is one open connection.
type pair struct {
	*sim.Network
	path           *sim.Path
	client, server transport.Conn
}

func connect(t testing.TB, n *sim.Network, l sim.Link) pair {
	t.Helper()
	p := pair{Network: n, path: n.Path(l)}
	p.client = p.path.Dial()
	n.Advance(l.Latency)
	p.server = accept(t, n)
	return p
}

func accept(t testing.TB, n *sim.Network) transport.Conn {
	t.Helper()
	c, err := n.Accept()
	if c == nil {
		t.Fatalf("no connection is waiting; error %v", err)
	}
	return c
}

type delivery struct {
	number int
	at     time.Duration
}

// drain appends what has arrived of the numbered packets, checking their contents.
func drain(t testing.TB, n *sim.Network, c transport.Conn, got []delivery) []delivery {
	for {
		p, _ := c.Receive()
		if p.Data == nil {
			return got
		}
		number := int(binary.LittleEndian.Uint32(p.Data))
		if !slices.Equal(p.Data, numbered(number)) {
			t.Errorf("packet %d is damaged", number)
		}
		got = append(got, delivery{number, n.Now() - p.Waited})
	}
}

func numbered(i int) []byte { return transporttest.Numbered(i, 4+i*37%500) }

// flights sends packets at an interval and returns each arrival with its time in flight.
func flights(t *testing.T, l sim.Link, count int, interval time.Duration) (got []delivery) {
	p := connect(t, sim.New(7), l)
	start := p.Now()
	for i := range count {
		transporttest.Send(t, p.server, numbered(i))
		p.Advance(interval)
		got = drain(t, p.Network, p.client, got)
	}
	p.Advance(time.Hour)
	got = drain(t, p.Network, p.client, got)
	for i := range got {
		got[i].at -= start + time.Duration(got[i].number)*interval
	}
	return got
}

func TestDatagramsFollowTheLink(t *testing.T) {
	const count = 20000
	link := sim.Bad()
	link.Duplication = 0.1
	got := flights(t, link, count, 10*ms)
	seen, reordered := map[int]bool{}, 0
	var sum time.Duration
	least, most := time.Hour, time.Duration(0)
	for i, d := range got {
		if i > 0 && !seen[d.number] && d.number < got[i-1].number {
			reordered++
		}
		seen[d.number] = true
		sum, least, most = sum+d.at, min(least, d.at), max(most, d.at)
	}
	if loss := 1 - float64(len(seen))/count; math.Abs(loss-0.05) > 0.005 {
		t.Errorf("loss = %.4f, want 0.05", loss)
	}
	if twice := float64(len(got))/float64(len(seen)) - 1; math.Abs(twice-0.1) > 0.01 {
		t.Errorf("duplication = %.4f, want 0.1", twice)
	}
	mean := sum / time.Duration(len(got))
	if least < 80*ms || least > 81*ms || most < 119*ms || most > 120*ms || (mean-100*ms).Abs() > ms {
		t.Errorf("delays run from %v to %v with mean %v, want 100 ± 20 ms", least, most, mean)
	}
	if reordered < count/10 {
		t.Errorf("only %d packets were overtaken", reordered)
	}
}

func TestLossStallsAStream(t *testing.T) {
	const count = 20000
	link := sim.TCP()
	link.Jitter, link.Duplication = 0, 0.5
	got := flights(t, link, count, tick)
	if len(got) != count {
		t.Fatalf("%d of %d packets arrived", len(got), count)
	}
	byDelay := map[time.Duration]float64{}
	for i, d := range got {
		if d.number != i || i > 0 && d.at < got[i-1].at-tick {
			t.Fatalf("arrival %d is packet %d, after %v", i, d.number, d.at)
		}
		byDelay[d.at] += 1.0 / count
	}
	for _, c := range []struct {
		what        string
		delay       time.Duration
		least, most float64
	}{
		{"on time", 100 * ms, 0.70, 0.80},
		{"stuck behind a loss", 300 * ms, 0.04, 0.055},
		{"lost once", 350 * ms, 0.04, 0.055},
		{"lost twice", 750 * ms, 0.001, 0.004},
	} {
		if share := byDelay[c.delay]; share < c.least || share > c.most {
			t.Errorf("share %s (%v) = %.4f, want %v to %v", c.what, c.delay, share, c.least, c.most)
		}
	}
}

func TestExtremeLinks(t *testing.T) {
	if got := flights(t, sim.Link{Loss: 1}, 10, tick); len(got) != 0 {
		t.Errorf("total loss let %v through", got)
	}
	if got := flights(t, sim.Link{Loss: 1, Reliable: true}, 10, tick); len(got) != 10 {
		t.Errorf("a stream with total loss delivered %d of 10", len(got))
	}
	for _, d := range flights(t, sim.Link{Latency: ms, Jitter: time.Second}, 100, tick) {
		if d.at < 0 {
			t.Fatalf("packet %d arrived %v before it was sent", d.number, -d.at)
		}
	}
}

// exchange runs eight connections and returns what each of the sixteen ends received.
func exchange(t *testing.T, seed uint64, serve func(ends []func())) [][]delivery {
	n := sim.New(seed)
	got := make([][]delivery, 16)
	var ends []func()
	for range len(got) / 2 {
		p := connect(t, n, sim.Link{Latency: 100 * ms, Jitter: 60 * ms, Loss: 0.2, Duplication: 0.1})
		for _, c := range []transport.Conn{p.client, p.server} {
			log, sent := &got[len(ends)], 0
			ends = append(ends, func() {
				*log = drain(t, n, c, *log)
				if err := c.Send(numbered(sent)); err != nil {
					t.Error(err)
				}
				sent++
				p.path.Stats()
			})
		}
	}
	for range 100 {
		serve(ends)
		n.Advance(tick)
	}
	return got
}

func TestOnlyTheSeedDecides(t *testing.T) {
	inOrder := func(ends []func()) {
		for _, end := range ends {
			end()
		}
	}
	atOnce := func(ends []func()) {
		var wg sync.WaitGroup
		for _, end := range slices.Backward(ends) {
			wg.Go(end)
		}
		wg.Wait()
	}
	want := exchange(t, 1, inOrder)
	if !slices.EqualFunc(want, exchange(t, 1, atOnce), slices.Equal) {
		t.Error("serving the connections at once changed what they received")
	}
	distinct := map[string]bool{}
	for _, log := range append(want, exchange(t, 2, inOrder)...) {
		distinct[fmt.Sprint(log)] = true
	}
	if len(distinct) != 2*len(want) {
		t.Errorf("%d directions share %d random streams", 2*len(want), len(distinct))
	}
}

func TestPacketsWaitForCapacityOrOverflowTheBuffer(t *testing.T) {
	packet := make([]byte, 1000)
	for _, c := range []struct {
		link sim.Link
		want []time.Duration
	}{
		{sim.Link{Latency: 5 * ms, Capacity: 100_000}, []time.Duration{15 * ms, 25 * ms, 35 * ms, 45 * ms}},
		{sim.Link{Capacity: 100_000, Buffer: 15 * ms}, []time.Duration{10 * ms, 20 * ms}},
		{sim.Link{Capacity: 100_000, Buffer: 15 * ms, Reliable: true}, []time.Duration{10 * ms, 20 * ms, 30 * ms, 40 * ms}},
	} {
		p := connect(t, sim.New(1), sim.Link{Reliable: c.link.Reliable})
		p.path.SetOneWay(sim.ToClient, c.link)
		for range 4 {
			transporttest.Send(t, p.server, packet)
			transporttest.Send(t, p.client, packet)
		}
		p.Advance(time.Second)
		arrivals := func(conn transport.Conn) (at []time.Duration) {
			for got, _ := conn.Receive(); got.Data != nil; got, _ = conn.Receive() {
				at = append(at, time.Second-got.Waited)
			}
			return at
		}
		if got := arrivals(p.client); !slices.Equal(got, c.want) {
			t.Errorf("on %+v, packets arrived at %v, want %v", c.link, got, c.want)
		}
		if got := arrivals(p.server); !slices.Equal(got, make([]time.Duration, 4)) {
			t.Errorf("the other way was held up: %v", got)
		}
	}
}

func TestBadArgumentsPanic(t *testing.T) {
	n := sim.New(1)
	for want, call := range map[string]func(){
		"Latency":     func() { n.Path(sim.Link{Latency: -1}) },
		"Loss":        func() { n.Path(sim.Link{Loss: 5}) },
		"Duplication": func() { n.Path(sim.Perfect()).SetLink(sim.Link{Duplication: math.NaN()}) },
		"Capacity":    func() { n.Path(sim.Link{Capacity: -1}) },
		"MaxPayload":  func() { n.Path(sim.Link{MaxPayload: 100}) },
		"advance":     func() { n.Advance(-1) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("panic = %s", got)
				}
			}()
			call()
		})
	}
}

// traffic returns a function that runs one tick of a game's packets for some clients.
func traffic(t testing.TB, l sim.Link, clients int) func() {
	n := sim.New(1)
	pairs := make([]pair, clients)
	for i := range pairs {
		pairs[i] = connect(t, n, l)
	}
	data, size := make([]byte, 400), 0
	turn := func(c transport.Conn, data []byte) {
		if err := c.Send(data); err != nil {
			t.Fatal(err)
		}
		for p, _ := c.Receive(); p.Data != nil; {
			p, _ = c.Receive()
		}
	}
	step := func() {
		for _, p := range pairs {
			size = (size + 37) % 300
			turn(p.server, data[:100+size])
			turn(p.client, data[:12])
		}
		n.Advance(tick)
	}
	for range 2000 {
		step()
	}
	return step
}

func TestSteadyTrafficDoesNotAllocate(t *testing.T) {
	for _, link := range []sim.Link{sim.Perfect(), sim.Bad(), sim.TCP()} {
		step := traffic(t, link, 1)
		// One long run, since AllocsPerRun rounds its average down.
		allocs := testing.AllocsPerRun(1, func() {
			for range 500 {
				step()
			}
		})
		if allocs != 0 {
			t.Errorf("%+v: %v allocations in 500 ticks", link, allocs)
		}
	}
}

func BenchmarkTickOf1000Clients(b *testing.B) {
	for name, link := range map[string]sim.Link{"perfect": sim.Perfect(), "bad": sim.Bad(), "tcp": sim.TCP()} {
		b.Run(name, func(b *testing.B) {
			step := traffic(b, link, 1000)
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
		})
	}
}
