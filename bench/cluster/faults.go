package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/tooling/bench"
	"github.com/dunlin-net/dunlin/motion"
)

// outage is how long NATS stays dead.
const outage = 3 * time.Second

// breakThings kills a gateway and then NATS, with SIGKILL. Then it stops the crowd, and compares every bot with the world.
func breakThings(r *rig) error {
	l := newLoad(r.addresses)
	stage := func(name string, do func() error, span time.Duration) func() error {
		return func() error {
			for _, b := range l.bots {
				b.longest = 0
			}
			if err := errors.Join(do(), l.run(span)); err != nil {
				return err
			}
			longest, dials := time.Duration(0), 0
			for _, b := range l.bots {
				longest, dials, b.balancer.dials = max(longest, b.longest), dials+b.balancer.dials, 0
			}
			fmt.Printf("%s: %d dials; at most %.2f s between the answers to commands that are 1 s apart\n", name, dials, longest.Seconds())
			return nil
		}
	}
	for _, step := range []func() error{
		l.gather,
		stage("all is well", func() error { return nil }, 5*time.Second),
		stage("a gateway is killed", func() error { kill(r.gateways[0]); return nil }, 10*time.Second),
		stage(fmt.Sprint("NATS is killed, and started after ", outage), func() error {
			kill(r.nats)
			return errors.Join(l.run(outage), r.startNATS())
		}, 10*time.Second),
		func() (err error) {
			_, err = r.ask(question{Freeze: true})
			l.still = true
			return errors.Join(err, l.run(5*time.Second))
		},
	} {
		if err := step(); err != nil {
			return err
		}
	}
	a, err := r.ask(question{Truth: true})
	if err != nil {
		return err
	}
	return judge(l, &a)
}

func judge(l *load, a *answer) error {
	var held, wrong, sent, handled, answered, outOfTurn, joins int
	for _, b := range l.bots {
		t := a.Players[b.name]
		held, wrong, joins = held+b.World().Len(), wrong+b.wrong(a, t), joins+t.Joins
		sent, handled, answered, outOfTurn = sent+b.sent, handled+t.Handled, answered+b.answered, outOfTurn+t.OutOfTurn+b.outOfTurn
	}
	fmt.Printf("%d bots, %d joins; %d entities held, %d wrong; %d commands sent, %d handled, %d answered, %d out of turn\n",
		len(l.bots), joins, held, wrong, sent, handled, answered, outOfTurn)
	if wrong+outOfTurn > 0 || joins != len(l.bots) || handled != sent || answered != sent {
		return errors.New("a promise is broken")
	}
	return nil
}

// wrong counts the entities that are missing, stale or held when they should not be, by a scan of the whole world.
func (b *bot) wrong(a *answer, t *tally) (wrong int) {
	matched, area := 0, t.View
	for id, truth := range a.Entities {
		beyond := area.Beyond(truth.At)
		e := b.Entity(id)
		if e.IsZero() {
			if beyond <= 0 {
				wrong++
			}
			continue
		}
		matched++
		leg := ecs.Get[motion.Leg](b.World(), e)
		if beyond > a.Margin || leg.Position.XY().Dist(truth.At) > 0.01 || leg.Velocity != (geom.Vec3{}) || ecs.Get[bench.Health](b.World(), e).HP != truth.HP {
			wrong++
		}
	}
	return wrong + b.World().Len() - matched
}
