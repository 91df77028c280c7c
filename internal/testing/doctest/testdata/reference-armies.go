package context

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/steer"
)

var steering *steer.Steering
var goal geom.Vec2
var army []ecs.Entity
var fort, unit, foe ecs.Entity
var isWhole func(ecs.Entity) bool
