package csharp_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
)

type sample struct {
	time float64
	at   geom.Vec2
}

// tracksOf reads rows of t, id, x and y.
func tracksOf(table []byte) map[string][]sample {
	tracks := map[string][]sample{}
	number := func(text string) float64 { return must(strconv.ParseFloat(text, 64)) }
	for _, row := range must(csv.NewReader(bytes.NewReader(table)).ReadAll())[1:] {
		tracks[row[1]] = append(tracks[row[1]], sample{number(row[0]), geom.XY(number(row[2]), number(row[3]))})
	}
	return tracks
}

// errorsOf returns the distances of what was watched from the truth, in rising order.
func errorsOf(watched []byte, truth map[string][]sample) (distances []float64) {
	for id, samples := range tracksOf(watched) {
		track := truth[id]
		for _, s := range samples {
			i, _ := slices.BinarySearchFunc(track, s.time, func(each sample, time float64) int { return cmp.Compare(each.time, time) })
			if i > 0 && i < len(track) {
				before, after := track[i-1], track[i]
				distances = append(distances, before.at.Lerp(after.at, (s.time-before.time)/(after.time-before.time)).Dist(s.at))
			}
		}
	}
	slices.Sort(distances)
	return distances
}

// watchTogether returns what each of some programs prints while all watch one server.
func watchTogether(t *testing.T, address, duration string, programs ...[]string) (printed [][]byte) {
	t.Helper()
	var waits []func() []byte
	for _, program := range programs {
		var out bytes.Buffer
		c := command(t, program, address, "--for", duration)
		c.Stdout, c.Stderr = &out, os.Stderr
		check(c.Start())
		waits = append(waits, func() []byte {
			check(c.Wait())
			return out.Bytes()
		})
	}
	for _, wait := range waits {
		printed = append(printed, wait())
	}
	return printed
}

func writeRecording(t *testing.T, rows string) string {
	path := filepath.Join(t.TempDir(), "recording.csv")
	check(os.WriteFile(path, []byte("t,id,x,y\n"+rows), 0o666))
	return path
}

func circles(t *testing.T) string {
	var rows strings.Builder
	for step := range 1500 {
		for id := range 20 {
			at := geom.Direction(float64(step)/25 + float64(id)).Scale(3)
			fmt.Fprintf(&rows, "%.2f,%d,%.3f,%.3f\n", float64(step)/25, id, at.X, at.Y)
		}
	}
	return writeRecording(t, rows.String())
}

func TestWatchFollowsRecordingsAsCloselyAsGo(t *testing.T) {
	both := runtimes(t)
	dunlin, recordings := goProgram(t, "cmd/dunlin"), []string{circles(t)}
	if data := os.Getenv("DUNLIN_DATA"); data != "" {
		recordings = append(recordings, must(filepath.Glob(filepath.Join(data, "tracks", "*.csv")))...)
	}
	for _, recording := range recordings {
		t.Run(filepath.Base(recording), func(t *testing.T) {
			truth := tracksOf(must(os.ReadFile(recording)))
			printed := watchTogether(t, serve(t, dunlin, "play", recording), "8s", append(dunlin, "watch"), both[0].watch, both[1].watch)
			var medians [3]float64
			for i, name := range []string{"go", both[0].name, both[1].name} {
				errors := errorsOf(printed[i], truth)
				medians[i] = errors[len(errors)/2]
				t.Logf("%s: %d rows, median %.4f m, p99 %.4f m", name, len(errors), medians[i], errors[len(errors)*99/100])
			}
			// They start and draw at other moments, and so do not see quite the same.
			if math.Max(medians[1], medians[2]) > 1.25*medians[0]+0.005 {
				t.Error("C# is further off")
			}
		})
	}
}

func TestWatchPrintsTheSameCSV(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		var rows strings.Builder
		for i, id := range []string{"-7", "=1+1", `"Ng, ""Bo"""`, "anna", "é😀", "\uffee", "a\x1b[2Jb", "10", "9"} {
			fmt.Fprintf(&rows, "0,%s,%d.5,-0.00001\n100,%[1]s,%[2]d.5,-0.00001\n", id, 500_000+i)
		}
		dunlin := goProgram(t, "cmd/dunlin")
		printed := watchTogether(t, serve(t, dunlin, "play", writeRecording(t, rows.String())), "1s", append(dunlin, "watch"), r.watch)
		var frames [2][]string
		for i := range frames {
			lines := strings.Split(string(printed[i]), "\n")
			for _, line := range append(lines[:1], lines[len(lines)-10:]...) {
				time, rest, _ := strings.Cut(line, ",")
				_, fraction, _ := strings.Cut(time, ".")
				frames[i] = append(frames[i], fmt.Sprint(len(fraction), rest))
			}
		}
		if !slices.Equal(frames[0], frames[1]) {
			t.Errorf("Go ends with\n%q, and C# with\n%q", frames[0], frames[1])
		}
	})
}

func TestHowWatchEnds(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		for words, args := range map[string][]string{"address is missing": nil, "positive duration": {"localhost:1", "--for", "8"}, "HOST:PORT": {"localhost"}} {
			c := command(t, r.watch, args...)
			if printed, _ := output(c); c.ProcessState.ExitCode() != 2 || !strings.Contains(printed, words) {
				t.Errorf("with %q it ends with %v, and prints %q", args, c.ProcessState, printed)
			}
		}
		piped := command(t, r.watch, serve(t, goProgram(t, "cmd/dunlin"), "play", circles(t), "--loop"))
		pipe := must(piped.StdoutPipe())
		check(piped.Start())
		must(pipe.Read(make([]byte, 1)))
		check(pipe.Close())
		if err := piped.Wait(); err != nil {
			t.Errorf("when its reader has gone, it ends with %v", err)
		}
	})
}
