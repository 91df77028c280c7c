package e2e

import (
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/transport/sim"
)

var update = flag.Bool("update", false, "redraw the picture in docs")

// The plot's time span in seconds, and its layout in pixels.
const (
	plotSeconds                                = 4
	plotLeft, plotTop, panelWidth, panelHeight = 130, 55, 340, 100
	columnPitch, rowPitch                      = panelWidth + 45, panelHeight + 12
)

// TestPicture holds the plot in docs/reference/smoothing.md to what clients draw.
func TestPicture(t *testing.T) {
	var b strings.Builder
	b.WriteString(`<svg xmlns="http://www.w3.org/2000/svg" width="870" height="635" viewBox="0 0 870 635" font-family="sans-serif" font-size="12">
<rect width="870" height="635" fill="#fff" stroke="#ccc"/>
<path d="M14 20h24" stroke="#bbb" stroke-width="4"/><text x="44" y="24">true</text>
<path d="M14 38h24" stroke="#0072b2" stroke-width="1.5"/><text x="44" y="42">drawn</text>
`)
	for column, title := range []string{"Sideways position, m", "Sideways velocity from frame to frame, m/s"} {
		left := plotLeft + column*columnPitch
		fmt.Fprintf(&b, `<text x="%d" y="42" font-weight="bold">%s</text>`+"\n", left, title)
		for second := range plotSeconds + 1 {
			fmt.Fprintf(&b, `<text x="%d" y="621" text-anchor="middle">%d s</text>`+"\n", left+second*panelWidth/plotSeconds, second)
		}
	}
	for row, mode := range []struct {
		name  string
		style smooth.Style
		parts []any
	}{
		{"extrapolate", smooth.Extrapolated(), nil},
		{"offset", smooth.Offset(), []any{motion.Plain{Distance: 0.1}}},
		{"blend", smooth.Blended(), []any{motion.Plain{}}},
		{"buffer", smooth.Buffered(), nil},
		{"none", smooth.Style{}, nil},
	} {
		truth, drawn := watchRunner(t, mode.style, mode.parts)
		top := plotTop + row*rowPitch
		fmt.Fprintf(&b, `<text x="14" y="%d" font-weight="bold">%s</text>`+"\n", top+panelHeight/2+4, mode.name)
		drawPanel(&b, plotLeft, top, 2, truth[1:], drawn[1:])
		drawPanel(&b, plotLeft+columnPitch, top, 6, frameSpeeds(truth), frameSpeeds(drawn))
	}
	const path = "../../../docs/pictures/smoothing-modes.svg"
	picture := b.String() + "</svg>\n"
	if *update {
		if err := os.WriteFile(path, []byte(picture), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if saved, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(saved), "\r", "") != picture {
		t.Errorf("%s is out of date (%v): run this test with -update", path, err)
	}
}

// watchRunner returns how far to the side a swerving runner is in each frame, truly and as drawn over the bad link.
func watchRunner(t *testing.T, style smooth.Style, parts []any) (truth, drawn []float64) {
	runner := func(s float64) geom.Vec3 { return geom.V(5*s, 1.2*math.Sin(1.9*s)+0.25*math.Sin(4.7*s)) }
	g := newGame(t, &dunlintest.Options{Seed: 1, Server: server.Options{Workers: 1}})
	e := g.spawn(0, 0, parts...)
	g.drive(e, runner)
	c := g.join(sim.Bad())
	g.must(c.SetStyle("unit", style))
	// Every mode shows the same seconds, however long its join took.
	g.run(5*time.Second - g.Network.Now())
	g.AfterFrame = func() {
		truth, drawn = append(truth, runner(g.Now()).Y), append(drawn, seen[motion.Drawn](g, c, e).Position.Y)
	}
	g.run(plotSeconds * time.Second)
	return truth, drawn
}

func frameSpeeds(positions []float64) (speeds []float64) {
	for i, next := range positions[1:] {
		speeds = append(speeds, 60*(next-positions[i]))
	}
	return speeds
}

// drawPanel plots two series on an axis from -reach to reach. What is beyond it stays on the edge.
func drawPanel(b *strings.Builder, left, top int, reach float64, truth, drawn []float64) {
	fmt.Fprintf(b, `<g transform="translate(%d %d)">`+"\n", left, top)
	fmt.Fprintf(b, `<path d="M0 0h%dv%dH0zM0 %dh%[1]d" fill="none" stroke="#ddd"/>`+"\n", panelWidth, panelHeight, panelHeight/2)
	for i, value := range []float64{reach, 0, -reach} {
		fmt.Fprintf(b, `<text x="-5" y="%d" text-anchor="end" fill="#555">%g</text>`+"\n", 9+i*(panelHeight-9)/2, value)
	}
	line := func(values []float64, colour string, width float64) {
		fmt.Fprintf(b, `<path fill="none" stroke="%s" stroke-width="%g" stroke-linejoin="round" d="M`, colour, width)
		for i, v := range values {
			fmt.Fprintf(b, " %.1f %.1f", panelWidth*float64(i)/float64(len(values)-1), panelHeight/2*(1-min(max(v/reach, -1), 1)))
		}
		b.WriteString(`"/>` + "\n")
	}
	line(truth, "#bbb", 4)
	line(drawn, "#0072b2", 1.5)
	b.WriteString("</g>\n")
}
