package ecs

// A world keeps freed memory for reuse. What a burst has left, as when every entity gains a
// component at once, would then be kept for ever, so large pieces go once they lie unused.

// trimEvery is in runs of a schedule. A piece goes if it was not used in all that time.
const trimEvery = 128

// trimIfDue is called once for each run of a schedule.
func (w *World) trimIfDue() {
	w.runs++
	if w.runs%trimEvery != 0 || w.loops > 0 || len(w.queue.ops) > 0 {
		return
	}
	for _, t := range w.tables {
		if t.len == 0 && !t.emptied && len(t.blocks) == 1 && cap(t.blocks[0].entities) == maxRows {
			w.dropBlock(t)
		}
		t.emptied = false
	}
	for _, c := range w.types.Load().byID {
		c.trim()
	}
}

// trim lets go of the spare columns, unless one has been taken since the last time.
// Those that lie in runs stay, since their neighbours would keep them alive.
func (c *component) trim() {
	if !c.spareTaken && !c.inRuns() {
		c.meterRows(-len(c.spare) * maxRows)
		c.spare = nil
	}
	c.spareTaken = false
}
