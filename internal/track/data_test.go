package track

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
)

// TestRealRecordings compares every row with what encoding/csv and strconv make of it.
func TestRealRecordings(t *testing.T) {
	dir := os.Getenv("DUNLIN_DATA")
	if dir == "" {
		t.Skip("DUNLIN_DATA is not set")
	}
	for _, name := range []string{"juelich_corridor.csv", "metrica_football.csv", "songdo_vehicles.csv"} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(dir, "tracks", name)
			rec, err := Load(path)
			if err != nil {
				t.Fatal(err)
			}
			checkSound(t, rec)
			byID, points := map[string]Track{}, 0
			for _, track := range rec.Tracks {
				byID[track.ID] = track
				points += len(track.Points)
			}

			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			table, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
			if err != nil || points != len(table)-1 {
				t.Fatalf("%d points from %d lines, %v", points, len(table), err)
			}
			number := func(s string) float64 {
				v, err := strconv.ParseFloat(s, 64)
				if err != nil {
					t.Fatal(err)
				}
				return v
			}
			for _, row := range table[1:] {
				track := byID[row[1]]
				if got := track.At(number(row[0])); got != geom.V(number(row[2]), number(row[3])) {
					t.Fatalf("row %v read as %v", row, got)
				}
			}
		})
	}
}

func BenchmarkRead(b *testing.B) {
	for _, count := range []int{120_000, 1_200_000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			text := []byte(head)
			for i := range count {
				text = fmt.Appendf(text, "%.2f,%d,%.3f,%.3f\n", float64(i/500)*0.04, i%500, float64(i%9973)/100, float64(i%7919)/-100)
			}
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Read("f", bytes.NewReader(text)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
