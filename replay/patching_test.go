package replay

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func (c *cinema) joinWith(declared *schema.Schema) *dunlintest.Client {
	viewer, err := c.harness.JoinWith(declared, sim.Perfect(), &client.Options{Logger: quiet()})
	must(c.t, err)
	must(c.t, c.harness.RunUntil(5*time.Second, viewer.Complete))
	return viewer
}

func TestAnOldReplayPlaysInALaterBuild(t *testing.T) {
	type Soldier struct {
		Rank   uint8   `net:"default=2"`
		Name   string  `net:"len=64"`
		Points float32 `net:"was=HP"`
	}
	type Quarry struct{ Of ecs.Entity }
	later := schema.Must(schema.Component[Soldier]().Was("Unit"), schema.Component[Quarry]().Was("Target"), schema.Component[atlas]())
	_, file := recorded(t, 5, 10, 5*time.Second)
	for _, path := range []string{version1, store(t, file)} {
		c := newCinema(t, path, PlayOptions{})
		viewer, targets := c.joinWith(later), 0
		for !c.Status().Ended {
			c.run(1)
			for id, want := range c.picture(c.client) {
				e := viewer.Entity(id)
				if got := ecs.Get[Soldier](viewer.World(), e); got == nil || *got != (Soldier{2, want.Unit.Name, float32(want.Unit.HP)}) {
					t.Fatalf("%s, tick %g: got %+v for %+v", path, c.tick(), got, want.Unit)
				}
				if want.Target == 0 {
					continue
				}
				if targets++; viewer.ID(ecs.Get[Quarry](viewer.World(), e).Of) != want.Target {
					t.Fatalf("%s, tick %g: a reference differs", path, c.tick())
				}
			}
		}
		if targets == 0 {
			t.Errorf("%s has no references", path)
		}
	}
}

type atlas struct {
	Tiles []uint16         `net:"len=70000"`
	Towns map[uint16]uint8 `net:"len=100"`
}

func TestAReplayHoldsCollectionsByItem(t *testing.T) {
	declared := schema.Must(schema.Component[atlas]())
	h, err := dunlintest.New(declared, &dunlintest.Options{Server: server.Options{Logger: quiet()}})
	must(t, err)
	defer func() { must(t, h.Close()) }()
	random := rand.New(rand.NewPCG(1, 1))
	world := atlas{make([]uint16, 20_000), map[uint16]uint8{}}
	for i := range world.Tiles {
		world.Tiles[i] = uint16(random.Uint32())
	}
	template, err := h.Server.Define("atlas")
	must(t, err)
	e := h.Server.World().Spawn(template)
	ecs.Set(h.Server.World(), e, world)
	var truth []atlas
	h.Step = func() error {
		world.Tiles[random.IntN(len(world.Tiles))]++
		world.Towns[uint16(random.IntN(50))]++
		delete(world.Towns, uint16(random.IntN(50)))
		truth = append(truth, atlas{slices.Clone(world.Tiles), maps.Clone(world.Towns)})
		return h.Server.Step()
	}
	file := new(memory)
	r, err := Record(h.Server, "match", &Options{Keyframes: 2 * time.Second, Patience: time.Hour, Create: into(file)})
	must(t, err)
	must(t, h.Run(5*time.Second))
	must(t, r.Close())
	// The value takes 40 kB at the start and in each of two keyframes.
	if file.Len() > 125_000 {
		t.Errorf("100 small changes make a file of %d bytes", file.Len())
	}

	c := newCinema(t, store(t, file.Bytes()), PlayOptions{})
	c.SetPaused(true)
	viewer := c.joinWith(declared)
	for _, tick := range []int{90, 3, 41, 42, 77} {
		c.SeekTo(time.Duration(tick) * time.Second / tickRate)
		c.run(3 * tickRate)
		got := ecs.Get[atlas](viewer.World(), viewer.Entity(h.Server.ID(e)))
		if got == nil || !slices.Equal(got.Tiles, truth[tick].Tiles) || !maps.Equal(got.Towns, truth[tick].Towns) {
			t.Fatalf("tick %d differs", tick)
		}
	}
}
