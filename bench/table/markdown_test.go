package main

import (
	"os"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/internal/tooling/bench"
)

func TestFiguresReplaceTheOldOnesAndNothingElse(t *testing.T) {
	figures := tables([]row{
		{run: fastestPeer, Figures: bench.Figures{CPUPerTick: 30}},
		{run: "tracks DATA/tracks/a.csv", Figures: bench.Figures{CPUPerTick: 2, WorstTick: 1234.5}},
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

func TestEveryTargetHasItsRunsAndCanFail(t *testing.T) {
	verdicts := func(ours, others float64) string {
		var rows []row
		for _, run := range runs {
			v := ours
			if strings.HasPrefix(run, release) || strings.HasPrefix(run, peer) {
				v = others
			}
			if run == crowd+withBands || run == entities || run == clients {
				v *= ours
			}
			rows = append(rows, row{run: run, sockets: sockets{CoreShare: v}, Figures: bench.Figures{
				CPUPerTick: v, BytesPerEntitySecond: v, ServerBytesPerEntity: v, JoinBytesPerEntity: v,
				ClientPerFrame: v, ErrorMean: v, ErrorP99: v, VelocityChangeRMS: v,
			}})
		}
		return targetTable(rows)
	}
	if table := verdicts(1, 100); strings.Contains(table, "not met") {
		t.Errorf("with small figures:\n%s", table)
	}
	if table := verdicts(2000, 1); strings.Contains(table, "| met") {
		t.Errorf("with large figures:\n%s", table)
	}
}
