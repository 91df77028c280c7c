package bench

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
	"github.com/dunlin-net/dunlin/tactics"
)

// volley is a shot, which comes from its shooter.
type volley struct{ Target ecs.Entity }

var war = scenario{
	entities: warUnits, clients: warTeams, seconds: 60, mapped: true, start: startWar,
	schema: schema.Must(schema.Component[health](), schema.Event[volley](), fog.Memories()),
}

const (
	warUnits, warTeams = 20_000, 8
	tankRadius         = 1.5
	// A troop gets a new order every so many seconds.
	ordersEvery = 40
	// A unit stands so many hits at least. Beyond that it falls as soon as the rate of deaths allows.
	hitsToKill       = 16
	unitsPerBuilding = 200
	// These are per second. The deaths are those among warUnits.
	warDeaths, warBuildings = 100, 3
	// Troops are sent at the enemy while under these shares of all units fight, and have been sent. Otherwise they march about.
	wantedFighting, attackingShare = 0.13, 0.45
	// Of the troops that are not sent at the enemy, this share rests instead.
	restingShare = 0.5
	// So that the war is under way from the start, one in so many of each team's first troops starts on another's ground, and one in so many more attacks.
	forwardEvery, attackerEvery = 10, 4
)

const infantry, tanks = 0, 1

// branch is a kind of unit.
type branch struct {
	radius, firingRange float64
	troopSize           int
}

var branches = [...]branch{infantry: {0.5, 12, 100}, tanks: {tankRadius, 20, 25}}

var barracks = tactics.Building{Half: geom.XY(3, 3)}

// landWar is the scenario under way.
type landWar struct {
	server   *server.Server
	world    *ecs.World
	schedule *ecs.Schedule
	steering *steer.Steering
	tactics  *tactics.Tactics
	theatre  *theatre
	random   *rand.Rand

	// templates go by the branch.
	templates [len(branches)]*ecs.Template
	building  *ecs.Template

	units  int
	troops []troop
	// musters are the replacements that gather at each base.
	musters   [warTeams][len(branches)][]ecs.Entity
	buildings []ecs.Entity
	// The dues grow with time, and each whole one is a death, an order or a building.
	deathsDue, ordersDue, buildingsDue float64
	// turn is the troop that gets the next order.
	turn int
	// fireRate is the shots a second of late.
	fireRate float64
	deaths   int
}

// troop is units of one kind that get their orders together.
type troop struct {
	team    audience.Team
	branch  int
	attacks bool
	units   []ecs.Entity
}

func startWar(s *server.Server, c Config) (*game, error) {
	g := &landWar{server: s, world: s.World(), schedule: ecs.NewSchedule(s.World(), ecs.Server), units: c.Entities}
	g.random = rand.New(rand.NewPCG(c.Seed, 2))
	var err error
	if g.theatre, err = newTheatre(c); err != nil {
		return nil, err
	}
	if err := g.setUp(); err != nil {
		return nil, err
	}
	if err := g.deploy(); err != nil {
		return nil, err
	}
	s.OnJoin(func(p *server.Player) error {
		p.Join(audience.Team((p.ID() - 1) % warTeams))
		return nil
	})
	solid := ecs.NewQuery1[motion.Position](g.world, ecs.All[steer.Separate]())
	everyone := func() (units []ecs.Entity) {
		solid.Each(func(e ecs.Entity, _ *motion.Position) { units = append(units, e) })
		return units
	}
	after, err := stunWhenFrozen(s, g.steering, g.schedule, everyone)
	return &game{
		step:    func(ecs.Time) { g.step(s.Time()); after() },
		view:    func(int) server.View { return server.View{Radius: math.Inf(1)} },
		systems: g.schedule,
		census:  newCensus(g, solid),
	}, err
}

func (g *landWar) setUp() (err error) {
	s, ground := g.server, g.theatre.ground
	if err := s.SetFog(fog.Options{Level: ground}); err != nil {
		return err
	}
	if g.steering, err = steer.New(g.world, g.schedule, &steer.Options{Map: ground}); err != nil {
		return err
	}
	if g.tactics, err = tactics.New(g.world, g.schedule, g.steering, nil); err != nil {
		return err
	}
	define := func(name string, parts ...any) *ecs.Template {
		template, failure := s.Define(name, parts...)
		err = errors.Join(err, failure)
		return template
	}
	turret := define("turret", tactics.Turret{TurnRate: 3})
	unit := define("unit", steer.Separate{}, tactics.Target{}, health{HP: hitsToKill})
	g.templates[infantry] = define("infantry", unit, motion.FaceVelocity{}, fog.Sight{Radius: 25},
		steer.Walker{MaxSpeed: 3, Accel: 10, Radius: branches[infantry].radius},
		tactics.Weapon{Range: branches[infantry].firingRange, Reload: 1, Chase: 6, Mobile: true})
	g.templates[tanks] = define("tank", unit, fog.Sight{Radius: 35},
		steer.Ship{MaxSpeed: 6, Accel: 6, TurnRate: 2, Radius: tankRadius},
		tactics.Weapon{Range: branches[tanks].firingRange, Reload: 1, Chase: 6, Mobile: true}, tactics.Mount{Turret: turret, Offset: geom.Vec3{Z: 1}})
	g.building = define("barracks", barracks, fog.Remembered{})
	return err
}

// deploy spreads the first troops over the level, most of each team's round its base, and gives them their orders.
func (g *landWar) deploy() error {
	var attacks []bool
	for left := g.units; left > 0; {
		n := len(g.troops)
		t := troop{team: audience.Team(n / len(branches) % warTeams), branch: n % len(branches)}
		size := min(left, branches[t.branch].troopSize)
		round := n / len(branches) / warTeams
		forward, ground := round%forwardEvery == 0, t.team
		if forward {
			ground = (t.team + 1 + audience.Team(round/forwardEvery%(warTeams-1))) % warTeams
		}
		places := g.theatre.camp(ground, size, branches[t.branch].radius)
		if places == nil {
			return fmt.Errorf("the level has room for only %d units", g.units-left)
		}
		for _, at := range places {
			t.units = append(t.units, g.server.Spawn(g.templates[t.branch], at.XYZ(), t.team))
		}
		g.troops, left, attacks = append(g.troops, t), left-size, append(attacks, forward || round%attackerEvery == 1)
	}
	for i := range g.troops {
		g.command(&g.troops[i], attacks[i])
	}
	return nil
}

func (g *landWar) step(t ecs.Time) {
	g.schedule.Run(t)
	g.fireRate += (float64(len(g.tactics.Shots()))/t.Delta - g.fireRate) * t.Delta
	g.deathsDue = min(g.deathsDue+warDeaths*t.Delta*float64(g.units)/warUnits, warDeaths)
	for _, shot := range g.tactics.Shots() {
		g.hit(shot)
	}
	for g.ordersDue += float64(len(g.troops)) * t.Delta / ordersEvery; g.ordersDue >= 1 && len(g.troops) > 0; g.ordersDue-- {
		g.orderNext()
	}
	for g.buildingsDue += warBuildings * t.Delta; g.buildingsDue >= 1; g.buildingsDue-- {
		g.buildOrRaze()
	}
}

func (g *landWar) hit(shot tactics.Shot) {
	h := ecs.Get[health](g.world, shot.Target)
	if h == nil || !g.world.Alive(shot.From) {
		return
	}
	server.Emit(g.server, server.From(shot.From).Unreliable(), volley{shot.Target})
	switch {
	case h.HP > 1:
		h.HP--
	case g.deathsDue >= 1:
		g.deathsDue--
		g.replace(shot.Target)
	}
}

// replace has a unit die, and another of its kind join the muster at its base.
func (g *landWar) replace(fallen ecs.Entity) {
	team, kind := *ecs.Get[audience.Team](g.world, fallen), g.branchOf(fallen)
	g.world.Despawn(fallen)
	g.deaths++
	muster := &g.musters[team][kind]
	*muster = append(*muster, g.server.Spawn(g.templates[kind], g.theatre.nextBerth(team).XYZ(), team))
	if len(*muster) >= branches[kind].troopSize {
		g.troops = append(g.troops, troop{team: team, branch: kind, units: *muster})
		g.command(&g.troops[len(g.troops)-1], true)
		*muster = nil
	}
}

func (g *landWar) branchOf(unit ecs.Entity) int {
	return slices.Index(g.templates[:], g.world.TemplateOf(unit))
}

// orderNext gives the next troop a new goal. What is left of a beaten one goes on with another of its team.
func (g *landWar) orderNext() {
	g.turn = (g.turn + 1) % len(g.troops)
	a := &g.troops[g.turn]
	a.units = slices.DeleteFunc(a.units, func(e ecs.Entity) bool { return !g.world.Alive(e) })
	if len(a.units) < branches[a.branch].troopSize/4 {
		if other := g.nearestTroop(a, true); other != nil || len(a.units) == 0 {
			if other != nil {
				other.units = append(other.units, a.units...)
			}
			g.troops = slices.Delete(g.troops, g.turn, g.turn+1)
			return
		}
	}
	attackers := 0
	for _, t := range g.troops {
		if t.attacks {
			attackers += len(t.units)
		}
	}
	g.command(a, float64(attackers) < attackingShare*float64(g.units) && g.fireRate < wantedFighting*float64(g.units))
}

func (g *landWar) command(a *troop, attack bool) {
	a.attacks = attack
	if !attack && g.random.Float64() < restingShare {
		g.steering.Stop(a.units...)
		return
	}
	here, _ := g.placeOf(a)
	goal := g.theatre.placeNear(here)
	if enemy := g.nearestTroop(a, false); attack && enemy != nil {
		goal, _ = g.placeOf(enemy)
	}
	_, _ = g.tactics.AttackMove(a.units, goal, nil) // the goal is on the level, and no order is queued
}

// placeOf returns where the first of a troop's living units is.
func (g *landWar) placeOf(a *troop) (at geom.Vec2, alive bool) {
	for _, e := range a.units {
		if at := ecs.Get[motion.Position](g.world, e); at != nil {
			return at.XY(), true
		}
	}
	return at, false
}

func (g *landWar) nearestTroop(from *troop, friendly bool) (nearest *troop) {
	here, _ := g.placeOf(from)
	least := math.Inf(1)
	for i := range g.troops {
		other := &g.troops[i]
		if other == from || (other.team == from.team) != friendly || friendly && other.branch != from.branch {
			continue
		}
		if at, alive := g.placeOf(other); alive && at.Dist(here) < least {
			nearest, least = other, at.Dist(here)
		}
	}
	return nearest
}

// buildOrRaze puts a building beside a troop, or takes the oldest down once there are enough.
func (g *landWar) buildOrRaze() {
	if len(g.buildings) > g.units/unitsPerBuilding {
		g.world.Despawn(g.buildings[0])
		g.buildings = slices.Delete(g.buildings, 0, 1)
		return
	}
	const tries, distance = 20, 20
	for try := 0; try < tries && len(g.troops) > 0; try++ {
		a := &g.troops[g.random.IntN(len(g.troops))]
		near, _ := g.placeOf(a)
		at := near.Add(geom.Direction(2 * math.Pi * g.random.Float64()).Scale(distance)).XYZ()
		if g.hasRoom(barracks.Site(at, 0)) {
			g.buildings = append(g.buildings, g.server.Spawn(g.building, at, a.team))
			return
		}
	}
}

func (g *landWar) hasRoom(site nav.Site) bool {
	fits, err := g.theatre.ground.Fits(site)
	return fits && err == nil
}
