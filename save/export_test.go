package save

import "io"

// Replace is the atomic write, for contents that fail or take their time.
func Replace(path string, contents io.WriterTo) error {
	return (&Snapshot{age: newAge()}).replace(path, contents)
}

// Memory is what the snapshot expects a restore to reserve.
func (s *Snapshot) Memory() int64 { return s.memory }

var RetryWhileBusy = retryWhileBusy
