package main

import (
	"math"
	"math/rand/v2"

	"github.com/dunlin-net/dunlin/geom"
)

// Buses circle their own blocks, in a square city round the origin.
const (
	columns, block = 25, 100
	fleetSize      = columns * columns
	// The middle bus is in a tunnel for a while each minute, and reports nothing.
	middleBus, tunnelFrom, tunnelTo = fleetSize / 2, 3, 14
)

// fix says where a bus was at a server time.
type fix struct {
	bus  int
	time float64
	at   geom.Vec3
}

// track stands in for a tracking service, to which each bus reports every one to three seconds.
// For each time on the clock it delivers the reports since the last, and answers on done, so
// that it keeps in step with simulated time. A real one would read from a socket.
func track(clock <-chan float64, done chan<- error, deliver func([]fix) error) {
	random := rand.New(rand.NewPCG(1, 1))
	var due [fleetSize]float64
	for now := range clock {
		var batch []fix // a new one each time, since the server reads it later
		for bus := range due {
			for t := due[bus]; t <= now; t = due[bus] {
				if second := math.Mod(t, 60); bus != middleBus || second < tunnelFrom || second > tunnelTo {
					batch = append(batch, fix{bus, t, whereIs(bus, t)})
				}
				due[bus] += 1 + 2*random.Float64()
			}
		}
		done <- deliver(batch)
	}
}

func whereIs(bus int, t float64) geom.Vec3 {
	center := geom.Vec2{X: float64(bus%columns - columns/2), Y: float64(bus/columns - columns/2)}.Scale(block)
	return center.Add(geom.Direction(float64(bus) + t/4).Scale(40)).XYZ()
}
