//go:build unix

// Command detour compares package nav with Recast and Detour, in CPU time within one run.
// It needs a C++ compiler and Debian's librecast-dev.
//
//	go run ./bench/peers/detour A.map B.map
//
// Beside each map lies A.queries.tsv, with the columns sx, sy, gx, gy and length under a header.
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"text/tabwriter"

	"github.com/dunlin-net/dunlin/bench/peers/internal/recast"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/nav/mapfile"
)

//go:embed driver/driver.cpp
var driverSource string

type query struct {
	from, to geom.Vec2
	length   float64
}

// result has CPU seconds for the build and for all queries, and lengths, negative if incomplete.
type result struct {
	build, queries float64
	lengths        []float64
}

func main() {
	rounds := flag.Int("rounds", 7, "how often the two sides take turns; the best time of each counts")
	monotone := flag.Bool("monotone", false, "use Recast's monotone partitioning instead of its usual watershed")
	flag.Parse()
	if flag.NArg() == 0 || *rounds < 1 {
		fmt.Fprintln(os.Stderr, "usage: detour [-rounds N] [-monotone] FILE.map...")
		os.Exit(2)
	}
	partition := "watershed"
	if *monotone {
		partition = "monotone"
	}
	if err := compare(flag.Args(), *rounds, partition); err != nil {
		fmt.Fprintln(os.Stderr, "detour:", err)
		os.Exit(1)
	}
}

func compare(maps []string, rounds int, partition string) error {
	driver, err := recast.Compile(driverSource)
	if err != nil {
		return err
	}
	defer driver.Remove()

	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "map\tside\tbuild ms\tquery µs\tincomplete\tworst excess")
	buildRatio, queryRatio := 1.0, 1.0
	for _, name := range maps {
		grid, queries, err := load(name)
		if err != nil {
			return err
		}
		ours := result{build: math.Inf(1), queries: math.Inf(1)}
		theirs := ours
		for range rounds {
			a, errA := runNav(grid, queries)
			b, errB := runDetour(driver, partition, grid, queries)
			if err := errors.Join(errA, errB); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			ours, theirs = ours.best(a), theirs.best(b)
		}
		_, _ = fmt.Fprintf(table, "%s\tnav\t%s\n\tDetour\t%s\n", filepath.Base(name), ours.row(queries), theirs.row(queries))
		buildRatio *= math.Pow(ours.build/theirs.build, 1/float64(len(maps)))
		queryRatio *= math.Pow(ours.queries/theirs.queries, 1/float64(len(maps)))
	}
	_, _ = fmt.Fprintf(table, "geometric mean\tnav ÷ Detour\t%.2f\t%.2f\n", buildRatio, queryRatio)
	return table.Flush()
}

func (r result) best(other result) result {
	return result{min(r.build, other.build), min(r.queries, other.queries), other.lengths}
}

func (r result) row(queries []query) string {
	incomplete, worst := 0, 0.0
	for i, length := range r.lengths {
		if length < 0 {
			incomplete++
		} else if queries[i].length > 0 {
			worst = max(worst, length/queries[i].length-1)
		}
	}
	return fmt.Sprintf("%.1f\t%.1f\t%d\t%.1f%%", r.build*1e3, r.queries*1e6/float64(len(queries)), incomplete, worst*100)
}

func load(name string) (*nav.Grid, []query, error) {
	level, err := mapfile.Load(name, nil)
	if err != nil {
		return nil, nil, err
	}
	if level.Grid == nil || len(level.Obstacles) > 0 {
		return nil, nil, fmt.Errorf("%s is not a plain grid", name)
	}
	name = strings.TrimSuffix(name, filepath.Ext(name)) + ".queries.tsv"
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, nil, err
	}
	rows := strings.Split(strings.TrimSpace(string(text)), "\n")[1:]
	if len(rows) == 0 {
		return nil, nil, fmt.Errorf("%s has no queries", name)
	}
	queries := make([]query, len(rows))
	for i, row := range rows {
		q := &queries[i]
		if _, err := fmt.Sscan(row, &q.from.X, &q.from.Y, &q.to.X, &q.to.Y, &q.length); err != nil {
			return nil, nil, fmt.Errorf("%s:%d: %w", name, i+2, err)
		}
	}
	return level.Grid, queries, nil
}

func runNav(grid *nav.Grid, queries []query) (result, error) {
	r := result{lengths: make([]float64, len(queries))}
	runtime.GC()
	began := recast.CPUSeconds()
	mesh, err := nav.Build(&nav.Level{Grid: grid}, 0)
	if err != nil {
		return r, err
	}
	built := recast.CPUSeconds()
	for i, q := range queries {
		r.lengths[i] = -1
		if path := mesh.Path(q.from, q.to); path.Status == nav.OK {
			r.lengths[i] = path.Length
		}
	}
	r.build, r.queries = built-began, recast.CPUSeconds()-built
	return r, nil
}

func runDetour(driver recast.Driver, partition string, grid *nav.Grid, queries []query) (result, error) {
	in := fmt.Appendln(nil, len(queries))
	for _, q := range queries {
		in = fmt.Appendln(in, q.from.X, q.from.Y, q.to.X, q.to.Y)
	}
	numbers, err := driver.Run(grid, in, 2+len(queries), partition)
	if err != nil {
		return result{}, err
	}
	return result{numbers[0], numbers[1], numbers[2:]}, nil
}
