package e2e

import (
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// These tests give the server's side a small type, and the client's a large one with the same
// description, where they can. So only the client takes the memory.
type (
	lightCrate struct{ Kind uint8 }
	heavyCrate struct {
		Kind  uint8
		Cells [32 << 10]byte `net:"-"`
	}
	lightShelf struct {
		Crates []lightCrate `net:"len=8"`
	}
	heavyShelf struct {
		Crates []heavyCrate `net:"len=8"`
	}
)

var (
	lightSchema = schema.Must(schema.Component[lightCrate]().Named("Crate"), schema.Component[lightShelf]().Named("Shelf"),
		schema.Component[Name](), schema.Shared[Species]())
	heavySchema = schema.Must(schema.Component[heavyCrate]().Named("Crate"), schema.Component[heavyShelf]().Named("Shelf"),
		schema.Component[Name](), schema.Shared[Species]())
)

// newWarehouse returns a game of lightSchema, and a client that has joined with heavySchema.
func newWarehouse(t *testing.T, maxMemory int64) (*game, *dunlintest.Client) {
	h, err := dunlintest.New(lightSchema, &dunlintest.Options{Server: server.Options{Logger: slog.New(slog.DiscardHandler)}})
	if err != nil {
		t.Fatal(err)
	}
	g := &game{Harness: h, t: t, world: h.Server.World()}
	t.Cleanup(func() {
		g.must(g.Close())
		*g = game{}
	})
	h.Server.OnJoin(func(p *server.Player) error {
		p.See(server.View{Radius: 200})
		return nil
	})
	c, err := h.JoinWith(heavySchema, sim.Perfect(), &client.Options{MaxMemory: maxMemory})
	g.must(err)
	g.until(c.Complete)
	return g, c
}

func (g *game) spawnMany(template *ecs.Template, count int) []ecs.Entity {
	all := make([]ecs.Entity, count)
	for i := range all {
		all[i] = g.Server.Spawn(template, geom.V(float64(i%100), float64(i/100%100)))
	}
	return all
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestLargeDefaultsStopAtTheDefaultMemoryLimit(t *testing.T) {
	g, c := newWarehouse(t, 0)
	before := liveHeap()
	g.spawnMany(g.define("crate", lightCrate{}), 10_000)
	g.run(5 * time.Second)
	if taken := liveHeap() - before; taken > 220e6 {
		t.Fatalf("the client took %d MB", taken/1e6)
	}
	g.ended(c, client.Malformed, "MaxMemory")
}

func TestEveryWayToInflateCountsAgainstMaxMemory(t *testing.T) {
	const limit = 8 << 20
	for name, inflate := range map[string]func(g *game){
		"plain entities": func(g *game) { g.spawnMany(g.define("dot"), 40_000) },
		"a slice in a default": func(g *game) {
			g.spawnMany(g.define("shelf", lightShelf{make([]lightCrate, 1)}), 2000)
		},
		"slices that are set later": func(g *game) {
			for _, e := range g.spawnMany(g.define("dot"), 2000) {
				ecs.Set(g.world, e, lightShelf{make([]lightCrate, 1)})
			}
		},
		"templates": func(g *game) {
			for i := range 200 {
				g.spawnMany(g.define(strings.Repeat("x", i+1), lightShelf{make([]lightCrate, 1)}), 1)
			}
		},
		"columns that shared values leave behind": func(g *game) {
			crates := g.spawnMany(g.define("crate", lightCrate{}), 30)
			for legs := range uint8(60) {
				for _, e := range crates {
					g.must(ecs.SetShared(g.world, e, Species{legs}))
				}
				g.run(tick)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, c := newWarehouse(t, limit)
			inflate(g)
			g.run(5 * time.Second)
			if c.Err == nil || !strings.Contains(c.Err.Error(), "8388608 bytes") {
				t.Fatalf("with %d entities, the error is %v", c.World().Len(), c.Err)
			}
			before := liveHeap()
			*c = dunlintest.Client{}
			if kept := before - liveHeap(); kept < limit/2 || kept > limit*3/2 {
				t.Errorf("it stopped at %d bytes", kept)
			}
		})
	}
}

func TestMemoryThatIsGivenBackDoesNotCount(t *testing.T) {
	g, c := newWarehouse(t, 8<<20)
	shelf := g.define("shelf", lightShelf{make([]lightCrate, 1)})
	// Entities share a default's strings, which would come to 15 MB.
	g.spawnMany(g.define("sign", Name{strings.Repeat("x", 3000)}), 5000)
	for range 20 {
		shelves := g.spawnMany(shelf, 30)
		g.run(4 * tick)
		for _, e := range shelves {
			ecs.Set(g.world, e, lightShelf{make([]lightCrate, 2)})
		}
		g.run(4 * tick)
		for _, e := range shelves[:15] {
			ecs.Remove[lightShelf](g.world, e)
		}
		g.run(4 * tick)
		g.world.Despawn(shelves...)
		g.run(4 * tick)
	}
	if c.Err != nil || c.World().Len() != 5000 {
		t.Errorf("with %d entities, the error is %v", c.World().Len(), c.Err)
	}
}
