package track

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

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
			rec, err := Load(path, Options{})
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
	start := time.Date(2024, 5, 13, 0, 0, 0, 0, time.UTC)
	for _, form := range []struct {
		name, header string
		row          func(i int) string
	}{
		{"plain", head, func(i int) string {
			return fmt.Sprintf("%.2f,%d,%.3f,%.3f\n", float64(i/500)*0.04, i%500, float64(i%9973)/100, float64(i%7919)/-100)
		}},
		{"published", "gps_time,van,lon,lat\n", func(i int) string {
			when := start.Add(time.Duration(i) * time.Second).Format("02/01/2006 15:04")
			return fmt.Sprintf("%s,%d,%.5f,%.5f\n", when, i%20, float64(i%9973)/1e4, 50+float64(i%7919)/1e4)
		}},
		{"one stamp", head, func(i int) string { return fmt.Sprintf("0,a,%d,0\n", i) }},
		{"shuffled", head, func(i int) string { return fmt.Sprintf("%d,a,%d,0\n", i*7919%1_200_007, i) }},
	} {
		for _, count := range []int{120_000, 1_200_000} {
			b.Run(form.name+"/"+strconv.Itoa(count), func(b *testing.B) {
				text := []byte(form.header)
				for i := range count {
					text = append(text, form.row(i)...)
				}
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := Read("f", bytes.NewReader(text), Options{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
