package context

var hero ecs.Entity
