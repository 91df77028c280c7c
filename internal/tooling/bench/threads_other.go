//go:build !linux

package bench

// threads has work to do on Linux only.
type threads struct{}

func (*threads) find() {}

func (*threads) book() {}
