package main

import (
	"fmt"
	"strings"
	"testing"
)

const form = `after 5 s of flight, the flare is at x = 40
silent buses while one is in a tunnel: 1
the street: %d entities for %d bytes a second
silent buses afterwards: 0
the city: 626 entities for %d bytes a second
the city on a budget: %d entities for %d bytes a second
in the outer half of the city: %d
`

func TestZoomingOutShowsAllAndABudgetThinsEvenly(t *testing.T) {
	var out strings.Builder
	if err := run(&out); err != nil {
		t.Fatal(err)
	}
	var street, streetBytes, cityBytes, thinned, thinnedBytes, outer int
	if _, err := fmt.Sscanf(out.String(), form, &street, &streetBytes, &cityBytes, &thinned, &thinnedBytes, &outer); err != nil {
		t.Fatalf("%v in\n%s", err, &out)
	}
	for claim, holds := range map[string]bool{
		"the street is a small part":         street > 4 && street < 40,
		"a coarse entity costs under a half": 2*cityBytes*street < streetBytes*626,
		"the budget is kept":                 thinnedBytes <= 1100,
		"some are left out":                  thinned > 100 && thinned < 550,
		"the outskirts keep their share":     outer > thinned*2/5 && outer < thinned*3/5,
	} {
		if !holds {
			t.Errorf("it is not so that %s:\n%s", claim, &out)
		}
	}
}
