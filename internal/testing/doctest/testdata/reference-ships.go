package context

var (
	level  *nav.Level
	ships  []ecs.Entity
	goal   geom.Vec2
	points []geom.Vec2
)
