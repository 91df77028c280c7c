package context

var (
	muzzle, target  geom.Vec3
	center, half    geom.Vec2
	t, x, y, pixels float64
	buses           map[string]ecs.Entity
	batch           []struct {
		bus  string
		time float64
		at   geom.Vec3
	}
)
