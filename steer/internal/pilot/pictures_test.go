package pilot

import (
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

var update = flag.Bool("update", false, "redraw the pictures in docs")

// TestPictures holds the pictures in docs/reference/ships.md to what the pilot does.
func TestPictures(t *testing.T) {
	for m, c := range map[Manoeuvre]struct {
		file string
		goal geom.Vec2
	}{
		FullSpeed: {"full-speed.svg", geom.Vec2{X: 14, Y: 17}},
		SlowDown:  {"slow-down.svg", geom.Vec2{X: -1, Y: 7}},
		OnTheSpot: {"on-the-spot.svg", geom.Vec2{X: -5, Y: 1.5}},
	} {
		p := Pilot{Limits: Limits{5, 2, math.Pi / 3}}
		plan := p.Steer(&motion.Leg{Speed: 5}, geom.Vec2{}, c.goal, false)
		if plan.Manoeuvre != m {
			t.Errorf("%s shows manoeuvre %d", c.file, plan.Manoeuvre)
		}
		path, picture := "../../../docs/pictures/ships-"+c.file, draw(plan)
		if *update {
			if err := os.WriteFile(path, []byte(picture), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if saved, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(saved), "\r", "") != picture {
			t.Errorf("%s is out of date (%v): run this test with -update", path, err)
		}
	}
}

// draw shows a plan's track, coloured by what the engine does, and the ship every half second.
func draw(plan *Plan) string {
	var route motion.Route
	plan.Commit(&route)
	pixel := func(at geom.Vec3) string { return fmt.Sprintf("%.1f %.1f", 85+11*at.X, 235-11*at.Y) }
	var b strings.Builder
	b.WriteString(`<svg xmlns="http://www.w3.org/2000/svg" width="270" height="270" viewBox="0 0 270 270" font-family="sans-serif" font-size="12">` + "\n")
	b.WriteString(`<rect width="270" height="270" fill="#fff" stroke="#ccc"/>` + "\n")
	legs := route.Legs()
	for i, leg := range legs[:len(legs)-1] {
		colour := "#777"
		if leg.Accel > 0 {
			colour = "#0072b2"
		} else if leg.Accel < 0 {
			colour = "#d55e00"
		}
		fmt.Fprintf(&b, `<path fill="none" stroke-width="3" stroke="%s" d="M`, colour)
		for step := range 17 {
			b.WriteString(" " + pixel(leg.PositionAt(leg.Start+(legs[i+1].Start-leg.Start)*float64(step)/16)))
		}
		b.WriteString(`"/>` + "\n")
	}
	for time := 0.0; time < plan.Duration(); time += 0.5 {
		leg, _ := route.At(time)
		fmt.Fprintf(&b, `<path d="M7 0-4 4-4-4z" fill="#fff" stroke="#222" transform="translate(%s) rotate(%d)"/>`+"\n",
			pixel(leg.PositionAt(time)), int(math.Round(-leg.HeadingAt(time)*180/math.Pi)))
	}
	fmt.Fprintf(&b, `<circle r="10" fill="none" stroke="#009e73" stroke-width="2" transform="translate(%s)"/>`+"\n", pixel(plan.end.Position))
	fmt.Fprintf(&b, `<path d="M12 32v4h55v-4" fill="none" stroke="#222"/><text x="28" y="28">5 m</text><text x="258" y="22" text-anchor="end">%.1f s</text>`+"\n</svg>\n", plan.Duration())
	return b.String()
}
