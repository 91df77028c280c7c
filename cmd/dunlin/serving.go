package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/metrics"
	"github.com/dunlin-net/dunlin/transport/ws"
	"github.com/dunlin-net/dunlin/web"
)

// serving is the flags and the life of every command that serves a world.
type serving struct {
	Listen     string         `default:"localhost:8080" placeholder:"HOST:PORT" help:"Where to listen; ${default} by default. Port 0 picks a free one."`
	Admin      string         `placeholder:"HOST:PORT" help:"Serve metrics, health and profiles there. Keep players away from it."`
	Origin     []string       `placeholder:"PATTERN" help:"Another site whose pages may connect, such as *.example.com."`
	Proxy      []netip.Prefix `placeholder:"CIDR" help:"A reverse proxy whose X-Forwarded-For is believed, such as 127.0.0.1/32."`
	PerAddress int            `default:"64" placeholder:"N" help:"How many connections one address may have; ${default} by default. Loopback has no limit."`
	Drain      time.Duration  `placeholder:"DURATION" help:"How long to wait for players to leave, when told to stop. The default is not at all."`
	Log        string         `default:"text" enum:"text,json" help:"The form of the log: text or json."`

	listeningFlags
}

// check tells wrong usage from a failure to serve.
func (f *serving) check() error {
	if f.Drain < 0 {
		return fmt.Errorf("--drain is %v, but must not be negative", f.Drain)
	}
	if f.PerAddress < 1 {
		return fmt.Errorf("--per-address is %d, but must be positive", f.PerAddress)
	}
	if f.Admin != "" {
		if err := checkAddress(f.Admin); err != nil {
			return err
		}
	}
	return checkAddress(f.Listen)
}

func (f *serving) logger(to console) *slog.Logger {
	if f.Log == "json" {
		return slog.New(slog.NewJSONHandler(to.log, nil))
	}
	return slog.New(slog.NewTextHandler(to.log, nil))
}

// point says where something is.
func (f *serving) point(to console, what, url string) {
	if f.Log == "json" {
		f.logger(to).Info(what, "url", url)
	} else {
		note(to.log, "%s is at %s", what, url)
	}
}

// site is what a command serves.
type site struct {
	world host.World
	page  http.Handler
	// listening, if set, is called once players can connect.
	listening func()
}

// serve runs a site until ctx is done or its world ends. Whatever fails, the world is served, and so closed.
func (f *serving) serve(ctx context.Context, to console, s site) error {
	h, err := host.New(&host.Options{PerAddress: f.PerAddress, Drain: f.Drain, Logger: f.logger(to)})
	if err != nil {
		return err
	}
	match, err := h.Open("", s.world)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	go func() {
		<-match.Done()
		stop()
	}()
	err = f.host(ctx, to, h, s)
	match.Close("")
	return errors.Join(err, match.Err())
}

func (f *serving) host(ctx context.Context, to console, h *host.Host, s site) error {
	var admin net.Addr
	if f.Admin != "" {
		address, stop, err := serveAdmin(f.Admin, h)
		if err != nil {
			return err
		}
		defer stop()
		admin = address
	}
	l, err := f.listen(f.Listen, f.logger(to), &ws.Options{Origins: f.Origin, Proxies: f.Proxy, Page: web.Site(s.page)})
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(to.out, "listening on", l.Addr()); err != nil {
		return errors.Join(err, l.Close())
	}
	if s.listening != nil {
		s.listening()
	}
	f.point(to, "the page", f.scheme()+l.Addr().String())
	if admin != nil {
		f.point(to, "the list of metrics", "http://"+admin.String()+"/metrics")
	}
	return h.Serve(ctx, l)
}

func serveAdmin(address string, h *host.Host) (bound net.Addr, stop func(), err error) {
	if address[0] == ':' {
		address = "127.0.0.1" + address
	}
	l, err := net.Listen("tcp", address)
	if err != nil {
		return nil, nil, fmt.Errorf("--admin: %w", err)
	}
	server := &http.Server{Handler: metrics.Handler(h), ReadTimeout: 10 * time.Second}
	go func() { _ = server.Serve(l) }() // the game goes on without it, and health checks will tell
	return l.Addr(), func() { _ = server.Close() }, nil
}
