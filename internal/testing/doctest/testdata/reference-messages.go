package context

type Shot struct{ Target ecs.Entity }

var (
	selected []ecs.Entity
	target   geom.Vec2
	tank     ecs.Entity
)
