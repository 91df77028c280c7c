package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestHeroAnswersInTheFrameOfTheKey(t *testing.T) {
	for _, rate := range []int{7, 10, 20, 30, 60, 144, 500} {
		t.Run(fmt.Sprint(rate, " fps"), func(t *testing.T) {
			d := newDuel(t, sim.Bad(), &dunlintest.Options{FrameRate: rate})
			for press := range 10 { // at every phase of a tick
				d.run(time.Duration(press) * 7 * time.Millisecond)
				before := d.drawn()
				d.hold(east)
				d.frame()
				if speed := (d.drawn().X - before.X) / d.c.Time().Delta; speed < 0.49*heroSpeed {
					t.Fatalf("press %d: the hero moves at %g in the first frame", press, speed)
				}
				start := d.film(300 * time.Millisecond)
				for _, v := range d.film(500 * time.Millisecond) {
					if math.Abs(v.X-heroSpeed) > 1e-6 {
						t.Fatalf("press %d: a steady hero is drawn at a speed of %g", press, v.X)
					}
				}
				d.hold(Stick{})
				for _, v := range append(start, d.film(500*time.Millisecond)...) {
					if v.X < -1e-6 || v.X > heroSpeed+1e-6 {
						t.Fatalf("press %d: starting or stopping, the hero is drawn at a speed of %g", press, v.X)
					}
				}
			}
			if d.settle(); d.prediction.Corrections() != 0 {
				t.Errorf("%d corrections", d.prediction.Corrections())
			}
		})
	}
}

// wander changes the stick at random, between the points of its grid.
func (d *duel) wander(seed uint64, span time.Duration) {
	r := rand.New(rand.NewPCG(seed, 0))
	d.AfterFrame = func() {
		if r.IntN(4) == 0 {
			d.hold(Stick{Move: geom.Direction(7 * r.Float64()).Scale(r.Float64())})
		}
	}
	d.run(span)
	d.AfterFrame = nil
}

func TestUndisturbedHeroNeedsNoCorrection(t *testing.T) {
	rough := sim.Link{Latency: 150 * time.Millisecond, Jitter: 50 * time.Millisecond, Loss: 0.15, Duplication: 0.1}
	for name, c := range map[string]struct {
		link    sim.Link
		options server.Options
	}{
		"perfect": {link: sim.Perfect()}, "bad": {link: sim.Bad()}, "rough": {link: rough},
		"128 Hz": {sim.Bad(), server.Options{TickRate: 128}},
		"late":   {sim.Bad(), server.Options{Start: 30 * 24 * time.Hour}},
		"stream": {link: sim.Link{Latency: 100 * time.Millisecond, Jitter: 20 * time.Millisecond, Reliable: true}},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(3) {
				d := newDuel(t, c.link, &dunlintest.Options{Seed: seed, Server: c.options})
				d.c.Drift = 0.001
				sent := d.c.Player.Stats().SentBytes
				d.wander(seed, 30*time.Second)
				t.Logf("%d B/s to the owner", (d.c.Player.Stats().SentBytes-sent)/30)
				d.settle()
				if n, dropped := d.prediction.Corrections(), d.c.Player.Stats().DroppedInputs; n != 0 || dropped != 0 || d.truth().Len() < 1 {
					t.Errorf("seed %d: %d corrections and %d dropped inputs on the way to %v", seed, n, dropped, d.truth())
				}
			}
		})
	}
}

func TestOnlyStallsBeyondTheSlackCostACorrection(t *testing.T) {
	for _, c := range []struct {
		stall, slack time.Duration
		corrected    bool
	}{{250 * time.Millisecond, 0, false}, {600 * time.Millisecond, 0, true}, {600 * time.Millisecond, time.Second, false}} {
		d := newDuel(t, sim.Link{Latency: 50 * time.Millisecond, Reliable: true}, &dunlintest.Options{Server: server.Options{Limits: server.Limits{InputSlack: c.slack}}})
		d.hold(east)
		for range 5 {
			d.c.Path.Stall(true)
			d.run(c.stall)
			d.c.Path.Stall(false)
			d.run(3 * time.Second)
		}
		if d.settle(); d.prediction.Corrections() > 0 != c.corrected {
			t.Errorf("%+v: %d corrections", c, d.prediction.Corrections())
		}
	}
}

func TestHeroRecoversFromAPush(t *testing.T) {
	for _, style := range []smooth.Style{smooth.Extrapolated(), smooth.Buffered()} {
		d := newDuel(t, sim.Bad(), nil)
		d.must(d.c.SetStyle("hero", style))
		d.hold(east)
		d.run(time.Second)
		ecs.Get[motion.Position](d.world, d.hero).Y += 2
		velocities, started := d.film(2*time.Second), false
		for i, v := range velocities[1:] {
			if math.Abs(v.X-heroSpeed) > 1e-6 || v.Y < 0 || v.Y > 2/style.Time || started && v.Y > velocities[i].Y {
				t.Fatalf("mode %d, frame %d: drawn at a velocity of %v after %v", style.Mode, i, v, velocities[i])
			}
			started = v.Y > 0
		}
		if n := d.prediction.Corrections(); n != 1 || math.Abs(d.drawn().Y-2) > 0.001 {
			t.Errorf("%d corrections led to %v", n, d.drawn())
		}

		// The state is rounded alike on both sides, so the slide that follows is foreseen.
		ecs.Get[Slide](d.world, d.hero).Velocity.Y = 3 * math.Pi
		d.until(func() bool { return d.prediction.State().Velocity.Y > 0 })
		if d.settle(); d.prediction.Corrections() != 2 || d.truth().Y < 5 {
			t.Errorf("%d corrections, and the hero slid to %v", d.prediction.Corrections(), d.truth())
		}
	}
}

func TestTeleportedHeroSnaps(t *testing.T) {
	for _, released := range []bool{false, true} {
		d := newDuel(t, sim.Bad(), nil)
		d.hold(east)
		d.run(time.Second)
		if d.Server.Teleport(d.hero, geom.V(0, 1)); released {
			d.c.Player.Control(ecs.Entity{})
		}
		for range 60 {
			if d.frame(); d.drawn().Y != 0 && d.drawn().Y != 1 {
				t.Fatalf("released %t: drawn on the way, at %v", released, d.drawn())
			}
		}
		if d.drawn().Y != 1 {
			t.Errorf("released %t: never drawn there", released)
		}
	}
}

func TestPredictionEndsAndStartsAgain(t *testing.T) {
	for name, end := range map[string]func(*duel){
		"no hero":      func(d *duel) { d.c.Player.Control(ecs.Entity{}) },
		"new owner":    func(d *duel) { ecs.Set(d.world, d.hero, audience.Owner(2)) },
		"no state":     func(d *duel) { ecs.Remove[Slide](d.world, d.hero) },
		"second login": func(d *duel) { p := d.join(sim.Bad()).Player; p.Join(audience.Owner(1)); p.Control(d.hero) },
	} {
		for _, style := range []smooth.Style{smooth.Extrapolated(), smooth.Buffered()} {
			t.Run(fmt.Sprint(name, " in mode ", style.Mode), func(t *testing.T) {
				d := newDuel(t, sim.Bad(), nil)
				d.must(d.c.SetStyle("", style))
				d.hold(east)
				d.run(time.Second)
				end(d)
				stopped := d.truth()
				if speed := fastest(d.film(2 * time.Second)); speed > 5*heroSpeed || !d.prediction.Entity().IsZero() || d.truth() != stopped {
					t.Fatalf("drawn at up to %g, predicting %v, and moved from %v to %v", speed, d.prediction.Entity(), stopped, d.truth())
				}
				d.move(d.hero, 3, 3)
				if d.run(3 * time.Second); d.drawn().Sub(d.truth()).Len() > 0.01 {
					t.Fatalf("drawn at %v, not by its legs", d.drawn())
				}
				ecs.Set(d.world, d.hero, audience.Owner(1))
				ecs.Set(d.world, d.hero, Slide{})
				d.c.Player.Control(d.hero)
				if speed := fastest(d.film(2 * time.Second)); speed > 5*heroSpeed || d.drawn().X <= d.truth().X {
					t.Fatalf("drawn at up to %g, and at %v while truly at %v", speed, d.drawn(), d.truth())
				}
				d.settle()
				d.world.Despawn(d.hero)
				if d.converge(); !d.prediction.Entity().IsZero() {
					t.Error("a destroyed hero is predicted")
				}
			})
		}
	}
}

func TestInputsOutliveABurstOfLoss(t *testing.T) {
	d := newDuel(t, sim.Link{Latency: 50 * time.Millisecond, Duplication: 0.3}, nil)
	// The reliable stream towards the server is stuck throughout, and four packets of inputs in ten are lost in a row.
	packets := 0
	d.c.Path.Intercept(func(dir sim.Direction, data []byte) sim.Fate {
		if wire.IsInputs(data) {
			packets++
		}
		return sim.Fate{Drop: dir == sim.ToServer && (!wire.IsInputs(data) || packets%10 < 4)}
	})
	d.applied = nil
	for mark := range uint16(20) {
		d.must(client.SendInput(d.c.Client, Stick{Mark: mark + 1}))
		d.run(tick)
	}
	d.run(400 * time.Millisecond)
	var last uint16
	for _, in := range d.applied {
		if in.Mark != 0 {
			if last++; in.Mark != last {
				t.Fatalf("got input %d in place of %d", in.Mark, last)
			}
		}
	}
	if last != 20 {
		t.Errorf("%d of 20 inputs arrived", last)
	}
}

// forge has a packet of inputs reach the server, as from a client of another make.
func (d *duel) forge(last uint64, n int, m wire.Moment, value []byte) {
	inputs := make([]wire.Input, n)
	for i := range inputs {
		inputs[i] = wire.Input{Moment: m, Value: wire.InputValueOf(value)}
	}
	d.c.Path.Inject(sim.ToServer, wire.AppendInputs(nil, last, inputs))
}

// record holds an input, pauses the client, and returns that input as it was sent.
func (d *duel) record(in Stick) (value []byte) {
	d.hold(in)
	d.c.Path.Intercept(func(_ sim.Direction, data []byte) sim.Fate {
		if wire.IsInputs(data) {
			_, inputs, err := wire.ParseInputs(data, nil)
			d.must(err)
			value = inputs[len(inputs)-1].Value.Bytes()
		}
		return sim.Fate{}
	})
	d.run(4 * tick)
	d.c.Path.Intercept(nil)
	d.c.Paused = true
	d.run(time.Second)
	return value
}

func TestFastInputsGainNoSpeed(t *testing.T) {
	d := newDuel(t, sim.Bad(), nil)
	value, number := d.record(east), uint64(1000)
	way := []float64{d.truth().X}
	for i := range 160 {
		for range 10 * (i / 20 % 2) { // a second of silence, then a second of flood
			number += 1000
			d.forge(number, wire.MaxInputs, wire.Moment{}, value)
		}
		d.run(tick)
		way = append(way, d.truth().X)
	}
	for from := range way {
		for to := from; to < len(way); to++ {
			if allowed := heroSpeed * (time.Duration(to-from)*tick + 250*time.Millisecond).Seconds(); way[to]-way[from] > allowed+1e-9 {
				t.Fatalf("%g in %d ticks, where %g is allowed", way[to]-way[from], to-from, allowed)
			}
		}
	}
	if way[160]-way[0] < 4*heroSpeed || d.c.Player.Stats().DroppedInputs < 50_000 {
		t.Errorf("it moved %g and dropped %d", way[160]-way[0], d.c.Player.Stats().DroppedInputs)
	}

	d = newDuel(t, sim.Bad(), nil)
	start := d.truth().X
	d.c.Drift = 2 // a clock that runs three times too fast
	d.hold(east)
	if d.run(10 * time.Second); d.truth().X-start > 10.25*heroSpeed {
		t.Errorf("%g in 10 s", d.truth().X-start)
	}
}

func TestInputsAreChecked(t *testing.T) {
	d := newDuel(t, sim.Bad(), nil)
	for want, err := range map[string]error{
		"Stick.Mark is 60001": client.SetInput(d.c.Client, Stick{Mark: 60001}),
		"Stick.Move.X is 2":   client.SendInput(d.c.Client, Stick{Move: geom.Vec2{X: 2}}),
		"no input of type":    client.SetInput(d.c.Client, Slide{}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	other := d.spawn(1, 1)
	d.run(time.Second)
	value := d.record(Stick{Target: d.copyOf(d.c, other)})
	d.Server.Hide(other, audience.Everyone)
	d.run(tick)
	n := len(d.applied)
	d.forge(1000, 1, wire.Moment{}, []byte{255, 255, 255, 255, 255})
	d.forge(1001, 1, wire.Moment{}, value)
	d.forge(1001, 2, wire.Moment{}, value)
	d.run(time.Second)
	if got := d.applied[n-1:]; len(got) != 2 || got[0].Target != other || !got[1].Target.IsZero() || d.c.Player.Stats().DroppedInputs != 1 {
		t.Errorf("applied %v, and dropped %d", got, d.c.Player.Stats().DroppedInputs)
	}
}

func TestHeroSurvivesTrouble(t *testing.T) {
	for name, trouble := range map[string]func(d *duel, on bool){
		"outage": func(d *duel, on bool) {
			if d.c.Path.SetDown(on); on {
				d.c.Path.Cut()
			}
		},
		"stall": func(d *duel, on bool) { d.c.Path.Stall(on) },
		"pause": func(d *duel, on bool) { d.c.Paused = on },
		"no inputs": func(d *duel, on bool) {
			d.c.Path.Intercept(func(_ sim.Direction, data []byte) sim.Fate { return sim.Fate{Drop: on && wire.IsInputs(data)} })
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDuel(t, sim.Bad(), nil)
			d.hold(east)
			d.run(time.Second)
			start := d.drawn().X
			trouble(d, true)
			d.must(client.SendInput(d.c.Client, Stick{Mark: 1}))
			if d.run(6 * time.Second); d.drawn().X-start > 2*heroSpeed {
				t.Errorf("the hero ran %g without the server", d.drawn().X-start)
			}
			trouble(d, false)
			if speed := fastest(d.film(4 * time.Second)); speed > 2*heroSpeed/0.14 {
				t.Errorf("drawn at a speed of %g", speed)
			}
			corrections, from := d.prediction.Corrections(), d.truth().X
			d.run(4 * time.Second)
			if way := d.truth().X - from; d.prediction.Corrections() != corrections || math.Abs(way-4*heroSpeed) > 1 {
				t.Errorf("afterwards: %d more corrections, and a way of %g", d.prediction.Corrections()-corrections, way)
			}
			for _, in := range d.applied {
				if in.Mark != 0 {
					t.Error("an input was applied 6 s late")
				}
			}
			d.settle()
		})
	}
}

func TestHeroKeepsToTheBudgetAndToItsOwner(t *testing.T) {
	const budget = 600
	d := newDuel(t, sim.Bad(), nil)
	onlooker := d.join(sim.Bad())
	theirs := client.Predict(onlooker.Client, stride)
	onlooker.Player.Control(d.spawn(0, 0, audience.Owner(1), Slide{})) // which is not its own
	d.c.Player.SetBudget(budget)
	for i := range 50 {
		d.spawn(float64(i), 5)
	}
	sent := d.c.Player.Stats().SentBytes
	d.wander(1, 20*time.Second)
	if stats := d.c.Player.Stats(); stats.SentBytes-sent > 20.5*budget+1100 || stats.Held != 52 || d.prediction.Corrections() != 0 {
		t.Errorf("%d bytes sent, %d entities held, %d corrections", stats.SentBytes-sent, stats.Held, d.prediction.Corrections())
	}
	if !theirs.Entity().IsZero() || seen[Slide](d.game, onlooker, d.hero) != nil {
		t.Error("an onlooker has a hero's state")
	}
	d.settle()
}

func TestHeroStateIsChecked(t *testing.T) {
	d := newDuel(t, sim.Perfect(), nil)
	func() {
		defer func() {
			if cause := fmt.Sprint(recover()); !strings.Contains(cause, "Cargo.Notes") {
				t.Errorf("a state with a field that the owner may not read gave %s", cause)
			}
		}()
		server.MoveHeroes(d.Server, func(*motion.Position, *motion.Heading, *Cargo, Stick, float64) {})
	}()
	stepped := false
	other := client.Predict(d.c.Client, func(*motion.Position, *motion.Heading, *Purse, Stick, float64) { stepped = true })
	d.must(client.SetInput(d.c.Client, Stick{}))
	d.run(time.Second)
	d.must(d.c.Err)
	if stepped || other.Active() || other.Entity() != d.copyOf(d.c, d.hero) {
		t.Errorf("predicting by another state: stepped %v, active %v, hero %v", stepped, other.Active(), other.Entity())
	}
}
