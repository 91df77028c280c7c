package main

import (
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/steer"
)

// These are in seconds.
const buyEvery, attackEvery = 15, 75

var shoppingList = []string{"infantry", "tank", "infantry", "tank", "artillery"}

// lead plays a side for one second of the match. The computer knows where the enemy's base is, and no more than its units see.
// What it cannot afford, or cannot order, it does without.
func (g *game) lead(side, second int) {
	if second%buyEvery == 0 {
		_ = g.make(side, Make{Kind: shoppingList[second/buyEvery%len(shoppingList)]})
	}
	if second == 0 || second%attackEvery != 0 {
		return
	}
	const homeGuard = 12
	idle := slices.DeleteFunc(g.pieces(side), func(e ecs.Entity) bool {
		return !ecs.Has[steer.Separate](g.world, e) || g.steering.State(e) != steer.Idle
	})
	if len(idle) <= homeGuard {
		return
	}
	// The waves take turns to go by the road, over the bridge and round through the mud.
	ways := [][2]float64{{80, 0}, {80, 22}, {80, -50}}
	way := ways[(second/attackEvery-1)%len(ways)]
	wave, how := idle[homeGuard:], &steer.Order{Together: true, Spacing: 3}
	_, _ = g.tactics.AttackMove(wave, ahead(side, way[0], way[1]).XY(), how)
	how.Queue = true
	_, _ = g.tactics.AttackMove(wave, ahead(1-side, 8, 0).XY(), how)
}
