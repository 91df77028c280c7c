package context

var (
	stick          geom.Vec2
	target         ecs.Entity
	hits           []server.Hit
	muzzle, farEnd geom.Vec3
)
