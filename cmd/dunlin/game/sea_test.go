package game

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/nav/mapfile"
)

func TestLevelsAreFittedTheRightWayUp(t *testing.T) {
	box := func(x0, y0, x1, y1 float64) nav.Polygon {
		return nav.Polygon{{X: x0, Y: y0}, {X: x1, Y: y0}, {X: x1, Y: y1}, {X: x0, Y: y1}}
	}
	// Each is a square whose north-west quarter is land.
	for name, level := range map[string]*nav.Level{
		"grid":    {Grid: &nav.Grid{Width: 2, Height: 2, Blocked: []bool{true, false, false, false}}},
		"outline": {Outline: box(-8, -4, 0, 4), Obstacles: []nav.Polygon{box(-8, -4, -4, 0)}},
		"floor": {Floor: &nav.Floor{
			Vertices: []geom.Vec3{{X: 5, Y: 5, Z: 9}, {X: 7, Y: 5, Z: 9}, {X: 7, Y: 7, Z: 9}, {X: 6, Y: 7, Z: 9}, {X: 6, Y: 6, Z: 9}, {X: 5, Y: 6, Z: 9}},
			Faces:    [][]int{{0, 1, 4, 5}, {1, 2, 3, 4}},
		}},
	} {
		s, err := newSea(level, rand.New(rand.NewPCG(1, 2)))
		must(t, err)
		for i, land := range s.chart.Land {
			if x, y := i%chartCells, i/chartCells; land != (x < chartCells/2 && y >= chartCells/2) {
				t.Fatalf("%s: cell %d, %d is land: %t", name, x, y, land)
			}
		}
		if s.lane.Status != nav.OK || s.lane.Length < homeGap/2 || s.water.Height(s.homes[0]) > 0.01 {
			t.Errorf("%s: the lane is %+v", name, s.lane)
		}
	}
}

func TestALevelWithoutRoomIsRefused(t *testing.T) {
	pond := slices.Repeat([]bool{true}, 400)
	pond[210] = false
	for _, blocked := range [][]bool{pond, slices.Repeat([]bool{true}, 400)} {
		if _, err := newSea(&nav.Level{Grid: &nav.Grid{Width: 20, Height: 20, Blocked: blocked}}, rand.New(rand.NewPCG(1, 2))); !errors.Is(err, errNoRoom) {
			t.Errorf("got %v, want %v", err, errNoRoom)
		}
	}
}

func TestFleetsFightOnRealLevels(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays for minutes of game time")
	}
	dir := os.Getenv("DUNLIN_DATA")
	if dir == "" {
		t.Skip("DUNLIN_DATA is not set")
	}
	files, err := filepath.Glob(filepath.Join(dir, "maps", "*.[mo][ab][pj]"))
	must(t, err)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			level, err := mapfile.Load(file, nil)
			must(t, err)
			m := newMatch(t, Options{Entities: 600, Level: level})
			must(t, m.RunUntil(5*time.Minute, func() bool { return m.fleet(0).Score > 0 && m.fleet(1).Score > 0 }))
		})
	}
}
