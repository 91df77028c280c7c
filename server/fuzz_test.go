package server_test

import (
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/testing/fuzzgame"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func FuzzServer(f *testing.F) {
	// rest plays until all is still, and returns where the bystander's hero is from where it began.
	rest := func(t testing.TB, g *fuzzgame.Game) geom.Vec3 {
		g.Play(25)
		c := g.Bystander
		if c.Err != nil || !c.Connected() || !c.Complete() || c.Player.Stats().DroppedInputs+c.Player.Stats().RefusedCommands > 0 {
			t.Fatalf("the bystander has the error %v and %+v", c.Err, c.Player.Stats())
		}
		if wrong := g.Wrong(c); len(wrong) > 0 {
			t.Fatal(wrong)
		}
		return ecs.Get[motion.Position](g.Server.World(), c.Player.Hero()).Sub(geom.V(float64(c.Player.ID()), 0))
	}
	want := rest(f, fuzzgame.New(f, false))
	fuzzgame.Fuzz(f, sim.ToServer, func(t *testing.T, g *fuzzgame.Game) {
		if got := rest(t, g); got.Sub(want).Len() > 1e-9 || want == (geom.Vec3{}) {
			t.Errorf("the bystander's hero went by %v, want %v", got, want)
		}
	})
}
