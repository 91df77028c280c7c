package context

var (
	ground *nav.Map
	hero   ecs.Entity
	dig    func(ecs.Entity)
)
