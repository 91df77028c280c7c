package context

var wound func(ecs.Entity)
