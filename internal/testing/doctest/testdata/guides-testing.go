package context

type Soldier struct{ Mine bool }

type March struct {
	Soldiers []ecs.Entity
	To       geom.Vec2
}

var setUp func(*server.Server) error
