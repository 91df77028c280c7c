package mirror

import (
	"strings"
	"testing"
	"unsafe"
)

func TestKeptEventsCountWithinAFrame(t *testing.T) {
	// keep has so many events arrive in one frame, and reads them as the C interface does.
	keep := func(r *rig, events int) error {
		for range events {
			r.take(fire(0, shot{}))
		}
		defer r.draw()
		for i := range r.Notices {
			if err := r.ReadKeptEvent(&r.Notices[i], unsafe.Pointer(new(shot))); err != nil {
				return err
			}
		}
		return nil
	}
	r := newRig(t, format)
	r.MaxMemory = 150_000
	for range 100 {
		equal(t, keep(r, 100), nil)
	}
	if err := keep(r, 1000); err == nil || !strings.Contains(err.Error(), "MaxMemory") {
		t.Errorf("got %v", err)
	}
}
