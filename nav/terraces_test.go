package nav_test

import (
	"math"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

var legend = map[rune]nav.Cell{
	'.': {}, '^': {Height: 4}, '/': {Ramp: true}, '=': {Kind: "road"},
	'H': {Kind: "road", Bridge: &nav.Cell{Height: 4}},
}

func TestTerracesHaveRampsCliffsAndBridges(t *testing.T) {
	level, err := nav.Terraces{CellSize: 4, Legend: legend, Rows: []string{
		".//^^..",
		"...^^..",
		"===HH==",
		"...^^ .",
	}}.Level()
	if err != nil {
		t.Fatal(err)
	}
	ground, err := nav.NewMap(level)
	if err != nil {
		t.Fatal(err)
	}
	mesh, err := ground.Mesh(0)
	if err != nil {
		t.Fatal(err)
	}
	at := func(x, y, z float64) nav.Point { return nav.At(geom.Vec3{X: x, Y: y, Z: z}) }
	if got := mesh.HeightAt(at(6, 14, 0)); math.Abs(got-1) > 1e-9 {
		t.Errorf("a quarter of the way up the ramp, the height is %g", got)
	}
	if under := mesh.PathBetween(at(2, 6, 0), at(26, 6, 0)); under.Status != nav.OK || math.Abs(under.Length-24) > 1e-6 {
		t.Errorf("the way under the bridge is %v, and %g long", under.Status, under.Length)
	}
	// The southern hill is 4 m from the start, but only the ramp and the bridge lead there.
	if over := mesh.PathBetween(at(10, 2, 0), at(14, 2, 4)); over.Status != nav.OK || over.Length < 28 {
		t.Errorf("the way over the bridge is %v, and %g long", over.Status, over.Length)
	}
	if road, gap := ground.KindAt(at(2, 6, 0)), ground.KindAt(at(22, 2, 0)); road != "road" || gap != "" {
		t.Errorf("the road is %q, and the gap %q", road, gap)
	}
}

func TestBadTerracesNameThePlace(t *testing.T) {
	for want, rows := range map[string][]string{
		`lacks the 'x' in row 2, column 3`:          {"...", "..x"},
		"row 2 has 2 cells, but the first has 3":    {"...", ".."},
		"ramp in row 1, column 2 does not lead":     {"./.", "..."},
		"ramp in row 2, column 2 could slope along": {".^.", "./^", "..."},
		"is over 64 cells":                          {"." + strings.Repeat("/", 65) + "^"},
		"over 524288 cells":                         {strings.Repeat(".", 1<<19+1)},
	} {
		if _, err := (nav.Terraces{Rows: rows, Legend: legend}).Level(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
