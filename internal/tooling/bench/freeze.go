package bench

import (
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
)

// stunWhenFrozen ends the routes of some units in a tick that the game does not step, since clients would go on along
// them. The schedule is the one that has the steering. It returns the function for the game to call after each step.
func stunWhenFrozen(s *server.Server, steering *steer.Steering, schedule *ecs.Schedule, units func() []ecs.Entity) (func(), error) {
	stepped, frozen := false, false
	err := s.Systems().Add(ecs.System{Name: "freeze", Run: func(t ecs.Time) {
		if !stepped && !frozen {
			steering.Stun(math.Inf(1), units()...)
			schedule.Run(t)
		}
		stepped, frozen = false, !stepped
	}})
	return func() {
		if stepped = true; frozen {
			steering.Stun(0, units()...)
		}
	}, err
}
