package main

import (
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestAnArmyFindsTheBanditsAndBeatsThem(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	h := must(dunlintest.New(Schema, nil))
	check(setUp(h.Server))
	player := must(h.Join(sim.Bad(), nil)) // 100 ms each way, and one packet in twenty is lost
	check(h.Run(3 * time.Second))

	soldiers := func(mine bool) (found []ecs.Entity) {
		ecs.NewQuery1[Soldier](player.World()).Each(func(e ecs.Entity, s *Soldier) {
			if s.Mine == mine {
				found = append(found, e)
			}
		})
		return found
	}
	if len(soldiers(true)) != 30 || len(soldiers(false)) != 0 {
		t.Fatal("the player should have its own army, and know nothing of the bandits")
	}

	must(client.Send(player.Client, March{Soldiers: soldiers(true), To: geom.XY(60, 46)}))
	check(h.RunUntil(time.Minute, func() bool { return len(soldiers(false)) == 10 }))
	check(h.RunUntil(time.Minute, func() bool { return len(soldiers(false)) == 0 }))
	if len(soldiers(true)) == 0 {
		t.Fatal("the bandits have won")
	}
}
