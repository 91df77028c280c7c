package wire

import (
	"errors"
	"time"
)

const (
	// LongestRest bounds the time in a RestMessage.
	LongestRest = 2500 * time.Millisecond
	// LongestLossyRest is for where packets can be lost. It leaves half of PreviewSpan
	// for drawing the frames that arrive early, if the first after a rest is lost.
	LongestLossyRest = PreviewSpan / 2
)

// ParseRest returns the time in a RestMessage, which AppendTime writes.
func ParseRest(message []byte) (time.Duration, error) {
	span, err := ParseTime(message)
	if err == nil && (span < Heartbeat || span > LongestRest) {
		return 0, errors.New("a rest is too short or too long")
	}
	return span, err
}
