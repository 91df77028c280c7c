package context

var (
	ground   *nav.Map
	fighting *tactics.Tactics
	units    []ecs.Entity
	target   ecs.Entity
)
