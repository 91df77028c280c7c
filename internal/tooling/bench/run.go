package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/transport/sim"
)

const (
	// tickRate is that of the scenarios that have none of their own.
	tickRate, frameRate = 20, 60

	// leadIn has the world in motion before clients join.
	leadIn = time.Second
	// patience is how long clients get to complete their views.
	patience = 30 * time.Second
	warmUp   = 2 * time.Second
	rest     = 3 * time.Second
)

// Run runs a scenario. Its processor and memory figures are the whole process's, so
// nothing else should run meanwhile. The others follow from the seed.
func Run(ctx context.Context, c Config) (*Result, error) {
	c, s, err := c.resolve()
	if err != nil {
		return nil, err
	}
	options := dunlintest.Options{Seed: c.Seed, FrameRate: frameRate, Server: s.options}
	options.Server.TickRate, options.Server.Workers, options.Server.Budget = cmp.Or(s.options.TickRate, tickRate), c.Workers, c.Budget
	if c.Bands && s.options.Bands == nil {
		options.Server.Bands = lod.ThreeBands()
	}
	handshake, err := handshakeBytes(s, options)
	if err != nil {
		return nil, err
	}
	h, err := dunlintest.New(s.schema, &options)
	if err != nil {
		return nil, err
	}
	result := &Result{Config: c}
	result.Workers = h.Server.World().Workers().Count()
	if plain, w := smoothings[c.Smoothing].plain, h.Server.World(); plain != nil {
		ecs.OnAdd(w, func(e ecs.Entity, _ *motion.Position) { ecs.Set(w, e, *plain) })
	}
	g, err := s.start(h.Server, c)
	var play func()
	if err == nil {
		result.Notes = g.notes
		r := newRunner(ctx, h, g, result)
		err, play = r.run(handshake), r.play
	}
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	if err := weigh(h, play, &result.Figures); err != nil {
		return nil, err
	}
	return result, nil
}

// handshakeBytes returns what it takes to join an empty world over a perfect link.
func handshakeBytes(s *scenario, o dunlintest.Options) (bytes int, err error) {
	o.Server.Budget = 0
	h, err := dunlintest.New(s.schema, &o)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, h.Close()) }()
	c, err := h.Join(sim.Perfect(), nil)
	if err != nil {
		return 0, err
	}
	err = h.RunUntil(patience, c.Connected)
	return c.Path.Stats().ToClient.Bytes, err
}

// runner drives a game and measures it.
type runner struct {
	ctx     context.Context
	harness *dunlintest.Harness
	game    *game
	result  *Result
	clients *clients

	// ticks counts the game's, which stop while it is frozen.
	ticks    int64
	tickRate int
	frozen   bool
	// timed is set during the ticks that count.
	timed bool
	// truth is nil once the measuring is over.
	truth *truth

	replication, simulation meter
	memory                  memory
	allocations             uint64
}

func newRunner(ctx context.Context, h *dunlintest.Harness, g *game, result *Result) *runner {
	r := &runner{ctx: ctx, harness: h, game: g, result: result, tickRate: h.Server.Options().TickRate, clients: newClients(h, g), truth: newTruth(h.Server, g)}
	h.Step = r.step
	return r
}

func (r *runner) run(handshake int) error {
	h, c, f := r.harness, &r.result.Config, &r.result.Figures
	if err := h.Run(leadIn); err != nil {
		return err
	}
	builds := []*schema.Schema{scenarios[c.Scenario].schema}
	if c.Patched {
		builds = scenarios[c.Scenario].builds
	}
	if err := r.clients.connect(c.Clients, builds, links[c.Net], smoothings[c.Smoothing].style); err != nil {
		return err
	}
	join, err := r.counting(func() error { return r.await(r.clients.allJoined) })
	if err != nil {
		return err
	}
	f.UnfinishedJoins = r.clients.endJoins()
	if err := h.Run(warmUp); err != nil {
		return err
	}

	runtime.GC() // so that no collection of the set-up's garbage falls in the timed ticks
	r.replication, r.simulation, r.clients.updates, r.allocations = meter{}, meter{}, meter{}, 0
	timed, err := r.counting(r.runTimed)
	if err != nil {
		return err
	}
	f.CPUPerTick, f.WorstTick, f.SimPerTick = r.replication.meanMillis(), millis(r.replication.worst), r.simulation.meanMillis()
	f.AllocsPerTick, f.SentErrorMax = ratio(r.allocations, r.replication.count), r.truth.sentError
	f.WallPerTick = ratio(millis(r.replication.wall), r.replication.count)
	r.clients.finish(handshake, f)
	if r.game.census != nil {
		r.game.census.report(f)
	}
	if c.Breakdown {
		r.result.Parts = newParts(join, timed, f.Visible*float64(c.Clients), r.tickRate)
	}
	r.truth = nil

	if err := r.countWrong(); err != nil {
		return err
	}
	// A resting server needs less memory, so the game goes on before it is weighed,
	// for long enough that the buffers have shrunk after everything started at once.
	for _, each := range h.Clients {
		each.Path.SetLink(links[c.Net])
		each.Player.SetBudget(c.Budget)
	}
	r.frozen, r.clients = false, nil
	return h.Run(2 * warmUp)
}

func (r *runner) runTimed() error {
	r.timed = true
	defer func() { r.timed = false }()
	if r.result.Profile != nil {
		if err := pprof.StartCPUProfile(r.result.Profile); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	return r.harness.Run(time.Duration(math.Round(r.result.Seconds*float64(r.tickRate))) * time.Second / time.Duration(r.tickRate))
}

func (r *runner) countWrong() error {
	h := r.harness
	r.frozen = true
	h.Heal()
	if err := r.await(r.clients.allComplete); err != nil {
		return err
	}
	if err := h.Run(r.game.coasting + rest); err != nil {
		return err
	}
	for _, c := range h.Clients {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		r.result.WrongEntities += len(h.Wrong(c))
	}
	return nil
}

// await runs until done, or out of patience. The figures then show what was not done.
func (r *runner) await(done func() bool) error {
	tick := time.Second / time.Duration(r.tickRate)
	for waited := time.Duration(0); waited < patience && !done(); waited += tick {
		if err := r.harness.Run(tick); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) step() error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	for i, c := range r.harness.Clients {
		if c.Err != nil {
			return fmt.Errorf("client %d lost its session after %.1f s: %w", i, r.harness.Now(), c.Err)
		}
	}
	r.simulation.threads.find()
	r.replication.threads = r.simulation.threads
	if !r.frozen {
		r.simulation.time(r.simulate)
	}
	now := r.harness.Server.Time().Now
	var err error
	before := r.memory.allocations()
	r.replication.time(func() { err = r.harness.Server.Step() })
	r.allocations += r.memory.allocations() - before
	if r.timed {
		r.result.WorstWholeTick = max(r.result.WorstWholeTick, millis(r.simulation.last+r.replication.last))
	}
	if r.timed && r.game.census != nil {
		r.game.census.afterTick()
	}
	if r.truth != nil {
		r.truth.note(now)
		r.clients.afterTick(r.truth)
	}
	return err
}

func (r *runner) play() {
	r.game.step(ecs.Time{Tick: r.ticks, Now: float64(r.ticks) / float64(r.tickRate), Delta: 1 / float64(r.tickRate)})
	r.ticks++
}

func (r *runner) simulate() {
	r.play()
	for i, c := range r.harness.Clients {
		if c.Player != nil {
			c.Player.See(r.game.view(i))
		}
	}
}
