package bench

import (
	"math"
	"math/rand/v2"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/nav/mapfile"
)

// theatre is the level of a war, with the bases of its teams and room for their units to start in.
type theatre struct {
	ground *nav.Map
	// mainland is where a tank can go.
	mainland Mainland
	bases    [warTeams]base
	// taken has the squares of berthSide in which a unit has been put at the start.
	taken map[[2]int]bool
}

type base struct {
	at geom.Vec2
	// berths are where replacements appear, one after another.
	berths []geom.Vec2
	next   int
}

// berths is how many a base has.
const berths = 200

// berthSide holds a tank, or two men.
const berthSide = 2*tankRadius + 0.2

func newTheatre(c Config) (*theatre, error) {
	level, err := warLevel(c)
	if err != nil {
		return nil, err
	}
	t := &theatre{taken: map[[2]int]bool{}}
	if t.ground, err = nav.NewMap(level); err != nil {
		return nil, err
	}
	if t.mainland, err = NewMainland(t.ground, tankRadius, c.Seed); err != nil {
		return nil, err
	}
	for i := range t.bases {
		b := &t.bases[i]
		b.at = t.farFrom(t.bases[:i])
		b.berths = append(t.squaresNear(b.at, berths, nil), b.at)
	}
	return t, nil
}

// warLevel returns the level in a file at 2 m a cell or, without one, a square of 30 m² a unit with rocks on a tenth of it.
func warLevel(c Config) (*nav.Level, error) {
	if c.Map != "" {
		return mapfile.Load(c.Map, &mapfile.Options{CellSize: 2, Encoding: string(c.Reading.Encoding)})
	}
	const rockSide = 20
	random, side := rand.New(rand.NewPCG(c.Seed, 3)), max(100, math.Sqrt(30*float64(c.Entities)))
	level := &nav.Level{Outline: rectangle(geom.Vec2{}, geom.XY(side, side))}
	for range int(side * side / (rockSide * rockSide) / 10) {
		corner := geom.XY(random.Float64(), random.Float64()).Scale(side)
		size := geom.XY(0.5+random.Float64(), 0.5+random.Float64()).Scale(rockSide)
		level.Obstacles = append(level.Obstacles, rectangle(corner, corner.Add(size)))
	}
	return level, nil
}

// farFrom returns, of some random places, the one that is farthest from any of the bases.
func (t *theatre) farFrom(bases []base) (best geom.Vec2) {
	farthest := -1.0
	for range 16 {
		at, nearest := t.mainland.Point(), math.Inf(1)
		for _, b := range bases {
			nearest = min(nearest, at.Dist(b.at))
		}
		if nearest > farthest {
			best, farthest = at, nearest
		}
	}
	return best
}

// placeNear returns the nearest of a few random places.
func (t *theatre) placeNear(here geom.Vec2) geom.Vec2 {
	best := t.mainland.Point()
	for range 2 * warTeams {
		if at := t.mainland.Point(); at.Dist(here) < best.Dist(here) {
			best = at
		}
	}
	return best
}

// homeGround returns a random place that is nearer to a team's base than to any other, or else the nearest that it came by.
func (t *theatre) homeGround(team audience.Team) (best geom.Vec2) {
	least := math.Inf(1)
	for range 4 * warTeams {
		at := t.mainland.Point()
		own, other := at.Dist(t.bases[team].at), math.Inf(1)
		for _, b := range t.bases {
			other = min(other, at.Dist(b.at))
		}
		if own <= other {
			return at
		}
		if own < least {
			best, least = at, own
		}
	}
	return best
}

// squaresNear spreads over the ground from a place, and returns the middles of up to n squares that hold a tank and are not taken.
func (t *theatre) squaresNear(from geom.Vec2, n int, taken map[[2]int]bool) (middles []geom.Vec2) {
	first := squareAt(from)
	queue, reached := [][2]int{first}, map[[2]int]bool{first: true}
	for ; len(queue) > 0 && len(middles) < n; queue = queue[1:] {
		square := queue[0]
		middle := geom.XY(float64(square[0])+0.5, float64(square[1])+0.5).Scale(berthSide)
		if _, open := t.mainland.Mesh.Locate(middle); !open && square != first {
			continue
		} else if open && !taken[square] {
			middles = append(middles, middle)
		}
		for _, step := range [...][2]int{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
			if next := [2]int{square[0] + step[0], square[1] + step[1]}; !reached[next] {
				reached[next], queue = true, append(queue, next)
			}
		}
	}
	return middles
}

func squareAt(p geom.Vec2) [2]int {
	return [2]int{int(math.Floor(p.X / berthSide)), int(math.Floor(p.Y / berthSide))}
}

// camp returns places on a team's ground for n units of a radius, where none has been put yet, or nil if there is no room.
func (t *theatre) camp(team audience.Team, n int, radius float64) (places []geom.Vec2) {
	offsets := []geom.Vec2{{}}
	if radius < tankRadius/2 {
		offsets = []geom.Vec2{geom.XY(berthSide/4, berthSide/4), geom.XY(-berthSide/4, -berthSide/4)}
	}
	for try := 0; try < 100 && places == nil; try++ {
		squares := t.squaresNear(t.homeGround(team), (n+len(offsets)-1)/len(offsets), t.taken)
		for i := 0; i < n && len(squares)*len(offsets) >= n; i++ {
			middle := squares[i/len(offsets)]
			t.taken[squareAt(middle)] = true
			places = append(places, middle.Add(offsets[i%len(offsets)]))
		}
	}
	return places
}

func (t *theatre) nextBerth(team audience.Team) geom.Vec2 {
	b := &t.bases[team]
	b.next = (b.next + 1) % len(b.berths)
	return b.berths[b.next]
}
