package context

var (
	ground *nav.Map
	goal   geom.Vec2
	points []geom.Vec2
	at     geom.Vec3
	men    []ecs.Entity
	truck  ecs.Entity
)
