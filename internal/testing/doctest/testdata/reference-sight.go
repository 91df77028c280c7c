package context

type (
	Health struct{ HP uint8 }
	Attack struct {
		Units  []ecs.Entity
		Target ecs.Entity
	}
)

var (
	level    *nav.Level
	spy      ecs.Entity
	steering *steer.Steering
	closeIn  func([]ecs.Entity, ecs.Entity) error
	upload   func([]uint8, int, int)
)
