package server

import (
	"errors"
	"fmt"
	"time"

	"github.com/dunlin-net/dunlin/internal/replicate/publish"
	"github.com/dunlin-net/dunlin/internal/serve/stream"
)

// Step runs one step, which at normal speed has one tick. A game with a loop of its own calls it TickRate times a second, at any speed.
// An error means that a listener has failed and is no longer used; the step has run all the same.
// A panic of the game's, but for one in a handler or in OnJoin, passes through Step. The world cannot be saved after that.
func (s *Server) Step() error { return s.step(0) }

// step runs one that is so much later than it was due.
func (s *Server) step(late time.Duration) error {
	if s.closed {
		return nil
	}
	err := s.runStages(late)
	if s.closed {
		err = errors.Join(err, s.Close())
	}
	return err
}

func (s *Server) runStages(late time.Duration) error {
	s.busy = true
	defer s.endBusy()
	began := time.Now()
	s.zero = began.Add(-late - s.format.Time(s.tick))
	s.watch.start(began)
	s.startMeter(began)
	s.phase = handling
	ticks := int64(1)
	if s.source == nil {
		ticks = s.clock.beginStep(s.format, s.tick)
	}
	err := s.receive(s.format.Time(s.tick) + late)
	s.lap("receive")
	s.busy = false // so posted work can close the server, and then save it
	for range len(s.posted) {
		s.rest.gameActed.Store(true)
		(<-s.posted)()
	}
	s.busy = true
	for _, p := range s.players.joined {
		s.commands.run(p)
	}
	for ; ticks > 1; ticks-- {
		s.simulate()
		s.settle()
		s.lap("fog")
		if ticks == 2 {
			s.publisher.NotePriorAngles(s.carrier.Riders)
		}
		s.clock.tick++
		s.clock.lastStep = s.tick
	}
	s.simulate()
	s.sessions.Sweep()
	if s.tick%int64(s.options.TickRate) == 0 {
		s.warnings.checkViews(s.players.joined, s.options.Logger)
	}
	s.settle()
	s.events.cover(s.fog, s.publisher)
	s.lap("fog")
	if s.source != nil {
		s.source(s.store, s.tick)
		s.clock.follow(s.store)
	} else {
		s.store.Tempo = s.clock.tempo
		s.report(s.publisher.Publish(s.tick, s.carrier.Riders))
	}
	if s.watchTempo != nil {
		s.watchTempo(s.format.Course(s.clock.tempo))
	}
	s.rules.Tidy()
	s.reviewRest()
	s.lap("publish")
	s.sessions.Send()
	s.hub.Send()
	s.fanout.Serve(stream.Frames | stream.Packets)
	s.taps.Feed()
	s.lap("fan out")
	s.rewind.trails.record(s.world)
	s.lap("rewind")
	s.tagger.run(s.players.joined)
	s.lap("tags")
	s.finishMeter()
	s.figures.Steps++
	s.figures.LastStep, s.figures.StepTime = began, time.Since(began)
	s.showStats()
	s.clock.endTick(s.tick)
	s.tick++
	s.phase = resting
	return err
}

// simulate runs the game's part of a tick, if the step has one.
func (s *Server) simulate() {
	s.phase = handling
	if !s.clock.idle {
		s.inputs.run(s.players.joined)
	}
	s.lap("handlers")
	s.phase = simulating
	if !s.clock.idle {
		s.systems.Run(s.Time())
	}
	s.phase = replicating
	s.lap("systems")
}

// settle brings what follows from the entities' poses up to date, for the next tick's systems as well as for players.
func (s *Server) settle() {
	now := s.format.Seconds(s.clock.present())
	s.carrier.Update(now)
	s.markStale()
	s.publisher.WitnessDeathsEarly()
	s.fog.Update(now)
	s.publisher.WitnessDeaths()
}

// receive takes in all that has arrived, and runs the leaves and the joins.
func (s *Server) receive(now time.Duration) error {
	err := s.accept(now)
	s.hub.Receive(now)
	s.fanout.Receive()
	s.sessions.Update()
	return err
}

func (s *Server) setTime(now time.Duration) {
	s.fanout.SetTime(now)
	s.sessions.SetTime(now)
}

func (s *Server) accept(now time.Duration) error {
	s.setTime(now)
	if err := s.acceptor.Poll(now); err != nil {
		return fmt.Errorf("server: %w", err)
	}
	return nil
}

// report counts clamped values, and logs one every ten seconds at most.
func (s *Server) report(f publish.Clamped) {
	if s.figures.Clamped += f.Count; f.Count > 0 && s.tick >= s.quietUntil {
		s.quietUntil = s.tick + s.format.Ticks(10*time.Second)
		s.options.Logger.Warn("a value was clamped for replication", "entity", f.Entity, "cause", f.Err, "total", s.figures.Clamped)
	}
}
