package main

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/tooling/cli"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/nav/mapfile"
)

var update = flag.Bool("update", false, "redraw the picture in docs")

func readPicture(t *testing.T, path string) image.Image {
	data, err := os.ReadFile(path)
	must(t, err)
	picture, err := png.Decode(bytes.NewReader(data))
	must(t, err)
	return picture
}

func inkAt(picture image.Image, pixel geom.Vec2) color.Color {
	return color.NRGBAModel.Convert(picture.At(int(pixel.X), int(pixel.Y)))
}

// inkedShare returns how much of a line has an ink.
func inkedShare(picture image.Image, f frame, from, to geom.Vec2, ink color.NRGBA) float64 {
	const samples = 200
	inked := 0
	for i := range samples {
		if inkAt(picture, f.pixel(from.Lerp(to, float64(i)/samples))) == ink {
			inked++
		}
	}
	return float64(inked) / samples
}

func sceneOf(t *testing.T, obj string, queries ...query) *scene {
	level, err := mapfile.Load(writeFile(t, obj), nil)
	must(t, err)
	meshes, err := nav.NewMap(level)
	must(t, err)
	s, err := new(pathCommand).newScene(level, meshes, nav.Agent{})
	must(t, err)
	s.ask(queries)
	return s
}

func TestPathIsDashedOnlyUnderABridge(t *testing.T) {
	s := sceneOf(t, overpass(),
		query{xyz(27, 1, 0), xyz(27, 17, 0)},
		query{xyz(2, 7, 0), xyz(58, 7, 0)}, // one straight line, with both ends on the ground
		query{xyz(8, 12, 0), xyz(52, 12, 0)},
	)
	c, err := s.drawStoreys()
	must(t, err)
	for _, stretch := range []struct {
		name        string
		from, to    geom.Vec2
		least, most float64
	}{
		{"before the bridge", geom.XY(27, 3), geom.XY(27, 5.5), 1, 1},
		{"under it", geom.XY(27, 7.5), geom.XY(27, 11.5), 0.3, 0.7},
		{"over it", geom.XY(4, 7), geom.XY(56, 7), 1, 1},
		{"along its edge", geom.XY(10, 12), geom.XY(50, 12), 1, 1},
	} {
		if got := inkedShare(c, s.frame(pictureSide), stretch.from, stretch.to, pathInks[nav.OK]); got < stretch.least || got > stretch.most {
			t.Errorf("%s, %g of the path is inked", stretch.name, got)
		}
	}
}

func TestPathIsDashedAlongAWallThatTwoStoreysShare(t *testing.T) {
	var o objLevel
	o.slab("floor", xyz(0, 0, 0), xyz(60, 10, 0))
	o.slab("gallery", xyz(20, 0, 3), xyz(30, 10, 3))
	s := sceneOf(t, o.text.String(), query{xyz(5, 10, 0), xyz(55, 10, 0)})
	c, err := s.drawStoreys()
	must(t, err)
	if got := inkedShare(c, s.frame(pictureSide), geom.XY(21, 10), geom.XY(29, 10), pathInks[nav.OK]); got < 0.3 || got > 0.7 {
		t.Errorf("%g of the path is inked", got)
	}
}

func TestPathKeepsToThePanelOfItsDeck(t *testing.T) {
	s := sceneOf(t, carPark(), query{xyz(2, 10, 3), xyz(28, 10, 3)})
	if got := fmt.Sprint(s.bands()); got != "[Heights up to 1.5 Heights from 1.5 to 4.5 Heights above 4.5]" {
		t.Fatalf("the bands are %s", got)
	}
	c, err := s.drawStoreys()
	must(t, err)
	for deck, f := range s.panelFrames(3) {
		if got, want := inkAt(c, f.pixel(geom.XY(15, 3))), newHeightScale(s.level.Floor).ink(3*float64(deck)); got != want {
			t.Errorf("deck %d is %v, want %v", deck, got, want)
		}
		if got := inkedShare(c, f, geom.XY(4, 10), geom.XY(26, 10), pathInks[nav.OK]); got != float64(deck%2) {
			t.Errorf("on deck %d, %g of the path is inked", deck, got)
		}
	}
}

func TestPathPictureShowsSpeeds(t *testing.T) {
	t.Chdir(t.TempDir())
	draw := func(line string) image.Image {
		if status, _, stderr := runPath(t, line+" --png out.png"); status != cli.Done {
			t.Fatal(stderr)
		}
		return readPicture(t, "out.png")
	}
	flat := draw("MARSH --kind mud=S --kind bog=G --speed mud=.5 --speed bog=0")
	for x, want := range map[float64]color.NRGBA{0.7: groundInk, 2.7: slowInk, 4.7: barredInk} {
		if got := inkAt(flat, frameCorner.Add(geom.XY(x, 0.3).Scale(pictureSide/6))); got != want {
			t.Errorf("at x = %g the colour is %v, want %v", x, got, want)
		}
	}
	storeys := draw("OVERPASS --kind mud --kind deck --speed mud=0 --speed deck=2")
	f := sceneOf(t, overpass()).frame(pictureSide)
	if got := inkedShare(storeys, f, geom.XY(25, 9), geom.XY(35, 9), fastInk); got < 0.3 || got > 0.7 {
		t.Errorf("stripes cover %g of the bridge", got)
	}
	if got := inkAt(storeys, f.pixel(geom.XY(45, 16))); got != barredInk {
		t.Errorf("the mud is %v", got)
	}
}

// TestPicture holds the picture in docs/reference/cli.md to what the command draws.
func TestPicture(t *testing.T) {
	const saved = "../../docs/pictures/navigation-storeys.png"
	level := filepath.Join(t.TempDir(), "overpass.obj")
	must(t, os.WriteFile(level, []byte(overpass()), 0o644))
	drawn := level + ".png"
	if *update {
		drawn = saved
	}
	args := append(strings.Fields("path --from 27,2 --to 38,9,4 --radius 0.5 --png"), drawn, level)
	if status, _, stderr := dunlin(t, args...); status != cli.Done {
		t.Fatal(stderr)
	}
	got, want := readPicture(t, drawn), readPicture(t, saved)
	if got.Bounds() != want.Bounds() || differingPixels(got, want) > 200 {
		t.Errorf("%s is out of date: run this test with -update", saved)
	}
}

// differingPixels overlooks slight differences, since processors round the edges of shapes differently.
func differingPixels(a, b image.Image) (n int) {
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			_, greenA, _, _ := a.At(x, y).RGBA()
			_, greenB, _, _ := b.At(x, y).RGBA()
			if max(greenA, greenB)-min(greenA, greenB) > 8<<8 {
				n++
			}
		}
	}
	return n
}
