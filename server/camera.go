package server

import (
	"time"

	"github.com/dunlin-net/dunlin/internal/base/bucket"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// A camera moves so many times a second, since each move can cost a whole view. The burst allows for jitter.
const cameraRate, cameraBurst = 10, 3

// camera is where a client has asked to look.
type camera struct {
	wire.Camera
	asked        wire.Camera
	set, waiting bool
	moves        bucket.Bucket
}

// advance moves the camera to the latest place asked for, if it may, and reports whether it did.
func (c *camera) advance(now time.Duration) bool {
	if !c.waiting || !c.moves.Take(now, cameraRate, cameraBurst) {
		return false
	}
	c.Camera, c.set, c.waiting = c.asked, true, false
	return true
}
