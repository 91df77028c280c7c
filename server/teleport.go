package server

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// Teleport moves an entity so that no client draws it on the way.
func (s *Server) Teleport(e ecs.Entity, to geom.Vec3) {
	ecs.Set(s.world, e, motion.Position{Vec3: to})
	s.publisher.Teleport(e)
}
