// Package server runs a world and replicates it to players.
//
// Everything here belongs to one goroutine, the one that calls Step or Serve, unless
// it says otherwise. A step runs the game's callbacks in a fixed order: joins and
// leaves, posted work, commands, inputs, systems. Then it replicates.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/internal/protocol/clock"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/relay/hub"
	"github.com/dunlin-net/dunlin/internal/replicate/carry"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/publish"
	"github.com/dunlin-net/dunlin/internal/replicate/vision"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/internal/serve/session"
	"github.com/dunlin-net/dunlin/internal/serve/shed"
	"github.com/dunlin-net/dunlin/internal/serve/stream"
	"github.com/dunlin-net/dunlin/internal/serve/tap"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
)

// Server is one world and its players.
type Server struct {
	sealedOutlet
	sealedWindow
	options Options
	format  *wire.Format

	// These make each tick's pages, from the world or, if it is set, from the source.
	world     *ecs.World
	systems   *ecs.Schedule
	posted    chan func()
	events    events
	carrier   *carry.Carrier
	fog       *vision.Fog
	fed       *ecs.Query1[motion.Route]
	headings  fedHeadings
	rules     *publish.Rules
	publisher *publish.Publisher
	source    func(*page.Store, int64)
	store     *page.Store
	// watchTempo is as in wiring.
	watchTempo func(clock.Course)

	// These serve the pages.
	acceptor accept.Acceptor
	sessions *session.Table
	fanout   *stream.Fanout
	hub      hub.Hub
	taps     tap.Set
	governor shed.Governor
	rest     *rest

	// These bring what the players do to the game.
	players  *players
	roster   *roster
	commands *commands
	inputs   *inputs
	rewind   *rewind
	tagger   *tagger

	// meter is the running step's breakdown, and nextMeter the next one's.
	meter, nextMeter *meter
	// watching is an inspector's breakdown, and meters are those of the two that the running step has.
	watching watching
	meters   []*meter
	watch    stopwatch
	figures  figures
	shown    shown
	warnings setupWarnings
	// log is for what clients can cause.
	log *slog.Logger

	// tick is the step that is running, or else the next. It keeps to real time, and the clock has the game's.
	tick  int64
	clock gameClock
	phase phase
	// busy says that the server is going through its players or its world, so that closing has to wait.
	busy bool
	// closed says that Close has been called, and failure is set once a panic has broken off a step.
	closed  bool
	failure error
	// lifetime ends when the server has closed. Its cause is the failure, or else ErrClosed.
	lifetime    context.Context
	endLifetime context.CancelCauseFunc
	// zero is when the time of the steps was zero, to judge by the latest step.
	zero time.Time
	// quietUntil is the tick before which clamped values are not logged again.
	quietUntil int64
}

type sealedOutlet = sealed.Value[func() tap.Outlet]

// maxPosted is how many functions may wait for a step.
const maxPosted = 4096

// New returns a server for a schema, which may be nil if only poses replicate.
func New(declared *schema.Schema, o *Options) (*Server, error) {
	options, err := o.withDefaults()
	if err != nil {
		return nil, fmt.Errorf("server options: %w", err)
	}
	wired := *sealed.Open(&options)
	options.sealedWiring = sealedWiring{} // a game may pass these options on
	if wired.Source != nil {
		return assemble(options, wired.Format, wired), nil
	}
	types, err := wire.WithPose(codec.SetOf(declared))
	if err != nil {
		return nil, err
	}
	var tolerances []float64
	for _, b := range options.Bands {
		tolerances = append(tolerances, b.Tolerance)
	}
	format, err := wire.NewFormat(types, options.TickRate, tolerances)
	if err != nil {
		return nil, fmt.Errorf("server options: %w", err)
	}
	return assemble(options, format, wired), nil
}

// World returns the server's world. Only entities from a template made by Define replicate.
func (s *Server) World() *ecs.World { return s.world }

// Systems returns the systems that each step runs.
func (s *Server) Systems() *ecs.Schedule { return s.systems }

// Define makes a template whose entities replicate, from the parts that ecs.World.Define
// takes. They have a position only if the parts include a motion.Position, or Spawn gives them one.
func (s *Server) Define(name string, parts ...any) (*ecs.Template, error) {
	if err := s.checkParts(parts); err != nil {
		return nil, fmt.Errorf("template %q: %w", name, err)
	}
	return s.publisher.Define(name, parts...)
}

// Spawn creates an entity at a position. The values override or add to the template's.
// A rider, which has a motion.Attached, is at its seat instead.
// It panics if the template is not from Define, or Define would refuse a value.
func (s *Server) Spawn(t *ecs.Template, at geom.Vec3, values ...any) ecs.Entity {
	if !s.publisher.Replicates(t) {
		panic("server: Spawn needs a template from Server.Define; for an entity that stays on the server, use World().Spawn")
	}
	if err := s.checkParts(values); err != nil {
		panic("server: Spawn: " + err.Error())
	}
	// The position goes in with the rest, so that observers of the spawn find the entity at its place.
	var room [8]any
	e := s.world.Spawn(t, append(append(room[:0], values...), motion.Position{Vec3: at})...)
	s.carrier.Follow(e, s.Time().Now)
	return e
}

// ID returns the number by which clients know an entity, or 0 if it does not replicate.
// It is drawn at random. A minute after an entity is destroyed, its number may be used again.
func (s *Server) ID(e ecs.Entity) uint32 { return s.publisher.NetID(e) }

// Options returns the options in force, with the defaults filled in.
func (s *Server) Options() Options {
	o := s.options
	o.Bands = slices.Clone(o.Bands)
	return o
}

// Published returns the motion that players in the nearest band have been given for
// an entity, as of the last step. ok is false if there is none.
func (s *Server) Published(e ecs.Entity) (leg motion.Leg, ok bool) {
	id, state := s.publisher.Published(e)
	if state == nil || !state.Placed {
		return leg, false
	}
	return s.format.Motion(&s.store.Legs[0][id], state.Faces), true
}

// ErrBusy means that too much posted work is waiting.
var ErrBusy = errors.New("server: too much posted work is waiting")

// ErrClosed means that the server has closed, and will take no more steps.
var ErrClosed = errors.New("server: closed")

// Context returns one that ends when the server has closed, with the cause that Post then returns.
// Posted work that is still waiting by then is never run. It is safe to call from any goroutine.
func (s *Server) Context() context.Context { return s.lifetime }

// Post has the next step call f. It is safe to call from any goroutine, and never blocks.
// Once the server has closed, the error is ErrClosed, and names any panic that ended the world.
func (s *Server) Post(f func()) error {
	if err := context.Cause(s.lifetime); err != nil {
		return err
	}
	select {
	case s.posted <- f:
		s.rest.stepWanted.Ring()
		return nil
	default:
		return ErrBusy
	}
}
