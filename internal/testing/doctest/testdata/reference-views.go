package context

type Brain struct{}

var (
	hero                       ecs.Entity
	base, middle, center, half geom.Vec2
	widthInPixels              float64
)
