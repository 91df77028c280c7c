package cluster_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/cluster"
	"github.com/dunlin-net/dunlin/transport/ws"
)

// configured is a NATS that is run from a file. Its users have the password p.
type configured struct {
	*natsserver.Server
	t    *testing.T
	path string
	port int
}

func configure(t *testing.T, text string) *configured {
	n := &configured{t: t, path: filepath.Join(t.TempDir(), "nats.conf")}
	n.start(text)
	return n
}

func (n *configured) options(text string) *natsserver.Options {
	if err := os.WriteFile(n.path, []byte(text), 0o600); err != nil {
		n.t.Fatal(err)
	}
	o := must(natsserver.ProcessConfigFile(n.path))
	o.Host, o.Port, o.NoSigs = "127.0.0.1", n.port, true
	return o
}

func (n *configured) start(text string) {
	n.Server = startNATS(n.t, *n.options(text))
	n.port = n.Addr().(*net.TCPAddr).Port
}

func (n *configured) reload(text string) {
	if err := n.ReloadOptions(n.options(text)); err != nil {
		n.t.Fatal(err)
	}
}

func (n *configured) url(user string) string {
	return fmt.Sprintf("nats://%s:p@127.0.0.1:%d", user, n.port)
}

func account(limits string) string {
	return "accounts { GAME { users: [{user: g, password: p}], limits: {" + limits + "} } }"
}

// permissions restrict the user g. The user w may do anything.
func permissions(publish, subscribe string) string {
	return fmt.Sprintf("authorization { users: [{user: w, password: p}, {user: g, password: p, permissions: {publish: %s, subscribe: %s}}] }", publish, subscribe)
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	polls, deadline := time.Tick(5*time.Millisecond), time.After(time.Minute)
	for !done() {
		select {
		case <-polls:
		case <-deadline:
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// journal keeps a log.
type journal struct {
	mu   sync.Mutex
	text strings.Builder
}

func (j *journal) Write(line []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(line)
}

func (j *journal) awaits(t *testing.T, words string) {
	t.Helper()
	eventually(t, "a log of "+words, func() bool {
		j.mu.Lock()
		defer j.mu.Unlock()
		return strings.Contains(j.text.String(), words)
	})
}

func startLoggedGateway(t *testing.T, url string) (g *cluster.Gateway, address string, log *journal) {
	log = new(journal)
	g = must(cluster.NewGateway(url, &cluster.GatewayOptions{Logger: slog.New(slog.NewTextHandler(log, nil))}))
	l := must(ws.Listen("127.0.0.1:0", nil))
	background(t, func(ctx context.Context) error { return g.Serve(ctx, l) })
	return g, l.Addr().String(), log
}

// echoes sends a large label to the world, and waits for it to come back.
func (p *player) echoes(letter string) {
	p.t.Helper()
	text := strings.Repeat(letter, 15_000)
	must(client.Send(p.Client, Write{text}))
	p.reads(text)
}

func TestAnAccountsPayloadLimitIsKnownAtEveryStart(t *testing.T) {
	t.Parallel()
	url := configure(t, account("max_payload: 500")).url("g")
	for range 200 { // the limit comes just after the handshake, and a race can miss it
		g, err := cluster.NewGateway(url, nil)
		if err == nil {
			g.Close()
		}
		if err == nil || !strings.Contains(err.Error(), "500 bytes") {
			t.Fatalf("a gateway starts with %v", err)
		}
	}
}

func TestMessagesAreSplitToAnAccountsLimitAsItFalls(t *testing.T) {
	t.Parallel()
	n := configure(t, account("max_payload: 8192"))
	startWorld(t, n.url("g"), cluster.Options{})
	g, address, log := startLoggedGateway(t, n.url("g"))
	p := dial(t, address, nil)
	p.echoes("a")

	n.Shutdown()
	n.start(account("max_payload: 4096"))
	p.echoes("b")

	n.reload(account("max_payload: 2048"))
	p.echoes("c")

	n.Shutdown()
	n.start(account("max_payload: 500"))
	log.awaits(t, "500 bytes")
	if g.Stats().Ready {
		t.Error("the gateway is ready, with a limit that no segment fits in")
	}
}

func TestAGatewayMakesDoWithFewSubscriptions(t *testing.T) {
	t.Parallel()
	url := configure(t, account("max_subs: 3")).url("g")
	g, address, log := startLoggedGateway(t, url)
	var players []*player
	for _, match := range []string{"eu", "eu.west", "us"} {
		startWorld(t, url, cluster.Options{Match: match})
		p := dial(t, address, &client.Options{Match: match})
		p.reads(match)
		p.echoes(match[len(match)-1:])
		players = append(players, p)
	}
	log.awaits(t, "max_subs")

	dial(t, address, &client.Options{Match: "more"}).ends(client.Refused, "NATS does not let")
	log.awaits(t, `subject=dunlin.more.*.* cause="nats: server maximum subscriptions exceeded"`)
	players[2].echoes("z")
	if s := g.Stats(); !s.Ready || s.Worlds != 3 {
		t.Errorf("after one match too many, the gateway has %+v", s)
	}
}

func TestPermissionsGoByTheDotsOfAName(t *testing.T) {
	t.Parallel()
	url := configure(t, permissions(`"dunlin.eu.west.>"`, `"dunlin.eu.west.>"`)).url("g")
	startWorld(t, url, cluster.Options{Match: "eu.west"})
	g, address, log := startLoggedGateway(t, url)
	p := dial(t, address, &client.Options{Match: "eu.west"})
	p.reads("eu.west")

	for _, match := range []string{"made-up", "eu", "eu.*", "eu.>"} {
		dial(t, address, &client.Options{Match: match}).ends(client.Refused, "NATS does not let")
	}
	log.awaits(t, "subject=dunlin.made-up.")
	p.echoes("a")
	if !g.Stats().Ready {
		t.Error("made-up matches have made the gateway unready")
	}
}

func TestAWorldSaysWhatNATSRefusesIt(t *testing.T) {
	t.Parallel()
	for want, text := range map[string]string{
		`Subscription to "dunlin.m.world"`: permissions(`">"`, `{deny: "dunlin.m.world"}`),
		`Publish to "dunlin.m.name"`:       permissions(`"dunlin.other.>"`, `">"`),
		`Publish to "dunlin.m.region.`:     permissions(`{deny: "dunlin.m.region.*"}`, `">"`),
		`Publish to "dunlin.m.gateway.`:    permissions(`{deny: "dunlin.m.gateway.*"}`, `">"`),
		"dunlin.m.>: nats: server maximum": account("max_subs: 1"),
	} {
		l, err := cluster.Listen(configure(t, text).url("g"), &cluster.Options{Match: "m", Logger: logOf(t)})
		if err == nil {
			err = l.Close()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Listen gives %v, want %s", err, want)
		}
	}
}

func TestAGatewayIsNotReadyWhileItIsRefusedARunningWorld(t *testing.T) {
	t.Parallel()
	n := configure(t, permissions(`">"`, `{deny: "dunlin.m.region.*"}`))
	startWorld(t, n.url("w"), cluster.Options{Match: "m"})
	g, address, log := startLoggedGateway(t, n.url("g"))
	dial(t, address, &client.Options{Match: "m"}).ends(client.Refused, "NATS does not let")
	log.awaits(t, "subject=dunlin.m.region.")
	refused := time.Now()
	eventually(t, "several retries", func() bool {
		if g.Stats().Ready {
			t.Fatal("the gateway is ready")
		}
		return time.Since(refused) > 3*time.Second
	})

	n.reload(permissions(`">"`, `">"`))
	eventually(t, "the gateway to be ready", func() bool { return g.Stats().Ready })
	dial(t, address, &client.Options{Match: "m"}).echoes("a")
}
