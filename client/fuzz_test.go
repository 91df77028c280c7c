package client_test

import (
	"errors"
	"math"
	"testing"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/testing/fuzzgame"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func FuzzClient(f *testing.F) {
	fuzzgame.Fuzz(f, sim.ToClient, func(t *testing.T, g *fuzzgame.Game) {
		g.Play(5)
		c := g.Subject
		if _, ended := errors.AsType[*client.Ended](c.Err); c.Err != nil && (!ended || c.Connected()) {
			t.Errorf("the error is %v, and Connected is %t", c.Err, c.Connected())
		}
		ecs.NewQuery1[motion.Drawn](c.World()).Each(func(e ecs.Entity, d *motion.Drawn) {
			if !(d.Position.Len()+d.Velocity.Len()+d.Heading < math.Inf(1)) {
				t.Errorf("%v is drawn at %+v", e, *d)
			}
		})
	})
}
