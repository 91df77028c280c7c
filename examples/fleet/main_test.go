package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestTheFleetGoesRoundTheWreck(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`(?m)^ [0-3] s: the route is .*\{1\d\d 6\d\}`, // through the strait
		`(?m)^ [0-3] s: the engine glows$`,
		`(?m)^1[01] s: the route is .*\{1\d\d 1[56]\d\}`, // round the north
		`s: the route is \[\{2\d\d \d\d\}\]\n.. s: ship 25 has arrived\n$`,
	} {
		if !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("no match for %s in\n%s", want, &out)
		}
	}
}
