package context

var (
	ground                 *nav.Level
	barracks, street, door nav.Polygon
	base, front, foot, top geom.Vec3
	steering               *steer.Steering
)
