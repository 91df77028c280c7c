package context

var level *nav.Level
var hero ecs.Entity
