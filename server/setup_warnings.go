package server

import (
	"fmt"
	"log/slog"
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
// It is called once a second, and waits a while, since a game need not give a view at the join.
func (w *setupWarnings) checkViews(players []*Player, log *slog.Logger) {
	if w.viewed && w.roamed || len(players) == 0 {
		return
	}
	w.seconds++
	if w.seconds < 3 {
		return
	}
	if !w.viewed {
		w.viewed = true
		log.Warn("no player has been given a view, so none gets an entity that has a position: call Player.See")
	}
	for _, p := range players {
		if !w.roamed && p.hasCamera {
			w.roamed = true
			log.Warn("a client moves its camera, which has no effect without a View that has Roam", "player", p.id)
		}
	}
}
