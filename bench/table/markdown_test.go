package main

import (
	"os"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/internal/tooling/bench"
)

func TestFiguresReplaceTheOldOnesAndNothingElse(t *testing.T) {
	figures := tables([]row{
		{fastestPeer, bench.Figures{CPUPerTick: 30}},
		{"tracks DATA/tracks/a.csv", bench.Figures{CPUPerTick: 2, WorstTick: 1234.5}},
	})
	if want := "| `tracks a.csv` | 2 | 1/15 | 1234 | – |"; !strings.Contains(figures, want) {
		t.Errorf("no %q in\n%s", want, figures)
	}
	if got, err := withFigures("a"+begin+"old"+end+"z", figures); err != nil || got != "a"+begin+figures+end+"z" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := withFigures("a"+end, figures); err == nil {
		t.Error("a document without both marks was accepted")
	}
	text, err := os.ReadFile("../../" + document)
	if err == nil {
		_, err = withFigures(string(text), figures)
	}
	if err != nil {
		t.Error(err)
	}
}
