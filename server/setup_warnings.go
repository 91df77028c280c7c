package server

import (
	"fmt"
	"reflect"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
)

// setupWarnings catches the mistakes in setting up a game whose only sign would be an empty screen.
type setupWarnings struct {
	// viewed and roamed say that some player has had a view or a pin, and a view that roams; or that the log has said none has.
	viewed, roamed bool
	// seconds counts those in which there were players.
	seconds int
}

// checkParts refuses parts that are legal components, but surely stand for something else.
func (s *Server) checkParts(parts []any) error {
	for _, part := range parts {
		switch part.(type) {
		case audience.Player, audience.Group:
			return fmt.Errorf("an %T means nothing on an entity: give the entity an audience.Owner, and have the player Join that", part)
		case ecs.Trait, nil:
			continue
		}
		if t := reflect.TypeOf(part); t.Kind() == reflect.Pointer {
			if _, declared := s.format.Types.Of(t.Elem()); declared {
				return fmt.Errorf("a %v would not replicate: pass the %v itself", t, t.Elem())
			}
		}
	}
	return nil
}

// checkViews warns, once for each, of a game that has given no player a view, and of a camera with no view to move.
// It waits a while, since a game need not give a view at the join.
func (s *Server) checkViews() {
	l := &s.setupWarnings
	if l.viewed && l.roamed || len(s.door.players) == 0 || s.tick%int64(s.options.TickRate) != 0 {
		return
	}
	if l.seconds++; l.seconds < 3 {
		return
	}
	if !l.viewed {
		l.viewed = true
		s.options.Logger.Warn("no player has been given a view, so none gets an entity that has a position: call Player.See")
	}
	for _, p := range s.door.players {
		if !l.roamed && p.session.camera.set {
			l.roamed = true
			s.options.Logger.Warn("a client moves its camera, which has no effect without a View that has Roam", "player", p.id)
		}
	}
}
