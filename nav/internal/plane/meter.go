package plane

// Meter counts work in steps, so that its pace can be followed without a clock.
// A nil Meter counts nothing. It belongs to the goroutine that does the work.
type Meter struct {
	Steps int
	// Report is called after every thousand steps or so.
	Report   func()
	reported int
}

// Spend counts n steps.
func (m *Meter) Spend(n int) {
	if m == nil {
		return
	}
	m.Steps += n
	if m.Steps-m.reported >= 1024 {
		m.reported = m.Steps
		m.Report()
	}
}
