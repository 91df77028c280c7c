package context

var (
	world    *ecs.World
	steering *steer.Steering
)
