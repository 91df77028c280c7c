package bench

import (
	"math"
	"math/rand/v2"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
)

type health struct{ HP uint8 }

var crowdSchema = schema.Must(schema.Component[health]())

// These are health as an older build and a newer one have it.
type (
	olderHealth struct {
		HP      uint16
		Stamina uint8
	}
	newerHealth struct {
		Shield uint8   `net:"default=5"`
		Points float32 `net:"was=HP"`
	}
)

var crowdBuilds = []*schema.Schema{
	crowdSchema,
	schema.Must(schema.Component[olderHealth]().Named("health")),
	schema.Must(schema.Component[newerHealth]().Was("health"), schema.Component[magazine]()),
}

// crowdDensity is in people per square metre.
const crowdDensity = 0.025

var crowd = scenario{
	entities: 100_000, clients: 100, seconds: 10, seen: 2000, schema: crowdSchema, builds: crowdBuilds,
	start: func(s *server.Server, c Config) (*game, error) {
		const radius = 113
		half := math.Sqrt(float64(c.Entities)/crowdDensity) / 2
		// Viewers keep away from the edge, where they would see less.
		return startCrowd(s, c, square(half), square(max(half-radius, half/2)), radius)
	},
}

var hotspot = scenario{
	entities: 10_000, clients: 200, seconds: 10, schema: crowdSchema, builds: crowdBuilds,
	start: func(s *server.Server, c Config) (*game, error) {
		const half, pastTheDiagonal = 48, 150
		return startCrowd(s, c, half, half, pastTheDiagonal)
	},
}

func startCrowd(s *server.Server, c Config, ground, viewing square, radius float64) (*game, error) {
	person, err := s.Define("person", motion.Position{}, motion.Heading{}, motion.FaceVelocity{}, health{HP: 100}, walker{})
	if err != nil {
		return nil, err
	}
	random, world := rand.New(rand.NewPCG(c.Seed, 1)), s.World()
	people := make([]ecs.Entity, c.Entities)
	for i := range people {
		w, at := newWalker(random, ground, 1+2*random.Float64())
		people[i] = s.Spawn(person, at.XYZ(), w, motion.Heading{Angle: w.heading})
	}
	// Viewers draw their own numbers, so that the crowd is the same for any number of clients.
	viewerRandom := rand.New(rand.NewPCG(c.Seed, 2))
	viewers, centers := make([]walker, c.Clients), make([]geom.Vec2, c.Clients)
	for i := range viewers {
		viewers[i], centers[i] = newWalker(viewerRandom, viewing, 5)
	}

	walk, wounds := walking(world, random, ground), 0.0
	step := func(t ecs.Time) {
		walk(t)
		for wounds += 0.01 * float64(len(people)) * t.Delta; wounds >= 1; wounds-- {
			ecs.Get[health](world, people[random.IntN(len(people))]).HP += uint8(1 + random.IntN(255))
		}
		for i := range viewers {
			centers[i] = viewers[i].walk(viewerRandom, viewing, centers[i], t.Delta)
		}
	}
	return &game{step: step, view: func(i int) server.View { return server.View{Center: centers[i], Radius: radius} }}, nil
}

// walking returns a function that moves every walker.
func walking(world *ecs.World, random *rand.Rand, ground square) func(ecs.Time) {
	query := ecs.NewQuery3[walker, motion.Position, motion.Heading](world)
	return func(t ecs.Time) {
		query.Chunks(func(_ *ecs.Chunk, walkers []walker, positions []motion.Position, headings []motion.Heading) {
			for i := range walkers {
				positions[i].Vec3 = walkers[i].walk(random, ground, positions[i].XY(), t.Delta).XYZ()
				headings[i].Angle = walkers[i].heading
			}
		})
	}
}

// square is the ground within so many metres of the origin, along each axis.
type square float64

const nearestWaypoint, farthestWaypoint = 20, 100

func (s square) point(random *rand.Rand) geom.Vec2 {
	return geom.Vec2{X: 2*random.Float64() - 1, Y: 2*random.Float64() - 1}.Scale(float64(s))
}

func (s square) waypoint(random *rand.Rand, from geom.Vec2) geom.Vec2 {
	for range 100 {
		distance := nearestWaypoint + (farthestWaypoint-nearestWaypoint)*random.Float64()
		to := from.Add(geom.Direction(2 * math.Pi * random.Float64()).Scale(distance))
		if max(math.Abs(to.X), math.Abs(to.Y)) <= float64(s) {
			return to
		}
	}
	return s.point(random) // the square is too small for a walk of that length
}

type walker struct {
	goal, velocity geom.Vec2
	speed, heading float64
	turning        bool
}

// newWalker returns a walker and its place, part of the way through a walk. If all had
// only just set out, none would turn for seconds, and a short run would look cheap.
func newWalker(random *rand.Rand, ground square, speed float64) (walker, geom.Vec2) {
	for {
		from := ground.point(random)
		goal := ground.waypoint(random, from)
		// At any moment, a walk is under way with a chance in proportion to its length.
		if way := goal.Sub(from); way.Len() > farthestWaypoint*random.Float64() {
			w := walker{goal: goal, velocity: way.Scale(speed / way.Len()), speed: speed, heading: way.Angle()}
			return w, from.Add(way.Scale(random.Float64()))
		}
	}
}

// walk returns where a walker is dt seconds on.
func (w *walker) walk(random *rand.Rand, ground square, at geom.Vec2, dt float64) geom.Vec2 {
	const turnRate = math.Pi
	// Within the radius of its tightest turn counts as there, so it never circles a goal.
	if way, near := w.goal.Sub(at), w.speed/turnRate; way.Dot(way) <= near*near {
		w.goal, w.turning = ground.waypoint(random, at), true
	}
	if w.turning {
		turn, most := geom.WrapAngle(w.goal.Sub(at).Angle()-w.heading), turnRate*dt
		w.heading, w.turning = geom.WrapAngle(w.heading+min(max(turn, -most), most)), math.Abs(turn) > most
		w.velocity = geom.Direction(w.heading).Scale(w.speed)
	}
	return at.Add(w.velocity.Scale(dt))
}
