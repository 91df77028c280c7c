package context

type Unit struct {
	X, Y, Angle float64
	HP          uint8
	StandIn     ecs.Entity
	Retreat     func()
}

type Sprite struct {
	Place func(at geom.Vec3, heading float64)
	Free  func()
}

var (
	game struct {
		Advance             func(time.Duration)
		OnCreate, OnDestroy func(*Unit)
	}
	NewSprite     func() *Sprite
	findPath      func(from, to geom.Vec2) []geom.Vec2
	depot, market geom.Vec2
)
