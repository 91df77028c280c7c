package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/transport"
)

// sighting is where an entity was drawn at a true server time.
type sighting struct {
	id   uint32
	time float64
	at   geom.Vec3
}

// probe runs four full clients at 60 frames a second, and notes all that they draw in every seventeenth.
func probe(ctx context.Context, dialer transport.Dialer, from time.Time) (sightings []sighting, err error) {
	var clients [4]*client.Client
	var queries [4]*ecs.Query1[motion.Drawn]
	for i := range clients {
		if clients[i], err = client.New(nil, dialer, nil); err != nil {
			return nil, err
		}
		defer clients[i].Close()
		queries[i] = ecs.NewQuery1[motion.Drawn](clients[i].World())
	}
	for frame, frames := 0, time.Tick(time.Second/60); ctx.Err() == nil; frame++ {
		<-frames
		for i, c := range clients {
			now := time.Now()
			if err := c.Update(now); err != nil {
				return nil, err
			}
			if frame%17 == 0 && now.After(from) {
				queries[i].Each(func(e ecs.Entity, d *motion.Drawn) {
					sightings = append(sightings, sighting{c.ID(e), now.Sub(time.Unix(0, *zero)).Seconds(), d.Position})
				})
			}
		}
	}
	return sightings, nil
}

// judge plays the same crowd again, and prints how far the sightings were from it.
// Any time that the server gave up counts as error from then on.
func judge(sightings []sighting) error {
	s, err := newCrowd()
	if err != nil {
		return err
	}
	if len(sightings) == 0 {
		return errors.New("the probes saw nothing")
	}
	world, byID := s.World(), map[uint32]ecs.Entity{}
	ecs.NewQuery1[motion.Position](world).Each(func(e ecs.Entity, _ *motion.Position) { byID[s.ID(e)] = e })
	truth := func(x sighting) geom.Vec3 { return ecs.Get[motion.Position](world, byID[x.id]).Vec3 }
	var misses []float64
	var before []geom.Vec3
	sum, dt := 0.0, s.Time().Delta
	for tick := int64(0); len(sightings) > 0; tick++ {
		now := float64(tick) * dt
		for before = before[:0]; len(before) < len(sightings) && sightings[len(before)].time <= now; {
			before = append(before, truth(sightings[len(before)]))
		}
		s.Systems().Run(ecs.Time{Tick: tick, Now: now, Delta: dt})
		for i, was := range before {
			x := sightings[i]
			miss := truth(x).Lerp(was, (now-x.time)/dt).Sub(x.at).Len()
			misses, sum = append(misses, miss), sum+miss
		}
		sightings = sightings[len(before):]
	}
	slices.Sort(misses)
	fmt.Printf("error: %.2f cm on average, %.1f cm at p99, of %d sightings\n", 100*sum/float64(len(misses)), 100*misses[len(misses)*99/100], len(misses))
	return s.Close()
}
