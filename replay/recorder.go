package replay

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/dunlin-net/dunlin/replay/internal/reel"
)

// ErrBehind is wrapped by the error of a recording whose destination did not keep up.
var ErrBehind = errors.New("writing has fallen behind")

// Recorder is a recording under way. A goroutine of its own does the writing. It is safe to share.
type Recorder struct {
	path       string
	options    Options
	logger     *slog.Logger
	wake, done chan struct{}

	mu    sync.Mutex
	queue queue
	// writing is the size of what has been taken from the queue, and oldest is since when any of that has waited.
	writing int
	oldest  time.Time
	// stopped is zero while the recorder takes frames.
	stopped time.Time
	err     error
}

// queue is the frames of whole ticks that wait for the writer.
type queue struct {
	frames frameList
	next   int64
	since  time.Time
}

// Stop ends the recording after the last whole step. It does not wait, so it may be called inside a step.
func (r *Recorder) Stop() { r.stop(nil) }

// Close stops the recording, waits for the file to be finished, for Options.Patience at most, and returns Err.
func (r *Recorder) Close() error {
	stopped := r.stop(nil)
	select {
	case <-r.done:
	case <-time.After(r.options.Patience - time.Since(stopped)):
		select {
		case <-r.done:
		default:
			r.stop(fmt.Errorf("%w: the file was not finished within %v", ErrBehind, r.options.Patience))
		}
	}
	return r.Err()
}

// Done is closed once the recording has ended, for whatever reason, and its file is closed.
func (r *Recorder) Done() <-chan struct{} { return r.done }

// Err returns what ended the recording before its time, or nil. What was written until then can be played.
func (r *Recorder) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

// stop takes no more frames, and returns since when. The first cause that is not nil stands.
func (r *Recorder) stop(cause error) time.Time {
	r.mu.Lock()
	if r.stopped.IsZero() {
		r.stopped = time.Now()
	}
	stopped, news := r.stopped, cause != nil && r.err == nil
	if news {
		r.err = fmt.Errorf("replay: writing %s: %w", r.path, cause)
	}
	r.mu.Unlock()
	if r.signal(); news {
		r.logger.Error("the replay cannot be written; the game goes on", "file", r.path, "cause", cause)
	}
	return stopped
}

func (r *Recorder) signal() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// sink is a Recorder as the server sees it. It gathers one tick's frames.
type sink struct {
	*Recorder
	frames frameList
}

// Write implements tap.Sink.
func (t *sink) Write(frame []byte) {
	if len(t.frames) <= t.options.Buffer {
		t.frames.add(frame)
	}
}

// EndTick implements tap.Sink.
func (t *sink) EndTick(tick int64) bool {
	more, err := t.offer(t.frames, tick)
	if err != nil {
		t.stop(err)
	} else if len(t.frames) > 0 {
		t.signal()
	}
	if t.frames = t.frames[:0]; !more {
		t.frames = nil
	}
	return more
}

// offer queues a tick, unless the recording has ended or must.
func (r *Recorder) offer(frames frameList, tick int64) (taken bool, err error) {
	now := time.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	q := &r.queue
	switch {
	case !r.stopped.IsZero():
		return false, nil
	case r.writing+len(q.frames)+len(frames) > r.options.Buffer:
		return false, fmt.Errorf("%w by more than %d bytes", ErrBehind, r.options.Buffer)
	case !r.oldest.IsZero() && now.Sub(r.oldest) > r.options.Patience:
		return false, fmt.Errorf("%w by more than %v", ErrBehind, r.options.Patience)
	}
	if len(q.frames) == 0 && len(frames) > 0 {
		if q.since = now; r.oldest.IsZero() {
			r.oldest = now
		}
	}
	q.frames, q.next = append(q.frames, frames...), tick+1
	return true, nil
}

// swap gives the writer the queue, in place of one that it has finished with.
func (r *Recorder) swap(finished queue) (q queue, last bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	q, r.queue = r.queue, queue{frames: finished.frames[:0], next: r.queue.next}
	r.writing, r.oldest = len(q.frames), q.since
	return q, !r.stopped.IsZero()
}

// run is the goroutine that writes.
func (r *Recorder) run(create func() (io.WriteCloser, error), start func(io.Writer) *writer) {
	defer close(r.done)
	file, err := create()
	if err == nil {
		err = r.write(start(file), file)
		r.stop(err) // before Close, which may hang
		err = file.Close()
	}
	r.stop(err)
	r.swap(queue{}) // gives back the memory
}

func (r *Recorder) write(w *writer, file io.Writer) error {
	secure := func() {
		if disk, ok := file.(interface{ Sync() error }); ok && w.err == nil {
			w.err = disk.Sync()
		}
	}
	second := time.NewTicker(time.Second)
	defer second.Stop()
	var q queue
	for last, secured := false, w.flushed; w.err == nil && !last; {
		select {
		case <-second.C:
			if w.flushed == secured {
				w.flush(reel.Frames) // the game has stopped stepping, so no later frame will end the block
			}
			if w.flushed != secured {
				secure()
				secured = w.flushed
			}
		default:
		}
		q, last = r.swap(q)
		if w.take(q.frames, q.next); len(q.frames) == 0 && !last {
			select {
			case <-r.wake:
			case <-time.After(blockSpan / 4):
			}
		}
	}
	if r.Err() == nil {
		w.end()
	}
	w.flush(reel.Frames)
	secure()
	return w.err
}
