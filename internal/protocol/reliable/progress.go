package reliable

// Progress returns two positions in the stream: the end of all that has been written, and
// how far the peer is known to have taken it without a gap.
func (l *Link) Progress() (written, delivered uint64) {
	return l.base + uint64(len(l.segments)), l.base
}
