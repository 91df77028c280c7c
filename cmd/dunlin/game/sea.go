package game

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

const (
	// size is the side of the world in metres. The schema's ranges repeat it.
	size       = 1280
	chartCells = 512
	shipRadius = 2
	// lighthouseRadius is that of the rock that marks a harbour.
	lighthouseRadius = 4
	// homeGap is how far apart the harbours should be.
	homeGap = 720
)

var errNoRoom = errors.New("the level has no open water for two fleets")

// sea is the level, and the places in it that the game cares about.
type sea struct {
	*nav.Map
	// water is the mesh for ships as it is without buildings.
	water *nav.Mesh
	chart Chart
	homes [2]geom.Vec2
	// lane is the shortest way from the first home to the second.
	lane nav.Path
}

func newSea(level *nav.Level, r *rand.Rand) (s *sea, err error) {
	s = &sea{}
	generated := level == nil
	if generated {
		level, s.homes = islands(r)
	} else {
		level = fit(level)
	}
	if s.Map, err = nav.NewMap(level); err != nil {
		return nil, err
	}
	if s.water, err = s.Mesh(shipRadius); err != nil {
		return nil, err
	}
	if !generated {
		if s.homes, err = findHomes(s.water, r); err != nil {
			return nil, err
		}
	}
	s.lane = s.water.Path(s.homes[0], s.homes[1])
	for _, home := range s.homes {
		if _, err := s.Add(hexagon(home, lighthouseRadius)); err != nil {
			return nil, err
		}
	}
	if _, err := s.Update(math.MaxInt); err != nil {
		return nil, err
	}
	s.chart, err = survey(level)
	return s, err
}

func hexagon(centre geom.Vec2, radius float64) nav.Polygon {
	corners := make(nav.Polygon, 6)
	for i := range corners {
		corners[i] = centre.Add(geom.Direction(float64(i) * math.Pi / 3).Scale(radius))
	}
	return corners
}

func survey(level *nav.Level) (Chart, error) {
	mesh, err := nav.Build(level, 0)
	if err != nil {
		return Chart{}, err
	}
	chart := Chart{Size: size, Cells: chartCells, Land: make([]bool, chartCells*chartCells)}
	for i := range chart.Land {
		cell := geom.Vec2{X: float64(i%chartCells) + 0.5, Y: float64(i/chartCells) + 0.5}
		_, wet := mesh.Locate(cell.Scale(float64(size) / chartCells))
		chart.Land[i] = !wet
	}
	return chart, nil
}

// findHomes picks two roomy places in the largest body of water, about homeGap apart.
func findHomes(water *nav.Mesh, r *rand.Rand) (homes [2]geom.Vec2, err error) {
	var bodies [][]geom.Vec2
	for range 400 {
		p, ok := water.Random(r)
		if !ok {
			return homes, errNoRoom
		}
		if i := slices.IndexFunc(bodies, func(b []geom.Vec2) bool { return water.Reachable(b[0], p.Pos) }); i >= 0 {
			bodies[i] = append(bodies[i], p.Pos)
		} else {
			bodies = append(bodies, []geom.Vec2{p.Pos})
		}
	}
	places := slices.MaxFunc(bodies, func(a, b []geom.Vec2) int { return len(a) - len(b) })
	slices.SortFunc(places, func(a, b geom.Vec2) int { return cmp.Compare(room(water, b), room(water, a)) })
	places = places[:len(places)/4]
	gap := 0.0
	for i, a := range places {
		for _, b := range places[:i] {
			if d := a.Sub(b).Len(); math.Abs(d-homeGap) < math.Abs(gap-homeGap) {
				homes, gap = [2]geom.Vec2{a, b}, d
			}
		}
	}
	if gap < 2*sight {
		return homes, errNoRoom
	}
	return homes, nil
}

// room returns how far it is to the nearest shore, as seen along twelve rays.
func room(water *nav.Mesh, at geom.Vec2) float64 {
	nearest := float64(sight)
	for i := range 12 {
		hit, _ := water.Raycast(nav.Point{Pos: at}, at.Add(geom.Direction(float64(i)*math.Pi/6).Scale(sight)))
		nearest = min(nearest, hit.At.Pos.Sub(at).Len())
	}
	return nearest
}

// front returns the point that is a share of the way along the lane.
func (s *sea) front(share float64) geom.Vec2 {
	left := share * s.lane.Length
	for i, to := range s.lane.Points[1:] {
		from := s.lane.Points[i]
		length := to.Sub(from).Len()
		if left < length {
			return from.Add(to.Sub(from).Scale(left / length))
		}
		left -= length
	}
	return s.homes[1]
}

// near returns a random point within a radius of a place on the water, from which ships can reach it.
func (s *sea) near(place geom.Vec2, radius float64, r *rand.Rand) geom.Vec2 {
	for range 30 {
		p := place.Add(geom.Direction(r.Float64() * 2 * math.Pi).Scale(radius * math.Sqrt(r.Float64())))
		if _, wet := s.water.Locate(p); wet && s.water.Reachable(place, p) {
			return p
		}
	}
	return place
}
