package e2e

import (
	"bytes"
	"math"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestARestoredEntityFacesTheWayThatItLastMoved(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	start := func() (*dunlintest.Harness, *ecs.Template) {
		h, err := dunlintest.New(nil, nil)
		check(err)
		t.Cleanup(func() { check(h.Close()) })
		dog, err := h.Server.Define("dog", motion.FaceVelocity{})
		check(err)
		h.Server.OnJoin(func(p *server.Player) error {
			p.See(server.View{Radius: 100})
			return nil
		})
		return h, dog
	}
	h, dog := start()
	stopped, running := h.Server.Spawn(dog, geom.V(0, 0)), h.Server.Spawn(dog, geom.V(10, 0))
	for tick := range 60 {
		if tick < 20 {
			ecs.Get[motion.Position](h.Server.World(), stopped).Y -= 0.2
		}
		ecs.Get[motion.Position](h.Server.World(), running).Y -= 0.2
		check(h.Run(50 * time.Millisecond))
	}
	// The second save is taken before anything has been published.
	for range 2 {
		var file bytes.Buffer
		snapshot, err := save.Take(h.Server)
		check(err)
		_, err = snapshot.WriteTo(&file)
		check(err)
		h, _ = start()
		_, err = save.RestoreFrom(h.Server, &file, nil)
		check(err)
	}
	c, err := h.Join(sim.Link{}, nil)
	check(err)
	check(h.Run(time.Second))
	var headings []float64
	ecs.NewQuery1[motion.Drawn](c.World()).Each(func(_ ecs.Entity, d *motion.Drawn) {
		if headings = append(headings, d.Heading); math.Abs(d.Heading+math.Pi/2) > 0.1 {
			t.Errorf("one that went south faces %.2f", d.Heading)
		}
	})
	if len(headings) != 2 {
		t.Errorf("the client has %d entities", len(headings))
	}
}
