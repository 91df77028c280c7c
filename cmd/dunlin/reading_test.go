package main

import (
	"math"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/internal/tooling/cli"
)

const (
	vans = "row,van,gps_time,Longitude,Latitude\n" +
		"1,V7,27/02/2026 08:15,-1.5,53.800\n2,V7,27/02/2026 08:15,-1.5,53.801\n" +
		"3,V7,27/02/2026 08:16,,\n4,V7,27/02/2026 08:17,-1.5,53.805\n"
	frames = "id,x,y,frame\n0,412.5,230.0,1\n0,413.6,230.4,2\n"
	// ivan is "Иван" in windows-1251.
	ivan = "\xc8\xe2\xe0\xed"
)

// playNoting is play for a recording that has notes, which it returns.
func playNoting(t *testing.T, recording string, flags ...string) (address, notes string) {
	t.Helper()
	p := start(t, append([]string{"play", writeFile(t, recording), "--listen", ":0"}, flags...)...)
	t.Cleanup(p.interrupt)
	for !strings.Contains(notes, "http://") {
		notes += p.line(p.log) + "\n"
	}
	return strings.TrimPrefix(p.line(p.out), "listening on "), notes
}

func TestPlayProjectsDegreesAndSaysWhatItDid(t *testing.T) {
	t.Parallel()
	address, notes := playNoting(t, vans)
	for _, want := range []string{`id is "van"`, "longitude -1.5, latitude 53.802", "2 rows share a time stamp", "1 row has no position"} {
		if !strings.Contains(notes, want) {
			t.Errorf("%q is not in %s", want, notes)
		}
	}
	// The van starts 222.6 m south of the origin, and takes 30 s for half of that.
	closest := math.Inf(1)
	for _, row := range watch(t, address) {
		north := -222.6 + 111.3*number(t, row[0])/30
		closest = min(closest, math.Hypot(number(t, row[2]), number(t, row[3])-north))
	}
	if closest > 0.3 {
		t.Errorf("the best frame is %g m off", closest)
	}
}

func TestPlayTakesAnEncodingAndASpeed(t *testing.T) {
	t.Parallel()
	address, _ := playNoting(t, "t,id,x,y\n0,"+ivan+",0,0\n1000000,"+ivan+",100000,0\n", "--encoding", "windows-1251", "--speed", "10")
	closest := math.Inf(1)
	for _, row := range watch(t, address) {
		if row[1] != "Иван" {
			t.Fatalf("the id is %q", row[1])
		}
		closest = min(closest, math.Abs(number(t, row[2])-number(t, row[0])))
	}
	if closest > 0.15 {
		t.Errorf("the best frame is %g m off", closest)
	}
}

func TestFlagsForReading(t *testing.T) {
	files := map[string]string{
		"VANS":    writeFile(t, vans),
		"FRAMES":  writeFile(t, frames),
		"DATES":   writeFile(t, "wann,wer,ost,nord\n01/02/2024,a,0,0\n02/02/2024,a,900,0\n"),
		"IVAN":    writeFile(t, "t,id,x,y\n0,"+ivan+",0,0\n30,"+ivan+",5,5\n"),
		"LEVEL":   writeFile(t, "type octile\n# "+ivan+"\nheight 40\nwidth 40\nmap\n"+strings.Repeat(strings.Repeat(".", 40)+"\n", 40)),
		"XML":     writeFile(t, `<?xml version="1.0" encoding="windows-1251"?><map width="9" height="9" tilewidth="8" tileheight="8"><objectgroup id="1" name="`+ivan+`"/></map>`),
		"QUERIES": writeFile(t, "1,1,4,5,"+ivan+"\n"),
	}
	const (
		tracks  = "bench --entities 2 --seconds 0.05 tracks "
		columns = " --time wann --id wer --x ost --y nord"
	)
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{tracks + "VANS", cli.Done, "2 rows share a time stamp"},
		{tracks + "FRAMES", cli.Failed, "--fps"},
		{tracks + "FRAMES --fps 25", cli.Done, `t is "frame" at 25 frames a second`},
		{tracks + "FRAMES --fps 0", cli.Usage, "--fps is 0"},
		{tracks + "DATES", cli.Failed, `the columns are "wann", "wer", "ost", "nord"`},
		{tracks + "DATES" + columns, cli.Failed, "--day-first or --month-first"},
		{tracks + "DATES --month-first" + columns, cli.Done, `x is "ost"`},
		{tracks + "DATES --month-first --day-first", cli.Usage, "--day-first"},
		{tracks + "IVAN --encoding cp1251", cli.Done, "wrong_entities"},
		{"bench crowd --fps 25", cli.Usage, "for tracks"},
		{"bench fleet --map LEVEL", cli.Failed, "run.csv:2: the bytes of this line"},
		{"bench fleet --map LEVEL --encoding cp1251 --entities 2 --seconds 0.05", cli.Done, "wrong_entities"},
		{"play IVAN", cli.Failed, "run.csv:2: the bytes of this line do not fit the encoding UTF-8; name the right one with --encoding"},
		{"play IVAN --encoding klingon", cli.Usage, "klingon"},
		{"play FRAMES --fps NaN", cli.Usage, "--fps is NaN"},
		{"play FRAMES --speed 0", cli.Usage, "--speed is 0"},
		{"path XML --blocked Иван --from 1,1 --to 4,5", cli.Done, "ok 5.0"},
		{"path XML --blocked Иван --queries QUERIES", cli.Failed, "--encoding"},
		{"path LEVEL --queries QUERIES --encoding cp1251", cli.Done, "ok 5.0"},
	} {
		if status, stdout, stderr := dunlin(t, expand(c.line, files)...); status != c.status || !strings.Contains(stdout+stderr, c.want) {
			t.Errorf("dunlin %s: status %d, error %q; want status %d and %q", c.line, status, stderr, c.status, c.want)
		}
	}
}
