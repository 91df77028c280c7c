package csharp_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/represent"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

var crowdSchema = schema.Must(schema.Component[motion.Animation]())

// populate has people walk straight on, and each swerve for a second in every ten.
func populate(s *server.Server, n int) {
	type gait struct{ speed, phase float64 }
	random, side := rand.New(rand.NewPCG(5, 5)), math.Sqrt(40*float64(n))
	person := must(s.Define("person", motion.Heading{}, motion.FaceVelocity{}, motion.Animation{}, gait{}))
	for range n {
		at := geom.V(random.Float64()-0.5, random.Float64()-0.5).Scale(side)
		s.Spawn(person, at, motion.Heading{Angle: 7 * random.Float64()}, gait{1 + 2*random.Float64(), 10 * random.Float64()})
	}
	s.OnJoin(func(p *server.Player) error {
		p.See(server.View{Radius: math.Inf(1)})
		return nil
	})
	people := ecs.NewQuery3[gait, motion.Position, motion.Heading](s.World())
	check(s.Systems().Add(ecs.System{Name: "walk", Run: func(t ecs.Time) {
		people.Each(func(_ ecs.Entity, g *gait, at *motion.Position, facing *motion.Heading) {
			if math.Mod(t.Now+g.phase, 10) < 1 {
				facing.Angle = geom.WrapAngle(facing.Angle + 2*t.Delta)
			}
			at.Vec3 = at.Add(geom.Direction(facing.Angle).Scale(g.speed * t.Delta).XYZ())
		})
	}}))
}

// recording is all that one client was given. tests/Bench.cs reads it too.
type recording struct {
	Fingerprint string  `json:"fingerprint"`
	Frames      []frame `json:"frames"`
	// WarmUp is how many frames are not timed.
	WarmUp int `json:"warmUp"`
	// Staged says whether a frame includes representation.
	Staged bool `json:"staged"`
}

type frame struct {
	Micros int64     `json:"micros"`
	In     []arrival `json:"in,omitempty"`
}

type arrival struct {
	Data   []byte `json:"data"`
	Waited int64  `json:"waited"`
}

// playback is a connection that has the packets of one frame, and takes any.
type playback struct{ waiting []arrival }

func (p *playback) Dial() transport.Conn { return p }
func (*playback) Info() transport.Info   { return transport.Info{Reliable: true, MaxPayload: 1 << 16} }
func (*playback) Send([]byte) error      { return nil }
func (*playback) Close()                 {}

func (p *playback) Receive() (packet transport.Packet, _ error) {
	if len(p.waiting) > 0 {
		packet = transport.Packet{Data: p.waiting[0].Data, Waited: time.Duration(p.waiting[0].Waited) * time.Microsecond}
		p.waiting = p.waiting[1:]
	}
	return packet, nil
}

// tap notes what a connection receives.
type tap struct {
	transport.Conn
	heard []arrival
}

func (t *tap) Dial() transport.Conn { return t }

func (t *tap) Receive() (transport.Packet, error) {
	packet, err := t.Conn.Receive()
	if packet.Waited = packet.Waited.Round(time.Microsecond); packet.Data != nil {
		t.heard = append(t.heard, arrival{slices.Clone(packet.Data), packet.Waited.Microseconds()})
	}
	return packet, err
}

const (
	benchEntities = 50_000
	// A lap is a server tick's frames, so that each has its share of decoding.
	framesInLap = 3
	frameTime   = 50 * time.Millisecond / framesInLap
)

func record() *recording {
	const warmUp, timed = 1200, 600
	s, network := must(server.New(crowdSchema, nil)), sim.New(1)
	populate(s, benchEntities)
	s.Listen(network)
	link, types := &tap{Conn: network.Path(sim.Link{Latency: 30 * time.Millisecond, Reliable: true}).Dial()}, must(wire.WithPose(codec.SetOf(crowdSchema)))
	c := must(client.New(crowdSchema, link, nil))
	r := &recording{Fingerprint: fmt.Sprintf("%x%s", wire.FingerprintOf(types), types.Describe()), WarmUp: warmUp}
	for i := range warmUp + timed {
		now := (time.Duration(i) * frameTime).Round(time.Microsecond)
		network.Advance(now - network.Now())
		if i%framesInLap == 0 {
			check(s.Step())
		}
		check(c.Update(time.Unix(0, 0).Add(now)))
		r.Frames, link.heard = append(r.Frames, frame{now.Microseconds(), link.heard}), nil
	}
	check(s.Close())
	return r
}

type puppeteer struct{}

func (puppeteer) Loaded(geom.Vec3) bool                { return true }
func (puppeteer) Spawn(string) represent.Actor         { return new(int) }
func (puppeteer) Bind(represent.Actor, ecs.Entity)     {}
func (puppeteer) Move(represent.Actor, represent.Pose) {}
func (puppeteer) Enable(represent.Actor, bool) bool    { return true }
func (puppeteer) Disable(represent.Actor)              {}
func (puppeteer) Release(represent.Actor)              {}

// stage gives a client the same representation as tests/Bench.cs does, and returns what moves its viewer.
func stage(c *client.Client) func(now float64) {
	scene := must(represent.New(c.World(), c.Systems(), &represent.Options{Host: puppeteer{}}))
	meshes := []represent.Mesh{{Name: "person"}}
	c.Attach("person", must(scene.NewLook(represent.Style{
		High:   represent.Band{To: 20, Unseen: 10, Max: 8, Actor: "person"},
		Medium: represent.Band{To: 80, Unseen: 40, Max: 200, Mesh: must(scene.Describe(represent.Description{Meshes: meshes, Skinned: true}))},
		Low:    represent.Band{To: 5000, Mesh: must(scene.Describe(represent.Description{Meshes: meshes}))},
		Radius: 1,
	})))
	return func(now float64) {
		eye := geom.Direction(now / 10).Scale(50).XYZ()
		check(scene.SetOrigin(eye))
		check(scene.SetViewers(represent.Viewer{Position: eye, Forward: geom.Direction(now / 2).XYZ()}))
	}
}

// replayInGo returns the milliseconds that a frame takes in the median lap.
func (r *recording) replayInGo() float64 {
	link, look := &playback{}, func(float64) {}
	c := must(client.New(crowdSchema, link, nil))
	if r.Staged {
		look = stage(c)
	}
	laps := make([]time.Duration, (len(r.Frames)-r.WarmUp)/framesInLap)
	for i, f := range r.Frames {
		link.waiting = f.In
		start := time.Now()
		look(float64(f.Micros) / 1e6)
		check(c.Update(time.UnixMicro(f.Micros)))
		if i >= r.WarmUp {
			laps[(i-r.WarmUp)/framesInLap] += time.Since(start)
		}
	}
	slices.Sort(laps)
	return 1000 * laps[len(laps)/2].Seconds() / framesInLap
}

// BenchmarkFrame gives the same packets to the Go client and to the C# client on each runtime, in turn, and reports the best round of each.
func BenchmarkFrame(b *testing.B) {
	both, r := runtimes(b), record()
	for _, r.Staged = range []bool{false, true} {
		b.Run(fmt.Sprint("staged=", r.Staged), func(b *testing.B) {
			file := filepath.Join(b.TempDir(), "frames.json")
			check(os.WriteFile(file, must(json.Marshal(r)), 0o666))
			times, allocated := map[string][]float64{}, map[string]float64{}
			for b.Loop() {
				times["go"] = append(times["go"], r.replayInGo())
				for _, each := range both {
					var millis, bytes, shown float64
					must(fmt.Sscanf(run(b, each.tests, "bench", file), "%g ms %g bytes %g shown", &millis, &bytes, &shown))
					if shown < benchEntities-8 {
						b.Fatalf("%s shows only %g", each.name, shown)
					}
					times[each.name], allocated[each.name] = append(times[each.name], millis), max(allocated[each.name], bytes)
				}
			}
			for name, rounds := range times {
				b.ReportMetric(slices.Min(rounds), name+"-ms")
			}
			for name, bytes := range allocated {
				b.ReportMetric(slices.Min(times[name])/slices.Min(times["go"]), name+"/go")
				b.ReportMetric(bytes, name+"-bytes")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
