package main

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/cryptotest"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// frame is one Update: what the game did before it, what went in and out, and what came of it.
type frame struct {
	Micros    int64     `json:"micros"`
	Calls     []any     `json:"calls,omitempty"`
	In        []arrival `json:"in,omitempty"`
	Out       [][]byte  `json:"out,omitempty"`
	Told      []any     `json:"told,omitempty"`
	Time      float64   `json:"time"`
	Speed     float64   `json:"speed"`
	Connected bool      `json:"connected"`
	Complete  bool      `json:"complete"`
	Summary   []float64 `json:"summary"`
	Snapshot  object    `json:"snapshot,omitempty"`
}

// arrival is a packet or, without data, the end of a connection.
type arrival struct {
	Data   []byte `json:"data,omitempty"`
	Micros int64  `json:"waited"`
}

// tap is a dialer that notes all packets in the current frame.
type tap struct {
	path  *sim.Path
	frame *frame
}

type tapped struct {
	transport.Conn
	*tap
}

func (t *tap) Dial() transport.Conn { return &tapped{t.path.Dial(), t} }

func (c *tapped) Send(data []byte) error {
	c.frame.Out = append(c.frame.Out, slices.Clone(data))
	_ = c.Conn.Send(data) // so that a replay need not know which packets a dead connection took
	return nil
}

func (c *tapped) Receive() (transport.Packet, error) {
	p, err := c.Conn.Receive()
	if p.Waited = p.Waited.Round(time.Microsecond); p.Data != nil || err != nil {
		c.frame.In = append(c.frame.In, arrival{slices.Clone(p.Data), p.Waited.Microseconds()})
	}
	return p, err
}

type scenario struct {
	name     string
	link     sim.Link
	start    time.Duration
	tickRate int
	// The styles are set at the start, and swapped for a while later on.
	fallback, ships, flyers smooth.Style
}

func with(s smooth.Style, bank, linger, maxJump float64) smooth.Style {
	s.Bank, s.Linger, s.MaxJump = bank, linger, maxJump
	return s
}

var (
	awful     = sim.Link{Latency: 80 * time.Millisecond, Jitter: 60 * time.Millisecond, Loss: 0.15, Duplication: 0.1}
	scenarios = []scenario{
		{"extrapolated", awful, 0, 20, with(smooth.Extrapolated(), 0, 0.5, 0), with(smooth.Extrapolated(), 0.1, 0, 0), smooth.Buffered()},
		{"buffered", sim.Bad(), 3 * 365 * 24 * time.Hour, 20, with(smooth.Buffered(), 0, 0.7, 0), with(smooth.Buffered(), 0.1, 0, 0), smooth.Style{}},
		{"blended", sim.TCP(), time.Hour, 30, smooth.Blended(), smooth.Style{}, with(smooth.Offset(), 0.05, 0, 0.3)},
	}
)

// recording is a client at play.
type recording struct {
	*observer
	tap    tap
	random *rand.Rand
	frames []*frame
}

func (r *recording) note(call ...any) { r.tap.frame.Calls = append(r.tap.frame.Calls, call) }

var modes = [...]string{smooth.None: "none", smooth.Decay: "decay", smooth.Blend: "blend", smooth.Buffer: "buffer"}

func (r *recording) setStyle(template string, s smooth.Style) {
	r.note("setStyle", template, object{"mode": modes[s.Mode], "time": s.Time, "maxFrame": s.MaxFrame, "maxJump": s.MaxJump, "bank": s.Bank, "linger": s.Linger, "gentle": s.Gentle})
	check(r.SetStyle(template, s))
}

func send[T any](r *recording, name string, command T) {
	r.note("send", name, r.plain(&command))
	must(client.Send(r.Client, command))
}

// act does what a player might before a frame.
func (r *recording) act() {
	stick := controls{Move: geom.Direction(7 * r.random.Float64()).Scale(float64(r.random.IntN(3)) / 2)}
	switch n := r.random.IntN(100); {
	case n < 8:
		r.note("setInput", r.plain(&stick))
		check(client.SetInput(r.Client, stick))
	case n < 10:
		stick.Fire = true
		r.note("sendInput", r.plain(&stick))
		check(client.SendInput(r.Client, stick))
	case n < 13:
		text := []string{"no", "hello", strings.Repeat("long ", 500)}[n%3]
		send(r, "Say", say{text, []ecs.Entity{r.hero.Entity()}})
	case n < 14:
		send(r, "Keep", keep{
			Single: 7, Far: -1<<63 + 5, Count: 9, Coarse: 1, Hash: 1<<64 - 1, Signed: -1 << 60, Ore: float64(r.random.IntN(99)),
			Own: blob{1, 2}, Names: []string{"a", "é"}, Ammo: [3]uint16{1, 2, 3}, Slots: []slot{{Item: 4}}, Stance: 2,
			Scores: map[int64]uint8{1 << 60: 1, -3: 2}, Labels: map[string][]bool{"😀": {true}, "\uffee": nil},
		})
	case n < 18:
		camera := client.Camera{Center: stick.Move.Scale(20), Radius: 35, Resolution: float64(r.random.IntN(6) / 5)}
		r.note("look", object{"x": camera.Center.X, "y": camera.Center.Y, "radius": camera.Radius, "resolution": camera.Resolution})
		check(r.Look(camera))
	}
}

// trouble makes the scenario's changes before a frame, and returns how much longer than usual that takes.
func (r *recording) trouble(s scenario, n int) time.Duration {
	switch n {
	case 0, 200:
		r.setStyle("", s.fallback)
		r.setStyle("ship", s.ships)
		r.setStyle("flyer", s.flyers)
	case 160:
		r.setStyle("", s.flyers)
		r.setStyle("ship", s.fallback)
		r.setStyle("flyer", s.ships)
	case 110:
		r.tap.path.SetDown(true)
		r.tap.path.Cut()
	case 118:
		r.tap.path.SetDown(false)
	case 240, 290: // long enough for entities to wait for news
		r.tap.path.Stall(n == 240)
	case 370:
		return 400 * time.Millisecond
	case 400:
		return 1300 * time.Millisecond
	}
	return 0
}

// speeds are the game's from some frames on. One change comes during the stall.
var speeds = map[int]float64{25: 2, 60: 0, 100: 1, 135: 0.5, 170: 3.5, 190: 1, 250: 0.25, 320: 1}

// record plays a scenario for some frames.
func record(t *testing.T, s scenario, frames int) *recording {
	t.Helper()
	cryptotest.SetGlobalRandom(t, 1)
	seed := uint64(len(s.name))
	w, network := newWorld(seed, s.start, s.tickRate), sim.New(seed)
	w.Listen(network)
	r := &recording{tap: tap{path: network.Path(s.link)}, random: rand.New(rand.NewPCG(seed, 3))}
	r.observer = observe(&r.tap)
	var now, ticks time.Duration
	for n := range frames {
		f := &frame{}
		r.tap.frame, r.frames, r.told = f, append(r.frames, f), nil
		if speed, changes := speeds[n]; changes {
			check(w.SetSpeed(speed))
		}
		if n == 95 {
			w.Advance()
		}
		if pause := r.trouble(s, n); n > 0 {
			now += pause + time.Duration(15_000+r.random.IntN(35_000))*time.Microsecond
		}
		for ; ticks*time.Second/time.Duration(s.tickRate) <= now; ticks++ {
			network.Advance(ticks*time.Second/time.Duration(s.tickRate) - network.Now())
			check(w.Step())
		}
		network.Advance(now - network.Now())
		if r.Complete() {
			r.act()
		}
		check(r.Update(time.Unix(0, 0).Add(now)))
		f.Micros, f.Told, f.Summary = now.Microseconds(), r.told, r.summary()
		f.Time, f.Connected, f.Complete = r.Time().Now, r.Connected(), r.Complete()
		f.Speed = r.Speed()
		if n%16 == 15 {
			f.Snapshot = r.snapshot()
		}
	}
	check(w.Close())
	return r
}

// TestSessions writes all that a Go client sent, received and showed over bad links.
func TestSessions(t *testing.T) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			r := record(t, s, 448)
			info := r.tap.path.Dial().Info()
			fingerprint := fingerprintOf(codec.SetOf(declared))
			golden(t, "session-"+s.name, object{"fingerprint": fingerprint, "reliable": info.Reliable, "maxPayload": info.MaxPayload, "frames": r.frames})
		})
	}
}
