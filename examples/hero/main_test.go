package main

import (
	"strings"
	"testing"
)

const want = `in the frame of the key, the hero has moved: on screen true, on the server false
corrections after a run of 10 m: 0
corrections after a push of 2.0 m: 1, at most 0.2 m in a frame
the server sees a hit at 18 m, though the zombie is 1 m further on
the zombie is destroyed
`

func TestOutput(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil || out.String() != want {
		t.Fatalf("it gave %v, and printed\n%swant\n%s", err, &out, want)
	}
}
