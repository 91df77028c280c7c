package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/cluster"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/ticket"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/ws"
)

type (
	Label struct {
		Text string `net:"len=20000"`
	}
	// Write sets the label, and is answered by Wrote.
	Write struct {
		Text string `net:"len=20000"`
	}
	Wrote struct{ Count uint32 }
)

var game = schema.Must(schema.Component[Label](), schema.Command[Write](), schema.Event[Wrote]())

func logOf(t *testing.T) *slog.Logger { return slog.New(slog.NewTextHandler(t.Output(), nil)) }

func startNATS(t *testing.T, o natsserver.Options) *natsserver.Server {
	if o.Host, o.NoSigs = "127.0.0.1", true; o.Port == 0 {
		o.Port = natsserver.RANDOM_PORT
	}
	s := must(natsserver.NewServer(&o))
	t.Cleanup(s.Shutdown)
	if s.Start(); !s.ReadyForConnections(time.Minute) {
		t.Fatal("NATS does not start")
	}
	return s
}

// background runs something until the function that it returns is called, or the test ends.
func background(t *testing.T, serve func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	done := make(chan error)
	go func() { done <- serve(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel(server.Farewell("good night"))
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return stop
}

// startWorld has one entity, whose label is at first the name of the match, and gets each player's identity.
func startWorld(t *testing.T, url string, o cluster.Options) (stop func()) {
	s := must(server.New(game, &server.Options{Logger: logOf(t)}))
	sign, count := s.Spawn(must(s.Define("sign")), geom.V(1, 1), Label{o.Match}), uint32(0)
	s.OnJoin(func(p *server.Player) error {
		if claims, ok := p.Identity().(ticket.Claims); ok {
			ecs.Set(s.World(), sign, Label{claims.Subject})
		}
		p.See(server.View{Radius: 10})
		return nil
	})
	server.Handle(s, func(_ *server.Player, w Write) error {
		count++
		ecs.Set(s.World(), sign, Label(w))
		server.Emit(s, server.From(sign), Wrote{count})
		return nil
	})
	o.Logger = logOf(t)
	l := must(cluster.Listen(url, &o))
	return background(t, func(ctx context.Context) error { return s.Serve(ctx, l) })
}

func startGateway(t *testing.T, url string, options ...nats.Option) (g *cluster.Gateway, address string, stop func()) {
	g, l := must(cluster.NewGateway(url, &cluster.GatewayOptions{NATS: options, Logger: logOf(t)})), must(ws.Listen("127.0.0.1:0", nil))
	return g, l.Addr().String(), background(t, func(ctx context.Context) error { return g.Serve(ctx, l) })
}

type player struct {
	*client.Client
	t *testing.T
	// address is where it dials next.
	address atomic.Value
	counts  []uint32
	err     error
}

func (p *player) Dial() transport.Conn { return ws.Dialer(p.address.Load().(string), nil).Dial() }

func dial(t *testing.T, address string, o *client.Options) *player {
	p := &player{t: t}
	p.address.Store(address)
	p.Client = must(client.New(game, p, o))
	t.Cleanup(p.Close)
	client.OnEvent(p.Client, func(e client.Event[Wrote]) { p.counts = append(p.counts, e.Value.Count) })
	return p
}

func (p *player) until(what string, done func() bool) {
	p.t.Helper()
	frames, deadline := time.NewTicker(5*time.Millisecond), time.After(time.Minute)
	defer frames.Stop()
	for !done() {
		select {
		case now := <-frames.C:
			if p.err = p.Update(now); p.err != nil && !done() {
				p.t.Fatalf("waiting for %s: %v", what, p.err)
			}
		case <-deadline:
			p.t.Fatalf("still waiting for %s", what)
		}
	}
}

func (p *player) reads(text string) {
	p.t.Helper()
	labels := ecs.NewQuery1[Label](p.World())
	p.until(fmt.Sprintf("the label %.20q", text), func() (found bool) {
		labels.Each(func(_ ecs.Entity, l *Label) { found = l.Text == text })
		return found
	})
}

func (p *player) ends(cause client.Cause, text string) {
	p.t.Helper()
	p.until("the end", func() bool { return p.err != nil })
	if ended, _ := errors.AsType[*client.Ended](p.err); ended.Cause != cause || !strings.Contains(ended.Text, text) {
		p.t.Errorf("ended with %q, want %v and %q", p.err, cause, text)
	}
}

func TestASessionOutlivesItsGatewayAndNATS(t *testing.T) {
	t.Parallel()
	// Labels are far larger than a message.
	options := natsserver.Options{MaxPayload: 2048}
	first := startNATS(t, options)
	url := first.ClientURL()
	options.Port = first.Addr().(*net.TCPAddr).Port
	stopWorld := startWorld(t, url, cluster.Options{})
	_, a, stopA := startGateway(t, url)
	g, b, _ := startGateway(t, url)
	p := dial(t, a, nil)
	write := func(letter string) string {
		text := strings.Repeat(letter, 15_000)
		must(client.Send(p.Client, Write{text}))
		return text
	}
	p.reads(write("a"))

	p.address.Store(b)
	stopA()
	p.reads(write("b"))

	first.Shutdown()
	p.until("the gateway to miss NATS", func() bool { return !g.Stats().Ready })
	text := write("c")
	startNATS(t, options)
	p.reads(text)
	p.until("three events", func() bool { return len(p.counts) >= 3 })

	stopWorld()
	p.ends(client.Shutdown, "good night")
	if fmt.Sprint(p.counts) != "[1 2 3]" {
		t.Errorf("the commands were answered as %v", p.counts)
	}
}

func TestWorldsShareOneNATS(t *testing.T) {
	t.Parallel()
	url := startNATS(t, natsserver.Options{}).ClientURL()
	_, address, _ := startGateway(t, url)
	// To NATS, these would be wildcards, separators and the end of a line.
	names := []string{"forest", "*", ">", "a", "a.b", "a%2Eb", "a.*", "a.region", "a.", ".", "a.~", "two words\r\n", "~", "森"}
	for _, name := range names {
		startWorld(t, url, cluster.Options{Match: name})
	}
	for _, name := range names {
		dial(t, address, &client.Options{Match: name}).reads(name)
	}
	dial(t, address, nil).ends(client.Refused, `there is no match ""`)
	if _, err := cluster.Listen(url, &cluster.Options{Match: "forest"}); err == nil || !strings.Contains(err.Error(), "already") {
		t.Errorf("a second world of one name: %v", err)
	}
}

func TestAWorldThatStartsAgainHasNoSessions(t *testing.T) {
	t.Parallel()
	url := startNATS(t, natsserver.Options{}).ClientURL()
	stopWorld := startWorld(t, url, cluster.Options{Match: "m"})
	_, a, stopA := startGateway(t, url)
	_, b, _ := startGateway(t, url)
	p := dial(t, a, &client.Options{Match: "m"})
	p.reads("m")
	p.address.Store(b)
	stopA()
	stopWorld()
	startWorld(t, url, cluster.Options{Match: "m"})
	p.ends(client.TimedOut, "does not know this session")
	dial(t, b, &client.Options{Match: "m"}).reads("m")
}

func TestCredentialsAndTickets(t *testing.T) {
	t.Parallel()
	url := startNATS(t, natsserver.Options{Username: "dunlin", Password: "s3cret"}).ClientURL()
	key := []byte(strings.Repeat("k", 32))
	startWorld(t, strings.Replace(url, "//", "//dunlin:s3cret@", 1), cluster.Options{Match: "m", Authenticate: must(ticket.Verifier(key))})
	_, address, _ := startGateway(t, url, nats.UserInfo("dunlin", "s3cret"))
	dial(t, address, &client.Options{Match: "m", Ticket: must(ticket.Sign(key, ticket.Claims{Subject: "ada", Match: "m"}, time.Hour))}).reads("ada")
	dial(t, address, &client.Options{Match: "m"}).ends(client.Refused, "needs a ticket")

	for wrong, want := range map[string]string{
		strings.Replace(url, "//", "//dunlin:hunter2@", 1): "Authorization Violation",
		"nats://dunlin:hunter2@127.0.0.1:port":             "cannot be read",
		"nats://dunlin:hunter2/x@127.0.0.1:1":              "cannot be read",
		"":                                                 "empty",
	} {
		if _, err := cluster.NewGateway(wrong, nil); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v, want %q", wrong, err, want)
		}
	}
}

func TestAConnectionThatTheLibraryClosesIsMadeAgain(t *testing.T) {
	t.Parallel()
	url, conns := startNATS(t, natsserver.Options{}).ClientURL(), make(chan *nats.Conn, 4)
	note := nats.ConnectHandler(func(nc *nats.Conn) { conns <- nc })
	startWorld(t, url, cluster.Options{Match: "m", NATS: []nats.Option{note}})
	_, address, _ := startGateway(t, url, note)
	p := dial(t, address, &client.Options{Match: "m"})
	p.reads("m")
	(<-conns).Close()
	(<-conns).Close()
	must(client.Send(p.Client, Write{"again"}))
	p.reads("again")
}

func TestAHostNamesAWrappedListenerOfACluster(t *testing.T) {
	t.Parallel()
	url := startNATS(t, natsserver.Options{}).ClientURL()
	wrapped := struct{ transport.Listener }{must(cluster.Listen(url, nil))}
	_, address, _ := startGateway(t, url)
	ended := make(chan error, 1)
	go func() { ended <- must(host.New(nil)).Serve(t.Context(), wrapped) }()
	dial(t, address, nil).until("the host to give up", func() bool { return len(ended) > 0 })
	if err := <-ended; err == nil || !strings.Contains(err.Error(), "not to a host") {
		t.Errorf("a host took the listener: %v", err)
	}
}

func TestMisuseIsNamed(t *testing.T) {
	t.Parallel()
	url := startNATS(t, natsserver.Options{}).ClientURL()
	if err := must(host.New(nil)).Serve(t.Context(), must(cluster.Listen(url, nil))); err == nil || !strings.Contains(err.Error(), "not to a host") {
		t.Errorf("a host took the listener: %v", err)
	}
	if _, err := cluster.Listen(startNATS(t, natsserver.Options{MaxPayload: 500}).ClientURL(), nil); err == nil || !strings.Contains(err.Error(), "max_payload") {
		t.Errorf("a NATS with tiny messages: %v", err)
	}
	if _, err := cluster.Listen(url, &cluster.Options{Match: strings.Repeat("x", 65)}); err == nil {
		t.Error("a long name is taken")
	}
}
