package reliable

// Progress returns two positions in the stream: the end of all that has been written, and
// how far the peer is known to have taken it without a gap.
func (l *Link) Progress() (written, delivered uint64) {
	return l.base + uint64(len(l.segments)), l.base
}

// Settled reports whether all that either side has written is acknowledged, as far as this side knows.
func (l *Link) Settled() bool { return len(l.segments) == 0 && l.in.unacked == 0 }
