package game

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/steer"
	"github.com/dunlin-net/dunlin/transport/sim"
)

var small = Options{Entities: 400}

// truce starts a game in which both captains have stopped their fleets.
func truce(t *testing.T, link sim.Link) (m *match, red, gold *captain) {
	m = newMatch(t, small)
	red = m.join(link, Hello{Name: "Ada"})
	must(t, m.RunUntil(5*time.Second, func() bool { return red.seat.Team == 1 }))
	gold = m.enter(Hello{Name: "Grace"})
	for _, s := range m.sides {
		m.steering.Stop(slices.Concat(s.squadrons...)...)
	}
	m.run(3 * time.Second)
	return m, red, gold
}

// copyOf returns a client's entity for one of the server's.
func (m *match) copyOf(c *captain, e ecs.Entity) ecs.Entity { return c.Entity(m.server.ID(e)) }

func TestEntitiesAddUp(t *testing.T) {
	for _, n := range []int{MinEntities, 1234, 20_000} {
		if got := newMatch(t, Options{Entities: n}).world.Len(); got != n {
			t.Errorf("asked for %d entities, got %d", n, got)
		}
	}
}

func TestShipsArriveOverABadLink(t *testing.T) {
	m, red, _ := truce(t, sim.Bad())
	ship := m.copyOf(red, m.sides[0].squadrons[0][0])
	first, second := m.ahead(m.sides[0], 0.2), m.ahead(m.sides[0], 0).Add(geom.Vec2{X: -40})
	red.send(Move{Ships: []ecs.Entity{ship, ship}, To: first})
	red.send(Move{Ships: []ecs.Entity{ship}, To: second, Queue: true})
	m.run(2 * time.Second)
	if route := ecs.Get[steer.Waypoints](red.World(), ship).Points; len(route) < 2 || route[len(route)-1].Sub(second).Len() > 1 {
		t.Errorf("the route is %v, which does not end at %v", route, second)
	}
	for _, goal := range []geom.Vec2{first, second} {
		must(t, m.RunUntil(time.Minute, func() bool { return ecs.Get[motion.Drawn](red.World(), ship).Position.XY().Sub(goal).Len() < 3 }))
	}
}

func TestShipsGoRoundAFort(t *testing.T) {
	m, red, _ := truce(t, sim.Perfect())
	home, ship := m.ahead(m.sides[0], 0), m.sides[0].squadrons[0][0]
	site, goal := home.Add(geom.Vec2{X: -45}), home.Add(geom.Vec2{X: -45, Y: 35})
	m.server.Teleport(ship, home.Add(geom.Vec2{X: -45, Y: -35}).XYZ())
	red.send(Move{Ships: []ecs.Entity{m.copyOf(red, ship)}, To: goal})
	m.run(500 * time.Millisecond)
	red.send(Build{At: site})
	nearest := 100.0
	must(t, m.RunUntil(time.Minute, func() bool {
		nearest = min(nearest, m.place(ship).Sub(site).Len())
		return m.place(ship).Sub(goal).Len() < 3
	}))
	if nearest < fortRadius || nearest > 2*fortRadius || len(red.all("red fort")) != 1 {
		t.Errorf("the ship passed %.1f m from the fort; refusals: %q", nearest, red.refusals)
	}
}

func TestTheOldestFortMakesWay(t *testing.T) {
	m, red, _ := truce(t, sim.Perfect())
	site := func(i int) geom.Vec2 { return m.ahead(m.sides[0], 0).Add(geom.Direction(float64(i) * 0.6).Scale(55)) }
	for i := range maxForts + 1 {
		red.send(Build{At: site(i)})
		m.run(2100 * time.Millisecond)
	}
	mesh, err := m.sea.Mesh(shipRadius)
	must(t, err)
	_, freed := mesh.Locate(site(0))
	_, lastFree := mesh.Locate(site(maxForts))
	if n := len(red.all("red fort")); n != maxForts || !freed || lastFree || len(red.refusals) > 0 {
		t.Errorf("%d forts; the first site is free: %t, the last: %t; refusals: %q", n, freed, lastFree, red.refusals)
	}
}

func TestRefusals(t *testing.T) {
	m, red, gold := truce(t, sim.Perfect())
	spectator, witness := m.enter(Hello{Name: "third"}), m.enter(Hello{Witness: red.seat.Ticket})
	home, intruder := m.ahead(m.sides[0], 0), m.sides[1].squadrons[0][0]
	m.server.Reveal(intruder, audience.Team(1))
	land := m.sea.chart.Land
	i := slices.Index(land, true) + 2*chartCells
	ashore := geom.Vec2{X: float64(i % chartCells), Y: float64(i / chartCells)}.Scale(float64(size) / chartCells)
	m.server.Teleport(m.sides[0].squadrons[1][0], m.sea.near(ashore, 0, m.random).XYZ())
	m.run(time.Second)
	for _, c := range []struct {
		from    *captain
		command any
		want    error
	}{
		{red, Move{Ships: append(red.all("red ship"), m.copyOf(red, intruder))}, errForeign},
		{red, Move{}, errNoShips},
		{red, Move{Ships: red.all("red harbour")}, errNoShips},
		{spectator, Move{Ships: spectator.all("red ship")}, errNoFleet},
		{spectator, Claim{"x"}, errNoVacancy},
		{spectator, Build{At: home}, errNoFleet},
		{spectator, Rename{"x"}, errNoFleet},
		{witness, Build{At: home.Add(geom.Vec2{X: -50})}, errNoFleet},
		{red, Rename{" \u202e\n"}, errNameless},
		{gold, Build{At: home}, errUnseen},
		{red, Build{At: home}, errCrowded},
		{red, Survey{At: home.Add(geom.Vec2{X: -12})}, errCrowded},
		{red, Survey{At: home.Add(geom.Vec2{X: -50})}, nil},
		{red, Build{At: ashore}, errAshore},
		{red, Build{At: home.Add(geom.Vec2{X: -50})}, nil},
		{red, Build{At: home.Add(geom.Vec2{X: 50})}, errTooSoon},
	} {
		c.from.refusals = nil
		c.from.send(c.command)
		m.run(300 * time.Millisecond)
		if got := strings.Join(c.from.refusals, "; "); (c.want == nil) != (got == "") || c.want != nil && got != c.want.Error() {
			t.Errorf("%T: refused with %q, want %v", c.command, got, c.want)
		}
	}
	if n := m.steering.Orders(m.sides[0].squadrons[0][0]); n != 0 {
		t.Errorf("a refused move left a ship with %d orders", n)
	}
}

func TestTheFogHidesShipsAndRoutes(t *testing.T) {
	m := newMatch(t, small)
	red := m.enter(Hello{Name: "Ada"})
	witness, spectator := m.enter(Hello{Witness: red.seat.Ticket}), m.enter(Hello{})
	if got := len(spectator.all("gold harbour")) + len(spectator.all("red harbour")); got > 0 {
		t.Errorf("a spectator has %d harbours, which no enemy has found", got)
	}
	met := map[*captain]bool{}
	for range 60 {
		must(t, witness.Look(client.Camera{Center: m.vanguard(m.sides[1]), Radius: 120}))
		m.run(500 * time.Millisecond)
		eyes := append(slices.Concat(m.sides[0].squadrons...), m.sides[0].harbour)
		for _, c := range []*captain{red, witness, spectator} {
			for _, e := range c.all("gold ship") {
				met[c] = true
				at := ecs.Get[motion.Position](c.World(), e).XY()
				if !slices.ContainsFunc(eyes, func(eye ecs.Entity) bool { return m.world.Alive(eye) && m.place(eye).Sub(at).Len() < sight+5 }) {
					t.Fatalf("red has a gold ship at %v, out of its sight", at)
				}
				if route := ecs.Get[steer.Waypoints](c.World(), e); route != nil && len(route.Points) > 0 {
					t.Fatalf("red has a gold route: %v", route.Points)
				}
			}
		}
	}
	if !met[red] || !met[witness] || !met[spectator] {
		t.Error("the fleets never met")
	}
}

func TestTheWarNeverEnds(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays for minutes of game time")
	}
	m := newMatch(t, small)
	spectator := m.enter(Hello{})
	for minute := range 3 {
		before := [2]uint32{m.fleet(0).Score, m.fleet(1).Score}
		m.run(100 * time.Second)
		for i, s := range m.sides {
			if afloat := len(slices.Concat(s.squadrons...)); m.fleet(i).Score == before[i] || afloat < s.strength/2 || afloat > s.strength {
				t.Errorf("in round %d, side %d scored %d, and has %d ships", minute, i, m.fleet(i).Score-before[i], afloat)
			}
		}
	}
	if spectator.shots == 0 || m.server.Stats().Clamped > 0 {
		t.Errorf("%d shots were seen, and %d values clamped", spectator.shots, m.server.Stats().Clamped)
	}
}

func (m *match) fleet(side int) Fleet { return *ecs.Get[Fleet](m.world, m.sides[side].board) }

func TestTheComputerLeadsWhenNobodyDoes(t *testing.T) {
	m, red, _ := truce(t, sim.Perfect())
	busy := func(side int) bool {
		return slices.ContainsFunc(m.sides[side].squadrons[0], func(e ecs.Entity) bool { return m.steering.Orders(e) > 0 })
	}
	witness := m.enter(Hello{Witness: red.seat.Ticket})
	m.run(5 * time.Second)
	if busy(0) || m.fleet(0).Captain != "Ada" {
		t.Errorf("under %q, red has orders that nobody gave", m.fleet(0).Captain)
	}
	red.Close()
	m.run(5 * time.Second)
	if !busy(0) || busy(1) || m.fleet(0).Captain != "" || witness.Err == nil {
		t.Errorf("red is busy: %t, gold: %t; the captain is %q; the witness ended with %v", busy(0), busy(1), m.fleet(0).Captain, witness.Err)
	}
	if next := m.enter(Hello{Name: "Edsger"}); next.seat.Team != 1 || len(next.all("red ship")) == 0 {
		t.Errorf("the next player got team %d", next.seat.Team)
	}
}

func TestWhoIsTurnedAway(t *testing.T) {
	m, _, _ := truce(t, sim.Perfect())
	for range maxSpectators {
		if c := m.enter(Hello{Name: "late"}); c.Err != nil || c.seat.Team != 0 || c.seat.Ticket == "" {
			t.Fatalf("a latecomer has the seat %+v, and the error %v", c.seat, c.Err)
		}
	}
	garbled, err := m.Join(sim.Perfect(), &client.Options{Payload: []byte("{")})
	must(t, err)
	full, forged := m.enter(Hello{Name: "later"}), m.enter(Hello{Witness: "guess"})
	for want, got := range map[error]error{errHello: garbled.Err, errFull: full.Err, errTicket: forged.Err} {
		if got == nil || !strings.Contains(got.Error(), want.Error()) {
			t.Errorf("ended with %v, want %v", got, want)
		}
	}
}

func TestCleanName(t *testing.T) {
	for name, want := range map[string]string{
		"  Zoë Ng  ": "Zoë Ng", "<b>x</b>": "<b>x</b>", "a\x1b[2J\u202e\nb": "a[2Jb", "\u200b": "",
		"a" + strings.Repeat("é", 40): "a" + strings.Repeat("é", 23),
	} {
		if got := cleanName(name); got != want {
			t.Errorf("cleanName(%q) is %q, want %q", name, got, want)
		}
	}
}
