package context

var (
	hull, gun      *ecs.Template
	soldier, ferry ecs.Entity
	target         geom.Vec3
)
