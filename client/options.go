package client

import "time"

// Options configures a Client. The zero value and nil work. It is copied on use.
type Options struct {
	// Match names the world to join, on a host that runs several. It is at most 64 bytes.
	Match string
	// Ticket is the proof of the right to join, for a host that asks for one. It is at most 1,000 bytes.
	Ticket string
	// Payload goes to the server with the request to join, for example a name.
	Payload []byte
	// Timeout is how long the server may be silent before the connection is taken for lost. Zero means 10 s.
	Timeout time.Duration
	// MaxMemory is roughly how many bytes the server may make the client keep. Past it, the session ends
	// as Malformed. Zero means 128 MiB and 1 KiB more for each entity, up to 1 GiB in all.
	MaxMemory int64

	sealedLearner
}
