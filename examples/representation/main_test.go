package main

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const want = ` 1 s: instances of hull.glb: 1
 6 s: no sloop can be spawned yet
 6 s: sloop 1 is spawned
 6 s: sloop 1 is painted as Knot
 6 s: sloop 1 is shown light, at x = -47
 6 s: instances of hull.glb: 0
 9 s: sloop 1 is shown full, at x = -20
14 s: sloop 1 is shown light, at x = 32
17 s: sloop 1 is hidden
17 s: instances of hull.glb: 1
19 s: instances of hull.glb: 2
23 s: instances of hull.glb: 1
24 s: sloop 1 is painted as Stint
24 s: sloop 1 is shown light, at x = -50
24 s: instances of hull.glb: 0
26 s: sloop 1 is hidden
26 s: instances of hull.glb: 1
28 s: sloop 1 is painted as Stint
28 s: sloop 1 is shown full, at x = -9
28 s: instances of hull.glb: 0
31 s: sloop 1 is hidden
31 s: sloop 1 is released
`

// Times and places are rounded, so a frame more or less can change them by one.
var rounded = regexp.MustCompile(`(?m)^ ?(\d+) s|x = (-?\d+)`)

func TestOutput(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	got := out.String()
	if rounded.ReplaceAllString(got, "") != rounded.ReplaceAllString(want, "") {
		t.Fatalf("it printed\n%swant\n%s", got, want)
	}
	wanted := numbers(want)
	for i, n := range numbers(got) {
		if math.Abs(n-wanted[i]) > 1 {
			t.Errorf("it printed %v in place of %v:\n%s", n, wanted[i], got)
		}
	}
}

func numbers(text string) (all []float64) {
	for _, match := range rounded.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.ParseFloat(match[1]+match[2], 64) // the pattern admits only numbers
		all = append(all, n)
	}
	return all
}
