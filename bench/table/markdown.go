package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/dunlin-net/dunlin/internal/tooling/bench"
)

type row struct {
	run string
	bench.Figures
	sockets
}

// sockets are the figures of bench/soak and bench/idle.
type sockets struct {
	CoreShare    float64 `json:"core_share"`
	MostShedding int     `json:"most_shedding"`
	Floor        struct {
		CoreShare float64 `json:"core_share"`
	} `json:"floor"`
}

const begin, end = "<!-- make bench: begin -->\n", "<!-- make bench: end -->"

// withFigures replaces what stands between the document's two marks.
func withFigures(text, figures string) (string, error) {
	before, rest, _ := strings.Cut(text, begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return "", fmt.Errorf("%s lacks the marks %q and %q", document, begin, end)
	}
	return before + begin + figures + end + after, nil
}

func hardware() string {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // other systems have none
	if name := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); name != nil {
		processor = string(name[1])
	}
	return fmt.Sprintf("Measured on %d cores of %s, under %s, with %s.", runtime.NumCPU(), processor, runtime.GOOS, runtime.Version())
}

var folders = regexp.MustCompile(data + `/\w+/`)

func name(run string) string { return "`" + folders.ReplaceAllString(run, "") + "`" }

func tables(rows []row) string {
	p := rows[slices.IndexFunc(rows, func(r row) bool { return r.run == fastestPeer })].CPUPerTick
	cost := head("CPU, ms", "Share of P", "Worst tick, ms", "Wall, ms", "Game, ms", "Allocations", "kB per client", "B per entity")
	quality := head("B per entity and s", "Join, B", "Busiest client, kB/s", "Mean error, cm", "p99, cm", "p99, px", "Wrong")
	for _, r := range rows {
		if r.CPUPerTick == 0 || strings.HasPrefix(r.run, release) && strings.HasSuffix(r.run, badLink) {
			continue // only the targets need it
		}
		name, share := name(r.run), number(r.CPUPerTick/p)
		if r.CPUPerTick < p {
			share = "1/" + number(p/r.CPUPerTick)
		}
		cost += line(name, number(r.CPUPerTick), share, number(r.WorstTick), number(r.WallPerTick), number(r.SimPerTick),
			number(r.AllocsPerTick), number(r.ServerBytesPerClient/1000), number(r.ServerBytesPerEntity))
		quality += line(name, number(r.BytesPerEntitySecond), number(r.JoinBytesPerEntity), number(r.MostBytesPerSecond/1000),
			number(100*r.ErrorMean), number(100*r.ErrorP99), number(r.ErrorP99Pixels), strconv.Itoa(r.WrongEntities))
	}
	return cost + "\n" + quality
}

func head(names ...string) string {
	return line("Run", names...) + "|---|" + strings.Repeat("--:|", len(names)) + "\n"
}

func line(first string, cells ...string) string {
	return "| " + first + " | " + strings.Join(cells, " | ") + " |\n"
}

// number gives three digits, or a dash for a figure that is zero or was not measured.
func number(v float64) string {
	switch {
	case v <= 0:
		return "–"
	case v >= 999.5:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 3, 64)
}
