package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
)

func measure(t *testing.T, c Config) Figures {
	t.Helper()
	result, err := Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return result.Figures
}

func expect(t *testing.T, name string, got, least, most float64) {
	t.Helper()
	if err := between(name, got, least, most); err != nil {
		t.Error(err)
	}
}

func writeRecording(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "recording.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCrowdOnEachLink(t *testing.T) {
	for net, most := range map[string]struct{ mean, p99 float64 }{"perfect": {0.04, 0.15}, "bad": {0.06, 0.35}, "tcp": {0.2, 1}} {
		t.Run(net, func(t *testing.T) {
			f := measure(t, Config{Scenario: "crowd", Entities: 5000, Clients: 1, Seconds: 2, Net: net, Workers: 1})
			expect(t, "visible", f.Visible, 900, 1300)
			expect(t, "bytes", f.BytesPerEntitySecond, 0.5, 6)
			expect(t, "join bytes", f.JoinBytesPerEntity, 4, 30)
			expect(t, "sent error", f.SentErrorMax, 0.05, 0.1)
			expect(t, "mean error", f.ErrorMean, 0.005, most.mean)
			expect(t, "p99 error", f.ErrorP99, f.ErrorMean, most.p99)
			expect(t, "missing", f.MissingShare, 0, 0.01)
			expect(t, "wrong", float64(f.WrongEntities+f.UnfinishedJoins), 0, 0)
		})
	}
}

func TestClientsOfThreeSchemasCostTheBytesOfOne(t *testing.T) {
	config := Config{Scenario: "crowd", Entities: 2000, Clients: 3, Seconds: 5, Workers: 1}
	same := measure(t, config)
	config.Patched = true
	patched := measure(t, config)
	expect(t, "bytes", patched.BytesPerEntitySecond/same.BytesPerEntitySecond, 0.97, 1.03)
	expect(t, "join bytes", patched.JoinBytesPerEntity-same.JoinBytesPerEntity, 0.05, 1)
	expect(t, "wrong", float64(patched.WrongEntities+patched.UnfinishedJoins), 0, 0)
}

func TestCityCostsAWideViewerLessThanAByteForEachVehicle(t *testing.T) {
	f := measure(t, Config{Scenario: "city", Entities: 3000, Clients: 2, Seconds: 3, Workers: 1})
	expect(t, "bytes", f.MostBytesPerSecond, 300, 3000)
	expect(t, "pixels", f.ErrorP99Pixels, 0.1, 2)
	expect(t, "wrong", float64(f.WrongEntities+f.UnfinishedJoins), 0, 0)
}

func TestBattleDoesNotResendInventories(t *testing.T) {
	result, err := Run(t.Context(), Config{Scenario: "battle", Entities: 1000, Seconds: 2, Workers: 1, Breakdown: true})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "wrong", float64(result.WrongEntities+result.UnfinishedJoins), 0, 0)
	sent := map[string]bool{}
	for _, s := range slices.Concat(result.Parts.JoinBytes, result.Parts.Bytes) {
		sent[s.Kind], sent[s.Kind+" "+s.Type] = true, true
	}
	if !sent["enters inventory"] || sent["updates inventory"] || !sent["events"] || sent["unread"] {
		t.Errorf("the kinds sent are %v", sent)
	}
}

func TestSeedDecidesTheFigures(t *testing.T) {
	seeded := func(seed uint64, workers int) Figures {
		f := measure(t, Config{Scenario: "hotspot", Entities: 100, Clients: sampleSize + 2, Seconds: 1, Net: "bad", Bands: true, Seed: seed, Workers: workers})
		f.CPUPerTick, f.WorstTick, f.SimPerTick, f.ClientPerFrame, f.WallPerTick = 0, 0, 0, 0, 0
		f.WorstWholeTick, f.AllocsPerTick, f.ServerBytesPerClient, f.ServerBytesPerEntity = 0, 0, 0, 0
		return f
	}
	first := seeded(1, 1)
	expect(t, "visible", first.Visible, 100, 100)
	expect(t, "wrong", float64(first.WrongEntities), 0, 0)
	if again := seeded(1, 2); again != first {
		t.Errorf("one seed gave %+v and %+v", first, again)
	}
	if other := seeded(2, 1); other == first {
		t.Errorf("two seeds both gave %+v", first)
	}
}

func TestBudgetBoundsBytes(t *testing.T) {
	config := Config{Scenario: "hotspot", Entities: 1000, Clients: 1, Seconds: 5, Workers: 1}
	free := measure(t, config)
	config.Budget = int(free.BytesPerEntitySecond * free.Visible / 2)
	tight := measure(t, config)
	expect(t, "bytes a second", tight.BytesPerEntitySecond*tight.Visible, 1, 1.2*float64(config.Budget))
	expect(t, "wrong", float64(tight.WrongEntities), 0, 0)
	if tight.MissingShare <= free.MissingShare && tight.ErrorMean <= free.ErrorMean {
		t.Errorf("half the bytes cost nothing: %+v against %+v", tight, free)
	}
}

func TestTracksAreRepeated(t *testing.T) {
	// Two and a half are alive on average, on a map grid.
	text := "t,id,x,y\n"
	for i := range 101 {
		for id := range 2 + min(1, i/50) {
			at := geom.Direction(float64(i)/20 + float64(id)).Scale(4)
			text += fmt.Sprintf("%g,%d,%.4f,%.4f\n", float64(i)/10, id, 500_000+at.X, 5_000_000+at.Y)
		}
	}
	f := measure(t, Config{Scenario: "tracks", File: writeRecording(t, text), Entities: 100, Seconds: 3, Net: "bad", Workers: 1})
	expect(t, "visible", f.Visible, 95, 105)
	expect(t, "sent error", f.SentErrorMax, 0.05, 0.1)
	expect(t, "mean error", f.ErrorMean, 0.01, 0.16)
	// An entity that has just appeared is missing until the news arrives.
	expect(t, "missing", f.MissingShare, 0.005, 0.1)
	expect(t, "wrong", float64(f.WrongEntities), 0, 0)

	_, err := Run(t.Context(), Config{Scenario: "tracks", File: writeRecording(t, "t,id,x,y\n0,a,1,1\n9,b,2,2\n")})
	if err == nil || !strings.Contains(err.Error(), "0 entities are alive") {
		t.Errorf("a recording without motion gave %v", err)
	}
}

// measureOne measures a game of one entity at the origin, which one client sees, after rig has changed it.
func measureOne(t *testing.T, rig func(s *server.Server, e ecs.Entity, g *game) error) Figures {
	t.Helper()
	scenarios["rigged"] = &scenario{entities: 1, clients: 1, seconds: 4, start: func(s *server.Server, _ Config) (*game, error) {
		thing, err := s.Define("thing")
		if err != nil {
			return nil, err
		}
		s.Spawn(thing, geom.V(-1e4, 0)) // out of view
		g := &game{step: func(ecs.Time) {}, view: func(int) server.View { return server.View{Radius: 1000} }}
		return g, rig(s, s.Spawn(thing, geom.Vec3{}), g)
	}}
	defer delete(scenarios, "rigged")
	return measure(t, Config{Scenario: "rigged", Workers: 1})
}

func TestTruthIsThatOfTheFrame(t *testing.T) {
	f := measureOne(t, func(s *server.Server, e ecs.Entity, g *game) error {
		g.step = func(now ecs.Time) { ecs.Set(s.World(), e, motion.Position{Vec3: geom.V(10*now.Now, 0)}) }
		return nil
	})
	expect(t, "visible", f.Visible, 1, 1)
	// To be a frame off would add 0.17 m.
	expect(t, "mean error", f.ErrorMean, 0, 0.1)
	expect(t, "stalled and missing", f.StalledShare+f.MissingShare, 0, 0)
}

func TestFaultsShowInTheFigures(t *testing.T) {
	t.Run("drawn still while it moves", func(t *testing.T) {
		f := measureOne(t, func(_ *server.Server, _ ecs.Entity, g *game) error {
			g.course = func(ecs.Entity) course {
				return func(time float64) (geom.Vec3, bool) { return geom.Direction(time).Scale(3).XYZ(), true }
			}
			return nil
		})
		expect(t, "mean error", f.ErrorMean, 2.999, 3.001)
		expect(t, "p99 error", f.ErrorP99, 3, 3.01)
		expect(t, "stalled", f.StalledShare, 1, 1)
		expect(t, "change of velocity", f.VelocityChangeRMS, 0, 0)
		// The course puts the far entity in view too.
		expect(t, "missing", f.MissingShare, 0.5, 0.5)
	})
	t.Run("never at rest, and allocating", func(t *testing.T) {
		var garbage []*[64]byte
		f := measureOne(t, func(s *server.Server, e ecs.Entity, _ *game) error {
			return s.Systems().Add(ecs.System{Name: "restless", Run: func(now ecs.Time) {
				ecs.Get[motion.Position](s.World(), e).X = 5 * math.Sin(now.Now)
				if now.Tick%4 == 0 {
					garbage = append(garbage[:0], new([64]byte))
				}
			}})
		})
		expect(t, "wrong", float64(f.WrongEntities), 1, 1)
		expect(t, "allocations", f.AllocsPerTick, 0.25, math.Inf(1))
		expect(t, "change of velocity", f.VelocityChangeRMS, 0.05, 2)
	})
	t.Run("heavy", func(t *testing.T) {
		const size = 4 << 20
		f := measureOne(t, func(s *server.Server, e ecs.Entity, _ *game) error {
			ecs.Set(s.World(), e, struct{ Load []byte }{make([]byte, 2*size)})
			s.OnJoin(func(p *server.Player) error {
				p.Data = make([]byte, 2*size)
				return nil
			})
			return nil
		})
		expect(t, "bytes per entity", f.ServerBytesPerEntity, size, 1.2*size)
		expect(t, "bytes per client", f.ServerBytesPerClient, 1.9*size, 2.1*size)
	})
}

func TestRunStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, Config{Scenario: "crowd", Entities: 10, Seconds: 3600}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestQuantile(t *testing.T) {
	h := new(histogram)
	expect(t, "p99 of nothing", h.quantile(0.99), 0, 0)
	for i := range 1000 {
		h.add(float64(i + 1))
	}
	expect(t, "p99", h.quantile(0.99), 990, 992)
	expect(t, "median", h.quantile(0.5), 500, 501)
}
