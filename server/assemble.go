package server

import (
	"context"
	cryptorand "crypto/rand"
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/quiet"
	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/relay/hub"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/publish"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/internal/serve/session"
	"github.com/dunlin-net/dunlin/internal/serve/stream"
	"github.com/dunlin-net/dunlin/internal/serve/tap"
	"github.com/dunlin-net/dunlin/motion"
)

// assemble makes a server's parts, and hands each what it needs.
func assemble(options Options, format *wire.Format, wired wiring) *Server {
	s := &Server{options: options, format: format, source: wired.Source, posted: make(chan func(), maxPosted), log: quiet.Logger(options.Logger)}
	s.lifetime, s.endLifetime = context.WithCancelCause(context.Background())
	s.tick = int64(options.Start.Seconds()*float64(options.TickRate) + 0.5)
	s.clock.speed = 1
	s.clock.startAt(s.tick)
	s.watchTempo = wired.WatchTempo
	s.assembleWorld(wired.RandomIDs)
	s.assemblePlayers(wired.WatchJoin)
	s.assembleServing()
	s.rest = newRest(s.world, s.store)
	keepInSaves(s)
	s.openWindow()
	return s
}

func (s *Server) assembleWorld(randomIDs rand.Source) {
	o := &s.options
	if randomIDs == nil {
		var seed [32]byte
		_, _ = cryptorand.Read(seed[:]) // it cannot fail
		randomIDs = rand.NewChaCha8(seed)
	}
	s.world = ecs.NewWorld(&ecs.Options{Workers: ecs.NewWorkers(o.Workers)})
	s.systems = ecs.NewSchedule(s.world, ecs.Server)
	s.store = page.New(s.format, o.Bands, page.Grid{Size: o.CellSize, Slack: o.Hysteresis})
	s.store.Tick, s.store.GameTick = s.tick-1, s.tick-1
	s.publisher = publish.New(s.world, s.store, o.HeadingTolerance, o.RotationTolerance, randomIDs.Uint64)
	s.publisher.Present = s.clock.present
	s.carrier = s.newCarrier()
	if o.OverviewCell > 0 {
		s.store.Census = page.NewCensus(int64(math.Round(o.OverviewCell / o.CellSize)))
	}
	s.events.types = map[reflect.Type]eventType{}
	s.fog = s.publisher.Fog
	s.tagger = newTagger(s.world, s.publisher)
	s.fed = ecs.NewQuery1[motion.Route](s.world, ecs.All[motion.Feed](), ecs.None[motion.Stale]())
	s.headings = fedHeadings{world: s.world, listed: map[ecs.Entity]bool{}}
	s.rewind = newRewind(s.world, s.publisher, &s.clock, o.Limits.Rewind)
	s.rules = publish.NewRules(s.publisher)
}

func (s *Server) assemblePlayers(watchJoin func(*Player)) {
	s.roster = newRoster(s.rules)
	s.commands = &commands{format: s.format, handlers: make([]handler, len(s.format.Types.Types)), report: s.report}
	s.inputs = &inputs{world: s.world, publisher: s.publisher, format: s.format, clock: &s.clock, slack: s.options.Limits.InputSlack}
	s.taps.Store = s.store
	outlet := func(watched tap.Watched) tap.Outlet {
		attach := func(sink tap.Sink) { s.taps.Attach(sink, watched) }
		return tap.Outlet{Format: s.format, Logger: s.options.Logger, Tick: s.tick, Stepping: s.phase != resting, Attach: attach}
	}
	*sealed.Open(&s.sealedOutlet) = func() tap.Outlet { return outlet(nil) }
	s.players = &players{
		world: s.world, store: s.store, publisher: s.publisher, carrier: s.carrier, options: &s.options, log: s.log,
		roster: s.roster, commands: s.commands, inputs: s.inputs, rewind: s.rewind, warnings: &s.warnings,
		outlet: outlet, watchJoin: watchJoin,
	}
}

func (s *Server) assembleServing() {
	l := s.options.Limits
	limits := stream.Limits{CommandBytes: l.CommandBytes, PacketRate: l.PacketRate, Backlog: l.Backlog, Timeout: l.Timeout}
	s.fanout = stream.NewFanout(s.store, limits, s.world.Workers())
	s.fanout.ClockKnown = true
	s.sessions = session.NewTable(s.store, session.Limits{Limits: limits, Players: l.Players, CommandRate: l.CommandRate, Grace: l.Grace}, s.players)
	s.hub = hub.Hub{Store: s.store, Limits: limits, Acceptor: &s.acceptor, Log: s.log}
	s.acceptor = accept.Acceptor{
		Gate:      &accept.Gate{Handshake: l.Timeout, Log: s.log},
		Divert:    s.hub.Take,
		OnRefusal: func(code wire.Code) { s.sessions.Ends[code]++ },
		Route:     s.route,
	}
}

// route gives a caller a session, on a stream of this process or at its gateway.
func (s *Server) route(c *accept.Caller) *accept.Refusal {
	bye := s.sessions.Open(c, &s.acceptor.Gate.Register, func() session.Seat {
		if seat, relayed := c.Relay.(session.Seat); relayed {
			return seat
		}
		return s.fanout.Add(c.Conn, c.Hello)
	})
	if bye == nil {
		return nil
	}
	return &accept.Refusal{Bye: *bye}
}
