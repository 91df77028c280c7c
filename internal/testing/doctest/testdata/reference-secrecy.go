package context

var (
	ship *ecs.Template
	at   geom.Vec3
)
