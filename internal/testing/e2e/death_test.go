package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// lastRead is what OnRemove could read of an entity.
type lastRead struct {
	why     client.Reason
	hp      uint8
	killer  uint32
	cargo   Cargo
	burning bool
	at      geom.Vec3
}

// lastReads collects them by network id.
func lastReads(c *dunlintest.Client) map[uint32]lastRead {
	reads, w := map[uint32]lastRead{}, c.World()
	c.OnRemove(func(e ecs.Entity, why client.Reason) {
		read := lastRead{why: why, hp: ecs.Get[Health](w, e).HP, burning: ecs.Has[Burning](w, e)}
		read.at = ecs.Get[motion.Position](w, e).Vec3
		if target := ecs.Get[Target](w, e); target != nil {
			read.killer = c.ID(target.Entity)
		}
		if cargo := ecs.Get[Cargo](w, e); cargo != nil {
			read.cargo = *cargo
		}
		reads[c.ID(e)] = read
	})
	return reads
}

func (got lastRead) is(want lastRead) bool {
	near := got.at.Sub(want.at).Len() <= 0.1
	got.at = want.at
	return near && got == want
}

func (g *game) joinAs(audiences ...audience.Audience) *dunlintest.Client {
	c := g.join(sim.Perfect())
	c.Player.Join(audiences...)
	return c
}

func TestOnRemoveReadsTheLastValues(t *testing.T) {
	ways := map[string]func(g *game, kill func()){
		"directly": func(_ *game, kill func()) { kill() },
		"in a loop": func(g *game, kill func()) {
			ecs.NewQuery(g.world, ecs.All[Name]()).Chunks(func(*ecs.Chunk) { kill() })
		},
	}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			alike(t, dunlintest.Options{Server: server.Options{Bands: lod.ThreeBands()}}, func(t *testing.T, g *game) {
				g.view.Radius = 200
				g.spawn(0, 0, Name{})
				victims := []ecs.Entity{g.spawn(1, 0, Burning{}), g.spawn(75, 0, Burning{}), g.spawn(150, 0, Burning{})}
				bullet := g.spawn(5, 5)
				reads := lastReads(g.join(sim.Bad()))
				g.converge()
				way(g, func() {
					for _, e := range victims {
						ecs.Set(g.world, e, Health{})
						ecs.Set(g.world, e, Target{Entity: bullet})
						ecs.Remove[Burning](g.world, e)
						ecs.Get[motion.Position](g.world, e).Y = 3
					}
					g.world.Despawn(bullet)
					g.world.Despawn(victims...)
				})
				g.run(3 * time.Second)
				for i, x := range []float64{1, 75, 150} {
					want := lastRead{why: client.Destroyed, killer: g.Server.ID(bullet), at: geom.V(x, 3)}
					if got := reads[g.Server.ID(victims[i])]; !got.is(want) {
						t.Errorf("got %+v, want %+v", got, want)
					}
				}
			})
		})
	}
}

func TestLastValuesKeepTheirSecrets(t *testing.T) {
	alike(t, dunlintest.Options{}, func(t *testing.T, g *game) {
		scout := g.define("scout", g.unit, fog.Sight{Radius: 10})
		watcher := g.Server.Spawn(scout, geom.V(0, 0), audience.Team(1))
		spawn := func() ecs.Entity {
			return g.Server.Spawn(scout, geom.V(1, 0), audience.Team(2), audience.Owner(2), Cargo{})
		}
		open, hidden, fled := spawn(), spawn(), spawn()
		enemy, owner := g.joinAs(audience.Team(1)), g.joinAs(audience.Owner(2))
		g.converge()
		enemyReads, ownerReads, shots := lastReads(enemy), lastReads(owner), shotsOf(enemy)
		g.Server.Hide(hidden, audience.Team(1))
		g.move(fled, 50, 0)
		for i, e := range []ecs.Entity{open, hidden, fled} {
			ecs.Set(g.world, e, Health{HP: 7})
			ecs.Set(g.world, e, Cargo{Kind: 1, Ore: 2})
			server.Emit(g.Server, server.From(e), Shot{Number: uint32(i)})
		}
		// The watcher falls in the same step, and has seen it all the same.
		g.world.Despawn(open, hidden, fled, watcher)
		g.run(time.Second)
		expect := func(reads map[uint32]lastRead, e ecs.Entity, want lastRead) {
			t.Helper()
			if got := reads[g.Server.ID(e)]; !got.is(want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
		expect(enemyReads, open, lastRead{why: client.Destroyed, hp: 7, cargo: Cargo{Kind: 1}, at: geom.V(1, 0)})
		expect(enemyReads, hidden, lastRead{why: client.Hidden, hp: 100, at: geom.V(1, 0)})
		expect(enemyReads, fled, lastRead{why: client.Hidden, hp: 100, at: geom.V(1, 0)})
		expect(ownerReads, fled, lastRead{why: client.Destroyed, hp: 7, cargo: Cargo{Kind: 1, Ore: 2}, at: geom.V(50, 0)})
		if !slices.Equal(*shots, []uint32{0}) {
			t.Errorf("the enemy got the events %v", *shots)
		}
	})
}

func TestLastValuesReachAClientThatIsBehind(t *testing.T) {
	troubles := map[string]func(c *dunlintest.Client){
		"on a budget": func(c *dunlintest.Client) { c.Player.SetBudget(500) },
		"away": func(c *dunlintest.Client) {
			c.Path.Cut()
			c.Paused = true
		},
	}
	for name, trouble := range troubles {
		t.Run(name, func(t *testing.T) {
			alike(t, dunlintest.Options{}, func(t *testing.T, g *game) {
				var victims []ecs.Entity
				for i := range 300 {
					victims = append(victims, g.spawn(float64(i%60), 0, Cargo{}))
				}
				c := g.join(sim.Perfect())
				reads := lastReads(c)
				trouble(c)
				for hp := range uint8(5) {
					g.run(2 * tick)
					for _, e := range victims {
						ecs.Set(g.world, e, Health{HP: hp})
						ecs.Set(g.world, e, Cargo{Kind: hp, Ore: 9, Paint: 3})
						ecs.Get[motion.Position](g.world, e).Y++
					}
				}
				g.run(tick)
				for _, e := range victims {
					ecs.Set(g.world, e, Burning{})
				}
				g.world.Despawn(victims...)
				g.run(time.Second)
				g.Heal()
				g.run(3 * time.Second)
				for i, e := range victims {
					want := lastRead{why: client.Destroyed, hp: 4, cargo: Cargo{Kind: 4, Paint: 3}, burning: true, at: geom.V(float64(i%60), 5)}
					if got := reads[g.Server.ID(e)]; !got.is(want) {
						t.Fatalf("got %+v, want %+v", got, want)
					}
				}
			})
		})
	}
}

func TestEventFromAnEntityOfOneStepReachesThoseWhoWouldHaveSeenIt(t *testing.T) {
	for _, away := range []bool{false, true} {
		alike(t, dunlintest.Options{}, func(t *testing.T, g *game) {
			g.Server.Spawn(g.define("scout", g.unit, fog.Sight{Radius: 10}), geom.V(0, 0), audience.Team(1))
			covered, score := g.define("mine", g.unit, fog.Covered{}), g.define("score")
			oldMine := g.spawn(2, 2, audience.Secret{})
			c := g.joinAs(audience.Team(1))
			g.converge()
			got := shotsOf(c)
			if away {
				c.Path.Cut()
				c.Paused = true
				g.run(time.Second)
			}
			ruled := func(e ecs.Entity, rule func(ecs.Entity, audience.Audience)) ecs.Entity {
				rule(e, audience.Team(1))
				return e
			}
			var want []uint32
			for i, source := range []struct {
				entity ecs.Entity
				seen   bool
			}{
				{g.spawn(60, 60), true},
				{g.spawn(900, 0), false},
				{g.spawn(900, 0, lod.AlwaysRelevant{}), true},
				{g.spawn(-60, 0, lod.Critical), true},
				{g.world.Spawn(score), true},
				{g.world.Spawn(score, audience.Secret{}), false},
				{g.spawn(1, 1, audience.Secret{}, audience.Team(1)), true},
				{g.spawn(1, 1, audience.Secret{}, audience.Team(2)), false},
				{g.Server.Spawn(covered, geom.V(5, 0)), true},
				{g.Server.Spawn(covered, geom.V(15, 0)), false},
				{ruled(g.spawn(1, 1), g.Server.Hide), false},
				{ruled(g.spawn(1, 1, audience.Secret{}), g.Server.Reveal), true},
				{ruled(oldMine, g.Server.Reveal), true},
			} {
				server.Emit(g.Server, server.From(source.entity), Shot{Number: uint32(i)})
				if !away {
					server.Emit(g.Server, server.From(source.entity).Unreliable(), Shot{Number: uint32(i)})
				}
				g.world.Despawn(source.entity)
				if source.seen {
					want = append(want, uint32(i))
				}
				if source.seen && !away {
					want = append(want, uint32(i))
				}
			}
			g.run(time.Second)
			g.Heal()
			g.converge()
			if !slices.Equal(*got, want) {
				t.Errorf("away %t: got the events %v, want %v", away, *got, want)
			}
		})
	}
}

func TestEventsOfAnEntityThatIsStillWaitingToEnterArrive(t *testing.T) {
	alike(t, dunlintest.Options{Server: server.Options{Budget: 600}}, func(t *testing.T, g *game) {
		c := g.join(sim.Perfect())
		got := shotsOf(c)
		for range 500 {
			g.spawn(1, 1)
		}
		e := g.spawn(90, 0)
		server.Emit(g.Server, server.From(e), Shot{Number: 1})
		g.run(tick)
		server.Emit(g.Server, server.From(e), Shot{Number: 2})
		g.world.Despawn(e)
		g.run(3 * time.Second)
		if !slices.Equal(*got, []uint32{1, 2}) {
			t.Errorf("got the events %v", *got)
		}
	})
}
