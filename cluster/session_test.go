package cluster_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/cluster"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/replay"
	"github.com/dunlin-net/dunlin/server"
)

// serverWithSign has one entity, which every player sees.
func serverWithSign(t *testing.T, text string) *server.Server {
	s := must(server.New(game, &server.Options{Logger: logOf(t)}))
	s.Spawn(must(s.Define("sign")), geom.V(1, 1), Label{text})
	s.OnJoin(func(p *server.Player) error {
		p.See(server.View{Radius: 10})
		return nil
	})
	return s
}

func TestAHostsCheckGuardsTheGatewaysOfItsMatch(t *testing.T) {
	t.Parallel()
	url := startNATS(t, natsserver.Options{}).ClientURL()
	h := must(host.New(&host.Options{Logger: logOf(t), Authenticate: func(_ context.Context, r host.Request) (any, error) {
		if r.Ticket != "ada" {
			return nil, errors.New("not on the list of " + r.Match)
		}
		return nil, nil
	}}))
	s := serverWithSign(t, "welcome")
	s.Listen(must(cluster.Listen(url, nil)))
	must(h.Open("arena", s))
	background(t, func(ctx context.Context) error { return h.Serve(ctx) })
	_, address, _ := startGateway(t, url)

	dial(t, address, nil).ends(client.Refused, "not on the list of arena")
	dial(t, address, &client.Options{Ticket: "ada"}).reads("welcome")
}

func TestAReplayIsServedThroughAGateway(t *testing.T) {
	t.Parallel()
	s, path := serverWithSign(t, "recorded"), filepath.Join(t.TempDir(), "sign.replay")
	recorder := must(replay.Record(s, path, nil))
	if err := errors.Join(s.Step(), s.Step(), s.Close(), recorder.Err()); err != nil {
		t.Fatal(err)
	}
	url := startNATS(t, natsserver.Options{}).ClientURL()
	playback, l := must(replay.Open(path, &replay.PlayOptions{Logger: logOf(t)})), must(cluster.Listen(url, nil))
	stop := background(t, func(ctx context.Context) error { return errors.Join(playback.Serve(ctx, l), playback.Close()) })
	_, address, _ := startGateway(t, url)

	p := dial(t, address, nil)
	p.reads("recorded")
	stop()
	p.ends(client.Shutdown, "good night")
}
