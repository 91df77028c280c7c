package bench

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
)

var city = scenario{
	entities: 200_000, clients: 500, seconds: 10, seenShare: 0.11, start: startCity,
	options: server.Options{CellSize: 400, Bands: []lod.Band{
		{Tolerance: 0.5},
		{From: math.Inf(1), Tolerance: 3, Interval: 200 * time.Millisecond},
		{From: math.Inf(1), Tolerance: 15, Interval: 500 * time.Millisecond},
	}},
}

const (
	citySide, cityBlock, screenPixels = 30_000, 100, 2000
	// A position comes every one to five seconds.
	shortestGap, longestGap = 1 * tickRate, 5 * tickRate
)

func startCity(s *server.Server, c Config) (*game, error) {
	car, err := s.Define("car", motion.Feed{Delay: 6, Stale: 30})
	if err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(c.Seed, 1))
	// due holds the vehicles that report in each of the coming ticks.
	var due [longestGap + 1][]int32
	vehicles := make([]vehicle, c.Entities)
	report := func(i int32, tick int64) int64 {
		v := &vehicles[i]
		if err := s.Feed(v.entity, float64(tick)/tickRate, v.at.XYZ()); err != nil {
			panic(err) // the entity and the position are the scenario's own
		}
		gap := shortestGap + random.Int64N(longestGap-shortestGap+1)
		v.drive(random, float64(gap)/tickRate)
		return tick + gap
	}
	for i := range int32(len(vehicles)) {
		vehicles[i] = newVehicle(random, s.World().Spawn(car))
		// The feed began before the world did, so that all are under way.
		tick := -3*longestGap + random.Int64N(longestGap)
		for tick < 0 {
			tick = report(i, tick)
		}
		due[tick] = append(due[tick], i)
	}

	viewerRandom := rand.New(rand.NewPCG(c.Seed, 2))
	viewers, centers := make([]walker, c.Clients), make([]geom.Vec2, c.Clients)
	for i := range viewers {
		viewers[i], centers[i] = newWalker(viewerRandom, citySide/2-1000, 20)
	}
	return &game{
		coasting: 6 * time.Second,
		step: func(t ecs.Time) {
			now := &due[t.Tick%int64(len(due))]
			for _, i := range *now {
				next := &due[report(i, t.Tick)%int64(len(due))]
				*next = append(*next, i)
			}
			*now = (*now)[:0]
			for i := range viewers {
				centers[i] = viewers[i].walk(viewerRandom, citySide/2-1000, centers[i], t.Delta)
			}
		},
		view: func(i int) server.View {
			center, side := centers[i], 1000.0
			if i%10 == 0 {
				center, side = geom.Vec2{}, citySide
			}
			return server.View{Center: center, Half: geom.Vec2{X: side / 2, Y: side / 2}, Resolution: side / screenPixels}
		},
	}, nil
}

// vehicle drives on a grid of streets. at is where it will be at its next report.
type vehicle struct {
	entity  ecs.Entity
	at, way geom.Vec2
	// ahead is the distance to the next crossing.
	speed, ahead float64
}

func newVehicle(random *rand.Rand, e ecs.Entity) vehicle {
	crossing := func() float64 { return float64(1+random.IntN(citySide/cityBlock-1))*cityBlock - citySide/2 }
	ways := [...]geom.Vec2{{X: 1}, {Y: 1}, {X: -1}, {Y: -1}}
	v := vehicle{entity: e, way: ways[random.IntN(4)], speed: 6 + 10*random.Float64(), ahead: cityBlock * random.Float64()}
	v.at = geom.Vec2{X: crossing(), Y: crossing()}.Sub(v.way.Scale(v.ahead))
	return v
}

// drive changes speed a little, and turns at one crossing in three.
func (v *vehicle) drive(random *rand.Rand, seconds float64) {
	v.speed = min(max(v.speed+random.NormFloat64(), 3), 20)
	left := v.speed * seconds
	for ; left >= v.ahead; left, v.ahead = left-v.ahead, cityBlock {
		v.at = v.at.Add(v.way.Scale(v.ahead))
		if turn := random.IntN(6); turn < 2 {
			v.way = geom.Vec2{X: -v.way.Y, Y: v.way.X}.Scale(float64(2*turn - 1))
		}
		if next := v.at.Add(v.way.Scale(cityBlock)); max(math.Abs(next.X), math.Abs(next.Y)) >= citySide/2-1 {
			v.way = v.way.Scale(-1)
		}
	}
	v.at, v.ahead = v.at.Add(v.way.Scale(left)), v.ahead-left
}
