package main

import (
	"fmt"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
)

// Build 2 of a small game has gained a component, a field in a component, and a field in a command.
type (
	healthV2 struct {
		Armour uint8 `net:"default=9"`
		HP     uint16
	}
	aura struct {
		Colours map[string]uint8 `net:"len=4|8"`
	}
	healV1 struct{ By uint8 }
	healV2 struct {
		Times uint8 `net:"default=2"`
		By    uint8
	}
)

// patchedGame returns a server with one knight, whom a player can heal.
func patchedGame(build int) *server.Server {
	newGame := firstBuild
	if build > 1 {
		newGame = secondBuild
	}
	s := newGame()
	s.OnJoin(func(p *server.Player) error {
		fmt.Println("a player of build", p.Build(), "has joined")
		p.See(server.View{Radius: 40})
		return nil
	})
	return s
}

func firstBuild() *server.Server {
	s := must(server.New(schema.Must(schema.Component[health]().Named("Health"), schema.Command[healV1]().Named("Heal")), nil))
	knight := s.Spawn(must(s.Define("knight", health{100})), geom.V(1, 2))
	server.Handle(s, func(_ *server.Player, heal healV1) error {
		ecs.Get[health](s.World(), knight).HP += heal.By
		return nil
	})
	return s
}

func secondBuild() *server.Server {
	s := must(server.New(schema.Must(
		schema.Component[aura]().Named("Aura"), schema.Component[healthV2]().Named("Health"), schema.Command[healV2]().Named("Heal"),
	), nil))
	knight := s.Spawn(must(s.Define("knight", healthV2{Armour: 5, HP: 100}, aura{})), geom.V(1, 2))
	server.Handle(s, func(_ *server.Player, heal healV2) error {
		ecs.Get[healthV2](s.World(), knight).HP += uint16(heal.Times) * uint16(heal.By)
		ecs.Set(s.World(), knight, aura{map[string]uint8{"green": heal.By}})
		return nil
	})
	return s
}
