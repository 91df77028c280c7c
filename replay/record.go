package replay

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/dunlin-net/dunlin/internal/serve/tap"
	"github.com/dunlin-net/dunlin/server"
)

// Options configures a recording. The zero value and nil work. It is copied on use.
type Options struct {
	// Keyframes is the game's time from one copy of the whole state to the next. A shorter one
	// makes seeking quicker and the file larger. At least 1 s. Zero means 10 s.
	Keyframes time.Duration
	// Buffer is how many bytes may wait for the disk. Beyond it, the recording ends with ErrBehind. Zero means 32 MiB.
	Buffer int
	// Patience is how long those bytes may wait, and how long Recorder.Close waits for them.
	// Beyond it, the recording ends with ErrBehind. Zero means 10 s.
	Patience time.Duration
	// Create opens the destination. If that has a method Sync, it is called about once a second.
	// Nil means a new file that only its owner may read; one that exists is an error, and is left alone.
	Create func(path string) (io.WriteCloser, error)
}

// Record starts to write all that a spectator sees, everywhere and in full detail, from the step that is running or else
// the next. The recording ends with the server, whose Close waits for it. A failure ends only the recording, and is logged.
//
// Call it on the server's goroutine. Inside a step it does not wait even for the file to be created,
// so a failure to do that comes as later ones do: through Recorder.Err and the log.
func Record(s *server.Server, path string, o *Options) (*Recorder, error) {
	return record(tap.OutletOf(s), matchView, path, o)
}

// RecordPlayer is Record for what one player's views, pins and audiences allow, until the player leaves.
// The file has nothing that the player may not know. Its budget and its link leave nothing out.
func RecordPlayer(p *server.Player, path string, o *Options) (*Recorder, error) {
	return record(tap.OutletOf(p), playerView, path, o)
}

func record(outlet tap.Outlet, view, path string, o *Options) (*Recorder, error) {
	options := *cmp.Or(o, &Options{})
	options.Keyframes, options.Patience = cmp.Or(options.Keyframes, 10*time.Second), cmp.Or(options.Patience, 10*time.Second)
	options.Buffer = cmp.Or(options.Buffer, 32<<20)
	if options.Keyframes < time.Second || options.Patience < 0 || options.Buffer < 0 {
		return nil, fmt.Errorf("replay options: Keyframes is %v, but must be at least 1s; Patience %v and Buffer %d must not be negative",
			options.Keyframes, options.Patience, options.Buffer)
	}
	if options.Create == nil {
		options.Create = createNew
	}
	create := func() (io.WriteCloser, error) { return options.Create(path) }
	if !outlet.Stepping {
		file, err := create()
		if err != nil {
			return nil, fmt.Errorf("replay: %w", err)
		}
		create = func() (io.WriteCloser, error) { return file, nil }
	}
	r := &Recorder{
		path: path, options: options, logger: outlet.Logger,
		queue: queue{next: outlet.Tick}, wake: make(chan struct{}, 1), done: make(chan struct{}),
	}
	began := time.Now()
	go r.run(create, func(to io.Writer) *writer {
		return newWriter(to, newHeader(outlet.Format, view, began), outlet.Format, outlet.Tick, options.Keyframes)
	})
	outlet.Attach(&sink{Recorder: r})
	return r, nil
}

func createNew(path string) (io.WriteCloser, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}
