package replay

import (
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
)

func TestAReplayHasLastValuesAndTheEventsOfShortLives(t *testing.T) {
	h, err := dunlintest.New(gameSchema, &dunlintest.Options{Server: server.Options{Logger: quiet()}})
	must(t, err)
	s, file := h.Server, new(memory)
	unit, err := s.Define("unit", Unit{HP: 100})
	must(t, err)
	victim, killer := s.Spawn(unit, geom.V(0, 0)), s.Spawn(unit, geom.V(9, 0))
	_, err = Record(s, "match", &Options{Create: into(file)})
	must(t, err)
	must(t, h.Run(2*time.Second))
	ecs.Set(s.World(), victim, Unit{})
	ecs.Set(s.World(), victim, Target{killer})
	ecs.Set(s.World(), victim, motion.Position{Vec3: geom.V(0, 2)})
	spark := s.Spawn(unit, geom.V(500, 0))
	server.Emit(s, server.From(spark), Hit{Tick: 7})
	s.World().Despawn(victim, spark)
	must(t, h.Run(time.Second))
	must(t, h.Close())

	for _, speed := range []float64{1, 7} {
		c := newCinema(t, store(t, file.Bytes()), PlayOptions{})
		must(t, c.SetSpeed(speed))
		var last state
		var at geom.Vec3
		c.client.OnRemove(func(e ecs.Entity, _ client.Reason) {
			last = stateOf(c.client.World(), e, c.client.ID)
			at = ecs.Get[motion.Leg](c.client.World(), e).Position
		})
		c.run(3 * tickRate)
		if last != (state{Target: s.ID(killer)}) || at.Sub(geom.V(0, 2)).Len() > 0.01 || len(c.hits) != 1 {
			t.Errorf("at speed %g it ended as %+v at %v, with the events %v", speed, last, at, c.hits)
		}
	}
}
