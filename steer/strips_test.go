package steer_test

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer"
	"github.com/dunlin-net/dunlin/transport/sim"
)

var update = flag.Bool("update", false, "draw the strips of docs/armies")

// scene is a fight or a march that a client films over the bad link.
type scene struct {
	name string
	grid *nav.Grid
	// The camera shows a square from a corner on, at some seconds.
	corner  geom.Vec2
	side    float64
	seconds []float64
	stage   func(set *set)
}

// set is a server with steering, and how to draw each of its units.
type set struct {
	*port
	radii, colours map[ecs.Entity]float64
}

func (s *set) army(at geom.Vec2, n int, unit any, radius float64, team audience.Team, parts ...any) []ecs.Entity {
	return s.place(block(at, n, 3*radius), unit, radius, team, parts...)
}

func (s *set) place(places []geom.Vec2, unit any, radius float64, team audience.Team, parts ...any) []ecs.Entity {
	kind, first := must(s.Server.Define(fmt.Sprint("kind ", len(s.ships)), append(parts, unit, steer.Separate{}, team)...)), len(s.ships)
	for _, at := range places {
		e := s.Server.Spawn(kind, at.XYZ())
		s.ships, s.radii[e], s.colours[e] = append(s.ships, e), radius, float64(team)+2*float64(min(first, 1))
	}
	return s.ships[first:]
}

var scenes = []scene{
	{"ramp", wall(56, 64), xy(60, 5), 110, []float64{7, 16, 45, 100}, func(s *set) {
		must(s.Move(s.army(xy(50, 60), 500, tank, 1, 1), xy(150, 60), &steer.Order{Spacing: 3}))
	}},
	{"door", wall(59, 61), xy(80, 40), 40, []float64{6, 14, 45, 85}, func(s *set) {
		s.army(xy(70, 60), 500, man, 0.4, 1, steer.Chase{})
		s.world.Spawn(nil, motion.Position{Vec3: geom.V(150, 60)}, steer.Quarry{})
	}},
	{"front", wall(55, 65), xy(65, 25), 70, []float64{4, 7, 10, 25}, func(s *set) {
		must(s.Move(s.army(xy(55, 60), 120, tank, 1, 1), xy(160, 60), nil))
		must(s.Move(s.army(xy(145, 60), 120, tank, 1, 2), xy(40, 60), nil))
	}},
	{"friends", wall(55, 65), xy(65, 25), 70, []float64{7, 14, 24, 36}, func(s *set) {
		must(s.Move(s.army(xy(55, 60), 120, tank, 1, 1), xy(170, 60), nil))
		must(s.Move(s.army(xy(145, 60), 120, tank, 1, 1), xy(30, 60), nil))
	}},
	{"hold", wall(56, 64, 90, 98), xy(65, 40), 70, []float64{5, 9, 15, 26}, func(s *set) {
		s.Hold(s.place([]geom.Vec2{xy(99, 57), xy(99, 59), xy(99, 61), xy(99, 63)}, tank, 1, 2)...)
		must(s.Move(s.army(xy(65, 60), 80, tank, 1, 1), xy(125, 60), &steer.Order{Spacing: 2.5}))
	}},
	{"giant", room(200, 120, 1), xy(65, 25), 70, []float64{3, 6, 9, 13}, func(s *set) {
		s.army(xy(100, 60), 1, steer.Ship{MaxSpeed: 2, Accel: 1, TurnRate: 0.2, Radius: 10}, 10, 1)
		must(s.Move(s.army(xy(65, 60), 25, tank, 1, 1), xy(128, 60), nil))
	}},
	{"siege", room(200, 120, 1), xy(80, 40), 40, []float64{5, 8, 12, 30}, func(s *set) {
		fort := s.army(xy(105, 60), 1, steer.Ship{MaxSpeed: 1, Accel: 1, TurnRate: 1, Radius: 6}, 6, 2)[0]
		must(s.Approach(s.army(xy(78, 60), 90, man, 0.4, 1), fort, 2, nil))
	}},
	{"together", wall(57, 63), xy(65, 25), 70, []float64{10, 17, 25, 45}, func(s *set) {
		s.army(xy(45, 60), 9, tank, 1, 1, steer.Role{Rank: -1})
		s.army(xy(58, 60), 55, man, 0.4, 1)
		must(s.Move(s.ships, xy(120, 60), &steer.Order{Together: true, Shape: steer.Wedge, Spacing: 2.4}))
	}},
}

const frameSize = 240

var palette = color.Palette{
	color.White, color.RGBA{R: 40, G: 100, B: 200, A: 255}, color.RGBA{R: 210, G: 60, B: 50, A: 255},
	color.RGBA{R: 30, G: 160, B: 150, A: 255}, color.RGBA{R: 210, G: 60, B: 50, A: 255}, color.Gray{Y: 110}, color.Black,
}

const wallColour, inkColour = 5, 6

// draw paints a frame of a strip, and returns how many units are drawn within a wall by more than half of their radius.
func (s *set) draw(strip *image.Paletted, frame int, c *dunlintest.Client, sc *scene) (sunk int) {
	scale, left := frameSize/sc.side, frame*(frameSize+1)
	for y := range frameSize {
		strip.SetColorIndex(left+frameSize, y, inkColour)
		for x := range frameSize {
			if inWall(sc.grid, sc.corner.Add(xy(float64(x), float64(y)).Scale(1/scale)), 1e-9) {
				strip.SetColorIndex(left+x, y, wallColour)
			}
		}
	}
	for _, e := range s.ships {
		at := ecs.Get[motion.Drawn](c.World(), c.Entity(s.Server.ID(e))).Position.XY()
		if inWall(sc.grid, at, s.radii[e]/2) {
			sunk++
		}
		middle, radius := at.Sub(sc.corner).Scale(scale), s.radii[e]*scale
		for y := max(0, int(middle.Y-radius)); y < min(frameSize, int(middle.Y+radius+1)); y++ {
			for x := max(0, int(middle.X-radius)); x < min(frameSize, int(middle.X+radius+1)); x++ {
				if middle.Dist(xy(float64(x)+0.5, float64(y)+0.5)) < radius-0.3 {
					strip.SetColorIndex(left+x, y, uint8(s.colours[e]))
				}
			}
		}
	}
	return sunk
}

// TestStrips checks that hardly any unit is drawn in a wall. With -update it saves the pictures.
func TestStrips(t *testing.T) {
	for _, sc := range scenes {
		if !*update && sc.seconds[3] > 40 {
			continue
		}
		t.Run(sc.name, func(t *testing.T) {
			s := &set{newPort(t, sc.grid, 10, frigate, nil), map[ecs.Entity]float64{}, map[ecs.Entity]float64{}}
			sc.stage(s)
			c, strip := s.join(sim.Bad()), image.NewPaletted(image.Rect(0, 0, len(sc.seconds)*(frameSize+1)-1, frameSize), palette)
			for frame, at := range sc.seconds {
				s.ok(s.Run(time.Duration(max(0, at-s.Now()) * float64(time.Second))))
				if sunk := s.draw(strip, frame, c, &sc); sunk > len(s.ships)/50 {
					t.Errorf("at %g s, %d are drawn in a wall", at, sunk)
				}
			}
			if *update {
				var file bytes.Buffer
				s.ok(png.Encode(&file, strip))
				s.ok(os.WriteFile(filepath.Join("..", "docs", "pictures", "armies-"+sc.name+".png"), file.Bytes(), 0o600))
			}
		})
	}
}
