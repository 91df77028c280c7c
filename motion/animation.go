package motion

// Animation says which clip an entity plays, and since when, so that a client that
// joins late is in phase. It replicates once a schema declares it.
type Animation struct {
	Clip uint16
	// Start is the server time, in seconds, at which the clip began.
	Start float64
}
