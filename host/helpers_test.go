package host_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world returns a server whose players see all its rocks.
func world(t testing.TB, rocks int) *server.Server {
	s, err := server.New(nil, &server.Options{Workers: 1})
	must(t, err)
	rock, err := s.Define("rock")
	must(t, err)
	for i := range rocks {
		s.Spawn(rock, geom.V(float64(i), 0))
	}
	s.OnJoin(func(p *server.Player) error {
		p.See(server.View{Radius: math.Inf(1)})
		return nil
	})
	return s
}

type logBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.String()
}

// rig is a host that serves a simulated network, for use under synctest's virtual clock.
type rig struct {
	*host.Host
	t       *testing.T
	network *sim.Network
	remotes sync.Map
	log     logBuffer
	clients []*guest
	stop    context.CancelCauseFunc
	served  chan struct{}
}

type guest struct {
	*client.Client
	path *sim.Path
	err  error
}

func newRig(t *testing.T, o host.Options) *rig {
	r := &rig{t: t, network: sim.New(1), served: make(chan struct{})}
	o.Logger = slog.New(slog.NewTextHandler(&r.log, nil))
	var err error
	r.Host, err = host.New(&o)
	must(t, err)
	ctx, stop := context.WithCancelCause(t.Context())
	r.stop = stop
	go func() {
		defer close(r.served)
		if err := r.Serve(ctx, r); err != nil {
			t.Error(err)
		}
	}()
	t.Cleanup(func() { <-r.served })
	return r
}

// Accept gives each connection the address that its path was made with.
func (r *rig) Accept() (transport.Conn, error) {
	c, err := r.network.Accept()
	if c == nil {
		return nil, err
	}
	path, _, _ := strings.Cut(c.Info().Remote, "/")
	remote, _ := r.remotes.Load(path)
	return from{c, remote.(string)}, nil
}

func (r *rig) Close() error { return r.network.Close() }

type from struct {
	transport.Conn
	remote string
}

func (f from) Info() transport.Info {
	info := f.Conn.Info()
	info.Remote = f.remote
	return info
}

func (r *rig) open(name string, s *server.Server) *host.Match {
	m, err := r.Open(name, s)
	must(r.t, err)
	return m
}

func (r *rig) path(remote string) *sim.Path {
	p := r.network.Path(sim.Perfect())
	r.remotes.Store(p.String(), remote)
	return p
}

func (r *rig) dial(remote string, o client.Options) *guest {
	g := &guest{path: r.path(remote)}
	var err error
	g.Client, err = client.New(nil, g.path, &o)
	must(r.t, err)
	r.clients = append(r.clients, g)
	return g
}

// join dials from this machine, and waits for the outcome.
func (r *rig) join(o client.Options) *guest {
	g := r.dial("127.0.0.1:1", o)
	r.run(time.Second)
	return g
}

func (r *rig) run(d time.Duration) {
	const frame = 20 * time.Millisecond
	for range d / frame {
		now := <-time.After(frame)
		r.network.Advance(frame)
		for _, g := range r.clients {
			g.err = g.Update(now)
		}
	}
}

func (g *guest) holds(t *testing.T, entities int) {
	t.Helper()
	if g.err != nil || !g.Connected() || g.World().Len() != entities {
		t.Fatalf("the client holds %d entities, not %d, with the error %v", g.World().Len(), entities, g.err)
	}
}

func endedAs(t *testing.T, err error, cause client.Cause, text string) {
	t.Helper()
	if ended, ok := errors.AsType[*client.Ended](err); !ok || ended.Cause != cause || !strings.Contains(ended.Text, text) {
		t.Fatalf("the session ended with %v, not with %v: %s", err, cause, text)
	}
}
