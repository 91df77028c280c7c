package represent

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
)

// Actor is one of the host's objects: a pointer, a number or any other value that can be a map key.
type Actor any

// Host makes and moves actors. The scene remembers which actor is whose, so a host keeps
// nothing per entity. An actor's life is
//
//	Spawn (Bind (Move | Enable)* Disable)+ Release
//
// All calls come from ActorSystem or Scene.Close, outside any loop. They may change the
// world and use the scene, but not close it.
type Host interface {
	// Loaded reports whether the world's cell at a point is loaded and has collision.
	// It is asked in each frame, wherever an entity has or wants an actor. Where it is false,
	// entities get no actor, lose the one that they have, and are drawn as instances.
	Loaded(at geom.Vec3) bool
	// Spawn returns a new, hidden actor, or nil if that fails. It is called for a request that
	// the pool cannot serve. After a nil, that kind waits for Options.Retry.
	Spawn(kind string) Actor
	// Bind is the hook that sets up an actor, new or from the pool, for an entity. It stays hidden.
	Bind(a Actor, e ecs.Entity)
	// Move gives an actor its drawn pose, in each frame after that of Bind.
	Move(a Actor, pose Pose)
	// Enable shows an actor in its full or its light form, or switches it from one to the other.
	// It is called after Move. If the actor is not ready, Enable changes nothing and returns false,
	// and is called again in the next frame.
	Enable(a Actor, light bool) bool
	// Disable hides an actor, if it was shown, and undoes Bind. Its entity may be dead. It is called in
	// the frame in which the entity dies, leaves the band or the loaded cell, or gets another kind of actor.
	Disable(a Actor)
	// Release destroys an actor. It is called for disabled actors beyond Options.Pool, at most
	// Options.ReleaseBudget times a frame, and for all actors by Scene.Close.
	Release(a Actor)
}

// Pose is an entity's drawn pose, in the world's coordinates.
type Pose struct {
	Position, Velocity geom.Vec3
	// Rotation includes the heading.
	Rotation geom.Quat
	Scale    geom.Vec3
}

// ActorOf returns the actor that shows an entity, or else the one that is bound to it and soon will, or nil.
func (s *Scene) ActorOf(e ecs.Entity) Actor {
	if st, _ := s.find(e); st != nil && st.seated {
		if seat := &s.cast.seats[st.seat]; seat.shown != nil {
			return seat.shown.object
		} else if seat.coming != nil {
			return seat.coming.object
		}
	}
	return nil
}

// EntityOf returns an actor's entity, from the start of Bind to the end of Disable, and otherwise the zero Entity.
func (s *Scene) EntityOf(a Actor) ecs.Entity {
	if known := s.cast.actors[a]; known != nil {
		return known.entity
	}
	return ecs.Entity{}
}

// Close disables and releases all actors, whatever the budget. From then on the scene has no host.
func (s *Scene) Close() {
	c := &s.cast
	for i := range c.seats {
		c.seats[i].wanted = false
		c.dismiss(&c.seats[i])
	}
	c.sweep()
	c.trim(0, len(c.actors))
	c.host = nil
}
