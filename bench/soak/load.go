package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/dunlin-net/dunlin/internal/tooling/bots"
	"github.com/dunlin-net/dunlin/transport/webtransport"
	"github.com/dunlin-net/dunlin/transport/ws"
)

func portOf(addr net.Addr) string {
	_, port, _ := net.SplitHostPort(addr.String()) // a listener's has one
	return port
}

// load is the second process.
func load() error {
	address := net.JoinHostPort("127.0.0.1", *target)
	dialer := ws.Dialer(address, nil)
	if *datagrams {
		dialer = webtransport.Dialer(address, &webtransport.DialOptions{Required: true})
	}
	from := time.Now().Add(leadIn())
	ctx, stop := context.WithDeadline(context.Background(), from.Add(*span+time.Second))
	defer stop()

	var others sync.WaitGroup
	var sightings []sighting
	var probeErr error
	others.Go(func() { sightings, probeErr = probe(ctx, dialer, from) })
	for i := range *hostile {
		others.Go(func() { misbehave(ctx, dialer, i) })
	}
	r, err := bots.Run(ctx, bots.Options{Dialer: dialer, Count: *count - *hostile, Rate: startRate, Span: leadIn() + *span, Speed: 5})
	if others.Wait(); err != nil || probeErr != nil {
		return errors.Join(err, probeErr)
	}
	fmt.Printf("bots: %d connected, ended %v, %d redials, %.0f entities each, longest silence %.2f s, busy %.0f%%\n",
		r.Connected, r.Ended, r.Redials, r.Entities, r.Silence, 100*r.Busy)
	return judge(sightings)
}
