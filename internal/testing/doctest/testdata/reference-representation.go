package context

var (
	myHost       represent.Host
	eye, forward geom.Vec3
	draw         func([]represent.Mesh, []float32, int)
)
