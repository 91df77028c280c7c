package replay

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// exercise inspects a file, and serves it to a client with each of the controls. It returns why that client's session ended.
func exercise(t *testing.T, file []byte) error {
	report, err := examine(t, file)
	if err != nil {
		return nil
	}
	if parts := report.HeaderBytes + report.FrameBytes + report.KeyframeBytes; parts > report.Size || report.Length < 0 {
		t.Fatalf("report %+v", report)
	}
	r, err := newReader(bytes.NewReader(file), int64(len(file)), smallLimit)
	must(t, err)
	p, err := newPlayback(r, &PlayOptions{Logger: quiet()})
	if err != nil {
		return nil
	}
	defer func() { must(t, p.server.Close()) }()
	network := sim.New(1)
	p.server.Listen(network)
	c, err := client.New(nil, network.Path(sim.Perfect()), nil)
	must(t, err)
	for step := range 16 {
		switch step {
		case 4:
			must(t, p.SetSpeed(MaxSpeed))
		case 9:
			must(t, p.SetSpeed(0.3))
			p.SeekTo(report.Length * 3 / 4)
		case 13:
			p.SetPaused(true)
			p.SeekTo(0)
		}
		must(t, p.server.Step())
		if s := p.Status(); s.Time < 0 || s.Time > s.Length+time.Microsecond {
			t.Fatalf("status %+v", s)
		}
		network.Advance(r.format.Time(1))
		err = c.Update(time.Unix(0, 0).Add(network.Now()))
	}
	return err
}

// FuzzFile changes the bytes of a file, which mostly tries the container.
func FuzzFile(f *testing.F) {
	file, err := os.ReadFile(version1)
	must(f, err)
	f.Add(file)
	f.Add(file[:len(file)/2])
	f.Fuzz(func(t *testing.T, file []byte) { _ = exercise(t, file) })
}

// FuzzContents changes what lies behind the checksums and the compression.
func FuzzContents(f *testing.F) {
	file, err := os.ReadFile(version1)
	must(f, err)
	head, blocks := unpack(f, file)
	f.Add(head, blocks[0], blocks[1], blocks[2], blocks[3])
	f.Add(head, blocks[0], []byte{}, blocks[2], crowd(20, 3, 1, 1))
	f.Fuzz(func(t *testing.T, head, a, b, c, d []byte) {
		// Values are passed on unread, so a client may refuse those of the two types that it knows, but nothing else.
		if err := exercise(t, forge(t, head, a, b, c, d)); err != nil && !strings.Contains(err.Error(), "motion.") {
			t.Fatal(err)
		}
	})
}
