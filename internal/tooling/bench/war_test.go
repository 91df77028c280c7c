package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestASmallWarMovesFightsAndConverges(t *testing.T) {
	r, err := Run(t.Context(), Config{Scenario: "war", Entities: 1000, Seconds: 4, Seed: 1, Net: "bad", Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	if r.WrongEntities != 0 || r.MovingShare < 0.3 || r.FightingShare == 0 || r.TouchingShare == 0 || r.DeathsPerSecond == 0 {
		t.Errorf("got %+v", r.Figures)
	}
}

// BenchmarkWarMemory plays a minute of the war on Big Game Hunters in each round, and logs the live heap after it.
// That has the eight clients in it too, which decode and do not draw.
func BenchmarkWarMemory(b *testing.B) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	data := os.Getenv("DUNLIN_DATA")
	if data == "" {
		b.Skip("it needs DUNLIN_DATA")
	}
	h, err := dunlintest.New(war.schema, &dunlintest.Options{Seed: 1, FrameRate: tickRate, Server: server.Options{Workers: 1}})
	must(err)
	g, err := startWar(h.Server, Config{Entities: warUnits, Seed: 1, Map: filepath.Join(data, "maps", "BigGameHunters.map")})
	must(err)
	h.Server.OnJoin(func(p *server.Player) error {
		p.See(g.view(0))
		return nil
	})
	for range warTeams {
		c, err := h.Join(sim.Bad(), nil)
		must(err)
		must(c.Systems().SetEnabled(smooth.SystemName, false))
	}
	var tick meter
	h.Step = func() (err error) {
		tick.time(func() {
			g.step(ecs.Time{})
			err = h.Server.Step()
		})
		g.census.afterTick()
		return err
	}
	var heap memory
	for minute := 1; b.Loop(); minute++ {
		tick, g.census = meter{}, newCensus(g.census.war, g.census.solid)
		must(h.Run(time.Minute))
		var f Figures
		g.census.report(&f)
		// A benchmark's own log is cut to ten lines.
		_, err := fmt.Printf("minute %d: heap %.1f MB, tick %.1f ms, moving %.2f, fighting %.2f, deaths %.0f/s\n",
			minute, float64(heap.live())/1e6, tick.meanMillis(), f.MovingShare, f.FightingShare, f.DeathsPerSecond)
		must(err)
	}
}
