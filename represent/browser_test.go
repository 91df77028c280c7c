//go:build unix

package represent_test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// peer is web/bench/frame.ts: a client in another process, whose frames and packets pass through pipes.
type peer struct {
	conn transport.Conn
	to   *json.Encoder
	from *json.Decoder
}

type peerPacket struct {
	Data   []byte
	Waited float64
}

type peerFrame struct {
	Sent               [][]byte
	Micros, Garbage    float64
	Instances, Enabled int
}

func startPeer(b *testing.B, script string, conn transport.Conn) *peer {
	node := exec.Command("node", script)
	node.Stderr = os.Stderr
	to, from := must(node.StdinPipe()), must(node.StdoutPipe())
	check(node.Start())
	b.Cleanup(func() {
		check(to.Close())
		check(node.Wait())
	})
	return &peer{conn, json.NewEncoder(to), json.NewDecoder(bufio.NewReader(from))}
}

func (p *peer) frame(now float64) (f peerFrame) {
	arrived := []peerPacket{}
	for packet := must(p.conn.Receive()); packet.Data != nil; packet = must(p.conn.Receive()) {
		arrived = append(arrived, peerPacket{slices.Clone(packet.Data), 1000 * packet.Waited.Seconds()})
	}
	check(p.to.Encode(map[string]any{"Now": now, "Arrived": arrived}))
	check(p.from.Decode(&f))
	for _, data := range f.Sent {
		check(p.conn.Send(data))
	}
	return f
}

// BenchmarkBrowserFrame has the TypeScript client show the crowd of BenchmarkFrame beside the
// Go client, in turn, each over a bad link of its own. "npm run bench" in web/ runs it.
func BenchmarkBrowserFrame(b *testing.B) {
	const n, mostRatio, mostGarbage = 50_000, 3, 256
	script := os.Getenv("DUNLIN_BROWSER_BENCH")
	if script == "" {
		b.Skip(`run it with "npm run bench" in web/`)
	}
	var own, other stopwatch
	var last peerFrame
	var garbage, frames float64
	c := newCrowd(b, n, sim.Bad(), own.time)
	p, ownFrame := startPeer(b, script, c.harness.Network.Path(sim.Bad()).Dial()), c.harness.AfterFrame
	c.harness.AfterFrame = func() {
		ownFrame()
		last = p.frame(c.harness.Now())
		other.lap += time.Duration(last.Micros) * time.Microsecond
		garbage, frames = garbage+last.Garbage, frames+1
	}
	// V8 compiles a function that runs once a frame only after some thousand frames.
	check(c.harness.Run(time.Minute))
	own, other, garbage, frames = stopwatch{}, stopwatch{}, 0, 0
	enabled := last.Enabled
	for b.Loop() {
		check(c.harness.Run(50 * time.Millisecond))
		own.next()
		other.next()
	}
	if last.Instances < n-8 || last.Instances > n || last.Enabled == enabled {
		b.Fatalf("%d of %d entities are instances, and %d actors were enabled", last.Instances, n, last.Enabled-enabled)
	}
	ratio := other.median() / own.median()
	b.ReportMetric(own.median()/3/1e6, "go-ms/frame")
	b.ReportMetric(other.median()/3/1e6, "ts-ms/frame")
	b.ReportMetric(ratio, "x-go")
	b.ReportMetric(garbage/frames, "ts-B/frame")
	b.ReportMetric(0, "ns/op")
	if ratio > mostRatio || garbage/frames > mostGarbage {
		b.Errorf("a frame costs %.2f times Go's and makes %.0f bytes of garbage; the targets are %d and %d",
			ratio, garbage/frames, mostRatio, mostGarbage)
	}
}
