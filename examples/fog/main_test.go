package main

import (
	"strings"
	"testing"
)

func TestRedLearnsOnlyWhatItMay(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	const want = ` 1 s: scout appears, with ammo 12
 6 s: guard appears, with ammo 0
 6 s: order 2 is refused: that unit is not yours
 8 s: guard fires
12 s: guard is hidden
`
	if out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &out, want)
	}
}
