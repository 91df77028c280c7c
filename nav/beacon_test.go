package nav_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/nav"
)

// A field makes no use of landmarks, and so can judge them.
func TestLandmarksKnowTheirDistances(t *testing.T) {
	checked := 0
	seeds(t, 30, func(r *rand.Rand) {
		m := build(t, randomPlacing(r).level(randomScene(r, 8)), 0)
		for range 10 {
			from, ok := m.Random(r)
			if !ok || !m.Guided() {
				return
			}
			field := fieldTo(m, from.Pos)
			for landmark, got := range m.Landmarks(from) {
				path := field.Path(nav.Point{Pos: landmark}, nil)
				if path.Status != nav.OK { // it is another island's
					continue
				}
				checked++
				if math.Abs(got-path.Length) > 1e-6*path.Length {
					t.Fatalf("%v is %g from the landmark at %v, want %g", from.Pos, got, landmark, path.Length)
				}
			}
		}
	})
	if checked < 500 {
		t.Errorf("only %d distances were checked", checked)
	}
}
