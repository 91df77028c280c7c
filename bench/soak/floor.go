package main

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/dunlin-net/dunlin/internal/tooling/bench"
)

const (
	tickRate = 20
	// Neither part of the floor needs longer than this for a steady figure.
	longestFloorSpan = 10 * time.Second
	dialTimeout      = 30 * time.Second
)

// floorReport is the least that the soak could cost, in shares of a core.
type floorReport struct {
	CoreShare   float64 `json:"core_share"`
	Game        float64 `json:"game_share"`
	Replication float64 `json:"replication_share"`
	Writes      float64 `json:"writes_share"`
	WriteBytes  int     `json:"write_bytes"`
}

// measureFloor runs the crowd over the simulated link, and then writes packets of a size.
func measureFloor(packetSize int) (*floorReport, error) {
	span := min(*span, longestFloorSpan)
	crowd, err := bench.Run(context.Background(), bench.Config{Scenario: "crowd", Entities: *entities, Clients: *count, Seconds: span.Seconds(), Seed: 1, Workers: 1})
	if err != nil {
		return nil, err
	}
	f := &floorReport{
		Game:        crowd.SimPerTick * tickRate / 1000,
		Replication: crowd.CPUPerTick * tickRate / 1000,
		WriteBytes:  packetSize,
	}
	f.Writes, err = measureWrites(make([]byte, packetSize), span)
	f.CoreShare = f.Game + f.Replication + f.Writes
	return f, err
}

// measureWrites returns the share of a core that it takes to write a packet to each bot's TCP connection in each tick.
func measureWrites(packet []byte, span time.Duration) (share float64, err error) {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	if err := l.SetDeadline(time.Now().Add(dialTimeout)); err != nil {
		return 0, err
	}
	reader, err := startSecond("-drain", "-target", portOf(l.Addr()))
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, reader.Wait()) }()
	conns := make([]net.Conn, *count)
	for i := range conns {
		if conns[i], err = l.Accept(); err != nil {
			return 0, err
		}
		defer func() { err = errors.Join(err, conns[i].Close()) }()
	}
	ticks, ticker := int(span.Seconds()*tickRate), time.Tick(time.Second/tickRate)
	before := bench.CPUTime()
	for range ticks {
		<-ticker
		for _, c := range conns {
			if _, err := c.Write(packet); err != nil {
				return 0, err
			}
		}
	}
	return (bench.CPUTime() - before).Seconds() * tickRate / float64(ticks), nil
}

// drainWrites is the second process of measureWrites. It reads each connection on a goroutine of its own, as a bot does.
func drainWrites() error {
	var readers sync.WaitGroup
	for range *count {
		c, err := net.Dial("tcp", net.JoinHostPort("127.0.0.1", *target))
		if err != nil {
			return err
		}
		readers.Go(func() {
			_, _ = io.Copy(io.Discard, c) // the writer sees a failure too
			_ = c.Close()
		})
	}
	readers.Wait()
	return nil
}
