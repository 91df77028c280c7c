package e2e

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestAPinSurvivesAGap(t *testing.T) {
	g := newGame(t, nil)
	cl := g.useGateways(1, 1)
	e := g.spawn(2550, 10) // region 9; region 10 begins at 2560
	c := g.join(sim.Perfect())
	c.Player.Pin(e)
	g.converge()
	g.run(time.Second)
	cl.lose = func(s string) bool { return s == trunk.RegionSubject(9) }
	g.move(e, 2580, 10)
	g.run(tick)
	cl.heal()
	g.run(20 * time.Second)
	if g.copyOf(c, e).IsZero() {
		t.Errorf("20 s after one lost message: the client lacks the entity, Pinned=%v Sees=%v", c.Player.Pinned(e), c.Player.Sees(e))
	}
}

func TestTheClockIsRightAfterAWaitForTheWorld(t *testing.T) {
	for _, wait := range []int{0, 2, 10, 60} {
		g := newGame(t, nil)
		cl := g.useGateways(1, 1)
		cl.lose = func(s string) bool { return s == trunk.WorldSubject }
		for range wait / 2 {
			g.dial(sim.Perfect(), nil)
			g.run(2 * time.Second)
		}
		cl.heal()
		g.run(time.Second)
		c := g.join(sim.Perfect())
		var offs []float64
		worst := 0.0
		for range 12 {
			g.run(2 * time.Second)
			off := c.Time().Now - g.Now()
			offs, worst = append(offs, math.Round(off*100)/100), max(worst, math.Abs(off))
		}
		if worst > 0.1 {
			t.Errorf("world absent for %d s: the client's clock is off, every 2 s, by %v", wait, offs)
		}
	}
}

func TestTheClockIsRightAfterAResumeInAnOutage(t *testing.T) {
	for phase := range 8 {
		resumeInAnOutage(t, time.Duration(phase)*tick)
	}
}

func TestAReusedIDSurvivesTwoResumes(t *testing.T) {
	g := newGame(t, &dunlintest.Options{Server: server.Options{Limits: server.Limits{Grace: 5 * time.Minute}}})
	cl := g.useGateways(1, 1)
	other := g.define("other", motion.Position{}, Mood{})
	e := g.spawn(1, 1)
	c := g.join(sim.Perfect())
	id, got := g.Server.ID(e), shotsOf(c)
	c.Path.Cut()
	c.Paused = true
	g.run(time.Second)
	g.world.Despawn(e)
	g.run(61 * time.Second)
	g.ids.offer(id)
	e2 := g.Server.Spawn(other, geom.V(2, 2))
	for range 200 {
		for range 40 {
			server.Emit(g.Server, server.To(c.Player.ID()), Shot{Number: 1 << 30})
		}
		g.run(tick)
	}
	if g.Server.ID(e2) != id {
		t.Fatal("the id is not used again")
	}
	g.Heal()
	c.Path.SetLink(sim.Link{Latency: 30 * time.Millisecond, Loss: 0.2})
	g.until(func() bool { return len(*got) > 0 })
	cl.killAll()
	c.Path.Cut()
	g.Heal()
	g.run(10 * time.Second)
	if name := c.Template(c.Entity(id)); name != "other" || c.Err != nil {
		t.Errorf("entity %d is a %q on the client, Health %v, err %v", id, name, ecs.Get[Health](c.World(), c.Entity(id)), c.Err)
	}
}

func TestPlayersLeaveAGatewayThatIsCutOff(t *testing.T) {
	g, cl := newCluster(t, 1)
	c := g.join(sim.Perfect())
	cut := cl.buses[1]
	lone := *cl
	lone.down, lone.buses = true, nil
	cut.cluster, cl.buses = &lone, cl.buses[:1]
	g.run(60 * time.Second)
	if c.Err != nil {
		t.Errorf("the other gateway was well, and the client ended: %v", c.Err)
	}
}

func resumeInAnOutage(t *testing.T, phase time.Duration) {
	g := newGame(t, nil)
	cl := g.useGateways(1, 1)
	c := g.join(sim.Perfect())
	g.run(3 * time.Second)
	cl.killAll()
	cl.down = true
	g.run(25*time.Second + phase)
	cl.heal()
	var offs []float64
	for range 12 {
		g.run(2 * time.Second)
		offs = append(offs, math.Round((c.Time().Now-g.Now())*100)/100)
	}
	if max(slices.Max(offs), -slices.Min(offs)) > 0.1 || c.Err != nil {
		t.Errorf("the client's clock is off, every 2 s, by %v (%v)", offs, c.Err)
	}
}

type takenForReliable struct{ transport.Conn }

func (c takenForReliable) Info() transport.Info {
	info := c.Conn.Info()
	info.Reliable = true
	return info
}

func TestAGatewayRepairsWhatAPageDrops(t *testing.T) {
	g := newGame(t, nil)
	cl := g.useGateways(1, 1)
	accept := func() {
		for conn, _ := g.Network.Accept(); conn != nil; conn, _ = g.Network.Accept() {
			*cl.doors[0] = append(*cl.doors[0], takenForReliable{conn})
		}
	}
	g.AfterFrame, g.Step = func() { accept(); cl.step() }, func() error { accept(); return g.step() }
	e := g.spawn(1, 1)
	c := g.join(sim.Perfect())
	// After a short loss, later packets show the hole. After a long one, none is sent.
	for _, span := range []time.Duration{2 * tick, 4 * time.Second} {
		c.Path.SetLink(sim.Link{Loss: 1})
		g.move(e, span.Seconds(), 0)
		g.run(span)
		g.Heal()
		g.converge()
	}
}

func TestAGatewayThatWasPausedDoesNotTakeTheWorldForGone(t *testing.T) {
	g, cl := newCluster(t, 1)
	c := g.dial(sim.Perfect(), &client.Options{Timeout: time.Minute})
	g.converge()
	cl.paused, cl.lose = true, func(string) bool { return true }
	g.run(15 * time.Second)
	cl.paused = false
	g.run(tick)
	cl.heal()
	if g.run(2 * time.Second); !c.Connected() {
		t.Errorf("the client has not resumed: %v", c.Err)
	}
}

func TestAWorldAndAGatewayOfDifferentProtocolsSaySo(t *testing.T) {
	g, cl := newCluster(t, 1)
	cl.expectErrors = true
	cl.tamper = func(message []byte) { message[0]++ }
	endOf(t, g, g.dial(sim.Perfect(), nil), client.Mismatch, "different releases")
}
