package game

import (
	"errors"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
)

const (
	// maxFleet is the most ships of a side. Move's length repeats it.
	maxFleet = 300
	// squadrons is how many a fleet starts in.
	squadrons = 10
	sight     = 90
	spacing   = 9
	// waveSeconds is the least time between reinforcements.
	waveSeconds = 4
)

// side is one of the two fleets, whoever leads it.
type side struct {
	team       audience.Team
	owner      audience.Owner
	ship, fort *ecs.Template
	// board has the Fleet.
	board, harbour ecs.Entity
	// captain is nil while the computer leads.
	captain *server.Player

	strength  int
	squadrons [][]ecs.Entity
	forts     []fort
	// stations are the last few places that the computer has sent squadrons to.
	stations []geom.Vec2
	// These are server times.
	nextWave, nextFort float64
}

// newSide puts the first or the second side into the world, with its squadrons spread from its home to the middle.
func (g *Game) newSide(index, strength int) (*side, error) {
	s := &side{team: audience.Team(index + 1), owner: audience.Owner(index + 1), strength: strength}
	var errs error
	define := func(kind string, parts ...any) *ecs.Template {
		t, err := g.server.Define([]string{"red ", "gold "}[index]+kind, parts...)
		errs = errors.Join(errs, err)
		return t
	}
	unit := define("unit", s.team, s.owner, fog.Sight{Radius: sight})
	s.ship = define("ship", unit, Health{100}, gun{damage: 9, reload: 2.4, reach: 56}, steer.Separate{}, steer.Waypoints{},
		steer.Ship{MaxSpeed: 11, Accel: 5, TurnRate: 1.1, Radius: shipRadius})
	s.fort = define("fort", unit, Health{100}, armour{}, gun{damage: 20, reload: 0.7, reach: 72})
	harbour := define("harbour", unit, gun{damage: 50, reload: 0.2, reach: 80})
	board := define("fleet", Fleet{Team: uint8(s.team)})
	if errs != nil {
		return nil, errs
	}
	s.board = g.world.Spawn(board)
	s.harbour = g.server.Spawn(harbour, g.sea.homes[index].XYZ())
	for i := range squadrons {
		share := 0.04 + 0.38*float64(i)/(squadrons-1)
		g.launch(s, g.sea.near(g.ahead(s, share), 60, g.random), (strength+i)/squadrons)
	}
	return s, nil
}

// ahead returns the point that is a share of the way from a side's home to the enemy's.
func (g *Game) ahead(s *side, share float64) geom.Vec2 {
	if s.team == 2 {
		share = 1 - share
	}
	return g.sea.front(share)
}

// launch adds a squadron of n ships round a place.
func (g *Game) launch(s *side, at geom.Vec2, n int) []ecs.Entity {
	ships := make([]ecs.Entity, n)
	facing := motion.Heading{Angle: g.ahead(s, 1).Sub(at).Angle()}
	for i := range ships {
		ships[i] = g.server.Spawn(s.ship, g.sea.near(at, spacing*math.Sqrt(float64(n)/2), g.random).XYZ(), facing)
		g.pin(ships[i])
	}
	s.squadrons = append(s.squadrons, ships)
	return ships
}

// reinforce makes up for a side's losses, a squadron at a time.
func (g *Game) reinforce(s *side, now float64) {
	afloat := 0
	for i, ships := range s.squadrons {
		s.squadrons[i] = slices.DeleteFunc(ships, func(e ecs.Entity) bool { return !g.world.Alive(e) })
		afloat += len(s.squadrons[i])
	}
	s.squadrons = slices.DeleteFunc(s.squadrons, func(ships []ecs.Entity) bool { return len(ships) == 0 })
	if wave := s.strength / squadrons; now >= s.nextWave && afloat+wave <= s.strength {
		s.nextWave = now + waveSeconds
		g.send(g.launch(s, g.ahead(s, 0), wave), g.sea.near(g.ahead(s, 0.15), 70, g.random))
	}
}

// send gives an order on the game's own behalf.
func (g *Game) send(ships []ecs.Entity, to geom.Vec2) {
	_, err := g.steering.Move(ships, to, &steer.Order{Spacing: spacing})
	g.warn(err)
}

// pin keeps a unit in every guest's view, fog permitting. So a selection survives looking
// away, and overload thins out only the birds.
func (g *Game) pin(unit ecs.Entity) {
	for p := range g.guests {
		p.Pin(unit)
	}
}

func (g *Game) sideOf(team audience.Team) *side { return g.sides[team-1] }

func (g *Game) enemyOf(team audience.Team) *side { return g.sides[2-team] }

func (g *Game) place(e ecs.Entity) geom.Vec2 { return ecs.Get[motion.Position](g.world, e).XY() }
