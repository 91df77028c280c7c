package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/server"
)

// shop is an entity whose collections change by item, and now and then as a whole.
type shop struct {
	world  *ecs.World
	entity ecs.Entity
	random *rand.Rand
	ticks  int
}

func openShop(s *server.Server, seed uint64) *shop {
	template := must(s.Define("shop", stock{Tiles: []uint16{1, 2, 3}}))
	// The others keep the template's value, which the edits of the first must leave alone. They also enter alike.
	for range 3 {
		s.World().Spawn(template)
	}
	return &shop{world: s.World(), entity: s.World().Spawn(template), random: rand.New(rand.NewPCG(seed, 2))}
}

// trade makes one tick's change.
func (s *shop) trade() {
	v := ecs.Get[stock](s.world, s.entity)
	if v.Prices == nil {
		v.Prices = map[string]uint16{}
	}
	if s.ticks++; s.ticks%150 == 60 {
		s.refill(v)
	}
	at, number := s.random.IntN(len(v.Tiles)), uint16(s.random.IntN(1000))
	key := fmt.Sprint("é", s.random.IntN(12))
	switch s.random.IntN(12) {
	case 0:
		v.Tiles[at] = number
	case 1:
		v.Tiles = slices.Insert(v.Tiles, at, number)
	case 2:
		v.Tiles = slices.Delete(v.Tiles, at, min(at+1, len(v.Tiles)-1))
	case 3, 4:
		v.Prices[key] = number
	case 5:
		delete(v.Prices, key)
	case 6:
		v.Sold++
	}
}

// refill gives it more new tiles than a link has room for at once.
func (s *shop) refill(v *stock) {
	v.Tiles = make([]uint16, 12_000)
	for i := range v.Tiles {
		v.Tiles[i] = uint16(s.ticks + i%3)
	}
}
