package sleep_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

const (
	frame = 10 * time.Millisecond
	// offset puts frames just before steps, so that the order of the two is certain, and the network's clock is right in both.
	offset = frame - 10*time.Microsecond
	// longQuiet is enough to fall asleep in, and ends between two heartbeats.
	longQuiet = 13370 * time.Millisecond
)

// setting is how a script is run.
type setting struct {
	link    sim.Link
	options server.Options
	style   smooth.Style
	hosted  bool
	// stepped has a loop of the game's own take every step, so that nothing rests.
	stepped bool
}

// rig runs a game and its players on synctest's clock.
type rig struct {
	setting
	t       *testing.T
	began   time.Time
	network *network
	host    *host.Host
	game    *game
	players []*player
	stop    context.CancelFunc

	mu sync.Mutex
	record
}

type player struct {
	*client.Client
	path *sim.Path
	// state is what was last noted of it.
	state string
}

// record is all that the game and its players could observe.
type record struct {
	inGame, atPlayers []string
	pictures          []picture
}

// picture is a player's frame.
type picture struct {
	at, time, x, y float64
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// play runs a script, and then stops the server.
func play(t *testing.T, s setting, script func(*rig)) (result record) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{setting: s, t: t, began: time.Now(), network: &network{Network: sim.New(1)}}
		r.game = r.newGame(s.options)
		var ctx context.Context
		ctx, r.stop = context.WithCancel(t.Context())
		defer r.stop()
		world := r.worldOf(r.game)
		if s.hosted {
			r.host = r.newHost()
			_, err := r.host.Open("", world)
			r.must(err)
			world = hostWorld{r.host}
		}
		served := make(chan error, 1)
		go func() { served <- world.Serve(ctx, r.network) }()
		<-time.After(offset)
		script(r)
		r.stop()
		r.must(<-served)
		result = r.record
	})
	return result
}

// newHost returns one on which each ticket has one session.
func (r *rig) newHost() *host.Host {
	h, err := host.New(&host.Options{
		Logger: slog.New(slog.DiscardHandler),
		Authenticate: func(ctx context.Context, request host.Request) (any, error) {
			if request.Ticket != "" {
				host.LimitSessions(ctx, request.Ticket, 1)
			}
			return request.Ticket, nil
		},
	})
	r.must(err)
	return h
}

type hostWorld struct{ *host.Host }

func (h hostWorld) Serve(ctx context.Context, l transport.Listener) error {
	return h.Host.Serve(ctx, l)
}

func (r *rig) worldOf(g *game) host.World {
	if r.stepped {
		return ownLoop{g.Server}
	}
	return g.Server
}

type ownLoop struct{ server *server.Server }

func (o ownLoop) Serve(ctx context.Context, l transport.Listener) error {
	o.server.Listen(l)
	for steps := time.Tick(time.Second / time.Duration(o.server.Options().TickRate)); ; {
		if err := o.server.Step(); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return o.server.Close()
		case <-steps:
		}
	}
}

func (r *rig) note(log *[]string, format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*log = append(*log, fmt.Sprintf("%v: ", time.Since(r.began))+fmt.Sprintf(format, args...))
}

func (r *rig) noteInGame(s *server.Server, format string, args ...any) {
	r.note(&r.inGame, "%s at %+v", fmt.Sprintf(format, args...), s.Time())
}

// post has the game do something, and notes when.
func (r *rig) post(f func(g *game)) {
	r.must(r.game.Post(func() {
		r.noteInGame(r.game.Server, "post")
		f(r.game)
	}))
}

// join returns a player who has joined, and has nothing left to get.
func (r *rig) join(o client.Options) *player {
	p := &player{path: r.network.Path(r.link)}
	var err error
	p.Client, err = client.New(declared, p.path, &o)
	r.must(err)
	if r.style != (smooth.Style{}) {
		r.must(p.SetStyle("thing", r.style))
	}
	client.Predict(p.Client, walk)
	client.OnEvent(p.Client, func(e client.Event[Bell]) { r.note(&r.atPlayers, "bell %d of %v", e.Value.Number, e.Time) })
	client.OnChange(p.Client, func(_ ecs.Entity, fuel *Fuel) { r.note(&r.atPlayers, "fuel %.1f", fuel.Level) })
	p.OnRefusal(func(refusal client.Refusal) { r.note(&r.atPlayers, "refusal %v", refusal) })
	r.players = append(r.players, p)
	r.run(2 * time.Second)
	if !p.Complete() {
		r.t.Fatalf("the player has not joined: %s", p.state)
	}
	return p
}

func (r *rig) run(span time.Duration) {
	for range span / frame {
		now := <-time.After(frame)
		synctest.Wait()
		r.network.advance(frame)
		synctest.Wait()
		for _, p := range r.players {
			r.observe(p, p.Update(now))
		}
	}
}

func (r *rig) observe(p *player, err error) {
	state := fmt.Sprintf("connected %v, %d held, speed %v", p.Connected(), p.World().Len(), p.Speed())
	if ended, ok := errors.AsType[*client.Ended](err); ok {
		state += ", ended: " + ended.Cause.String()
	}
	if state != p.state {
		p.state = state
		r.note(&r.atPlayers, "%s", state)
	}
	shown := picture{at: time.Since(r.began).Seconds(), time: p.Time().Now}
	ecs.NewQuery1[motion.Drawn](p.World()).Each(func(_ ecs.Entity, drawn *motion.Drawn) {
		shown.x += drawn.Position.X
		shown.y += drawn.Position.Y
	})
	r.pictures = append(r.pictures, shown)
}

// stepsIn returns how many steps a bare server really takes in a span, since each polls the listener.
func (r *rig) stepsIn(span time.Duration) int {
	r.network.takePolls()
	r.run(span)
	return r.network.takePolls()
}

// fallAsleep lets a quiet time pass, and checks that the server then sleeps. A host's listener is all that can be watched of one.
func (r *rig) fallAsleep() {
	r.t.Helper()
	const watched = 5 * time.Second
	r.run(longQuiet - watched)
	if steps := r.stepsIn(watched); steps > 25 && !r.stepped {
		r.t.Fatalf("the server has polled %d times in a quiet %v", steps, watched)
	}
	// Overviews go once a second, but not in the same part of it after a sleep. So only those that have settled are compared.
	for _, p := range r.players {
		r.note(&r.atPlayers, "overview %v", slices.Collect(p.Overview()))
	}
}
