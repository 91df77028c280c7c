package bubble

// Quiet reports whether the latest update had nothing to send, and left nothing for later.
// Until the store or the sight changes, the bubble then need not be updated on every tick.
func (b *Bubble) Quiet() bool {
	parcelUnderWay := b.large != nil && b.large.parcel.purpose != unused
	return !b.stream.hadNews && b.stats.Waiting == 0 && !parcelUnderWay && !b.limiter.limits()
}
