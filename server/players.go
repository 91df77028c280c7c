package server

import (
	"log/slog"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/carry"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/publish"
	"github.com/dunlin-net/dunlin/internal/serve/session"
	"github.com/dunlin-net/dunlin/internal/serve/tap"
)

// players makes a Player of each session, tells the game who comes and goes, and holds what all players are handed.
type players struct {
	world     *ecs.World
	store     *page.Store
	publisher *publish.Publisher
	carrier   *carry.Carrier
	options   *Options
	roster    *roster
	commands  *commands
	inputs    *inputs
	rewind    *rewind
	warnings  *setupWarnings
	outlet    func(tap.Watched) tap.Outlet
	log       *slog.Logger

	watchJoin func(*Player)
	onBuild   []func(build uint32) error
	onJoin    []func(*Player) error
	onReturn  []func(*Player)
	onLeave   []func(*Player, Departure)
	// joined are in order of joining.
	joined []*Player
	views  []page.View
}

// standing is how far the game has taken a player in.
type standing uint8

const (
	unknown standing = iota
	// halfJoined have passed one OnJoin at least.
	halfJoined
	joined
	// unlisted have joined, and been taken off the list.
	unlisted
)

// CheckBuild adds a function that is given the client.Options.Build of each client that asks to join, before
// its schema is looked at. An error turns the client away as a Mismatch, and its text goes to the client.
func (s *Server) CheckBuild(f func(build uint32) error) {
	s.players.onBuild = append(s.players.onBuild, f)
}

// OnJoin adds a function that is called for each new player, which sees nothing with a
// position until it is given a view. An error refuses the player, and its text goes to the client.
func (s *Server) OnJoin(f func(p *Player) error) { s.players.onJoin = append(s.players.onJoin, f) }

// OnLeave adds a function that is called when a player's session has ended for good. That includes
// a player whom one function given to OnJoin had taken in, when a later one refuses, kicks or panics.
func (s *Server) OnLeave(f func(p *Player, why Departure)) {
	s.players.onLeave = append(s.players.onLeave, f)
}

// Players returns those who have joined and not left, in order of joining. The
// slice is valid until the next step or Close, and must not be changed.
func (s *Server) Players() []*Player { return s.players.joined }

// CheckBuild implements session.Game.
func (ps *players) CheckBuild(s *session.Session) {
	defer (&Player{players: ps, session: s}).contain("build")
	for i := 0; i < len(ps.onBuild) && !s.Ended(); i++ {
		if err := ps.onBuild[i](s.Build); err != nil {
			s.End(&wire.Bye{Code: wire.Mismatch, Text: err.Error()})
		}
	}
}

// Join implements session.Game.
func (ps *players) Join(s *session.Session, payload []byte) session.Player {
	ps.roster.lastID++
	p := &Player{players: ps, session: s, id: ps.roster.lastID, payload: payload}
	*sealed.Open(&p.sealedOutlet) = func() tap.Outlet {
		return ps.outlet(func() (page.Sight, uint64, bool) { return p.session.Sight, p.session.Edition, p.session.Ended() })
	}
	s.SetBudget(ps.options.Budget)
	ps.roster.arrive(p)
	ps.runJoin(p)
	if !s.Ended() {
		ps.log.Debug("a player joined", "player", p.id, "remote", s.Remote)
		p.standing = joined
		ps.joined = append(ps.joined, p)
	}
	return (*sessionPlayer)(p)
}

func (ps *players) runJoin(p *Player) {
	defer p.contain("join")
	if ps.watchJoin != nil {
		ps.watchJoin(p)
	}
	for _, f := range ps.onJoin {
		if err := f(p); err != nil {
			p.session.End(&wire.Bye{Code: wire.Refused, Text: err.Error()})
		}
		if p.session.Ended() {
			return
		}
		p.standing = halfJoined
	}
}

func (ps *players) leave(p *Player) {
	bye := p.session.Bye
	if p.standing == joined {
		ps.unlistEnded()
	}
	if p.standing == unlisted {
		ps.log.Debug("a player left", "player", p.id, "cause", bye.Code.String())
		ps.commands.run(p) // those that it sent before it said goodbye
	}
	ps.roster.depart(p, bye.Code != wire.Shutdown)
	if p.standing != unknown {
		for _, f := range ps.onLeave {
			p.tellLeave(f)
		}
	}
}

// unlistEnded takes all who leave together off the list, before the game hears of the first.
func (ps *players) unlistEnded() {
	ps.joined = slices.DeleteFunc(ps.joined, func(p *Player) bool {
		if p.session.Ended() {
			p.standing = unlisted
		}
		return p.session.Ended()
	})
}

func (p *Player) tellLeave(f func(*Player, Departure)) {
	if p.standing == halfJoined {
		// A function that expects all of OnJoin to have run would otherwise let anyone who can be refused end the world.
		defer p.contain("join")
	}
	f(p, Departure{Cause(p.session.Bye.Code), p.session.Bye.Text})
}

// sessionPlayer is a Player as its session sees it. It implements session.Player.
type sessionPlayer Player

func (p *sessionPlayer) Inputs(packet []byte) error { return p.players.inputs.take(&p.inputs, packet) }

func (p *sessionPlayer) Camera(camera wire.Camera) {
	p.camera, p.hasCamera = camera, true
	p.aimed = false
}

func (p *sessionPlayer) Prepare(fresh bool) {
	(*Player)(p).aim()
	p.players.inputs.tellHero((*Player)(p), fresh)
}

func (p *sessionPlayer) Leave() { p.players.leave((*Player)(p)) }
