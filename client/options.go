package client

import "time"

// Options configures a Client. The zero value and nil work. It is copied on use.
type Options struct {
	// Payload goes to the server with the request to join, for example a name or a ticket.
	Payload []byte
	// Timeout is how long the server may be silent before the connection is taken for lost. Zero means 10 s.
	Timeout time.Duration
}
