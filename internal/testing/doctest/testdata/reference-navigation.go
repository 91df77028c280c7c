package context

var (
	outline  nav.Polygon
	rocks    []nav.Polygon
	from, to geom.Vec2
	field    nav.Field
	heroes   []geom.Vec2
	units    []struct{ At nav.Point }
)
