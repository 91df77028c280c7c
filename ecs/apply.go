package ecs

import (
	"reflect"
	"slices"
)

// flush carries out the queue, and whatever observers add to it meanwhile. If
// an observer panics, the rest waits for the next flush.
func (w *World) flush() {
	w.loops++
	defer func() { w.loops-- }()
	for w.applied < len(w.queue.ops) {
		w.applied++
		w.apply(w.queue.ops[w.applied-1])
	}
	w.queue.reset()
	w.applied = 0
	w.sweepIfDue()
}

func (w *World) apply(o op) {
	switch o.kind {
	case opSpawn:
		w.spawn(o.entity, w.queue.spawns[o.arg])
	case opDespawn:
		w.despawn(o.entity)
	case opAdd, opSet:
		w.add(o)
	case opShare:
		w.share(o.entity, part{o.component, w.queue.shared[o.arg]})
	case opRemove:
		w.remove(o.entity, o.component)
	}
}

// spawn creates the entities of s. If reserved is not zero, it is the only one.
func (w *World) spawn(reserved Entity, s spawn) {
	extras := w.queue.extras[s.from:s.to]
	t := w.spawnTable(s.template, extras)
	first := t.len
	if s.count > len(w.free) && reserved.IsZero() {
		w.records, w.origins = slices.Grow(w.records, s.count-len(w.free)), slices.Grow(w.origins, s.count-len(w.free))
	}
	for range s.count {
		e := reserved
		if e.IsZero() {
			e = w.reserve()
		}
		p := w.push(t, e)
		w.origins[e.index] = s.template.origin()
		s.template.fill(p)
		for _, x := range extras {
			if x.shared == nil {
				x.component.value(x.cell(p)).Set(reflect.ValueOf(x.value))
			}
		}
	}
	w.alive += s.count

	// The new rows stay put from here on, because further changes are queued.
	if s.init != nil {
		for i := range s.count {
			s.init(i, w.entityAt(t.place(first+i)))
		}
	}
	for _, c := range t.parts {
		for i := 0; i < s.count && len(c.onAdd) > 0; i++ {
			p := t.place(first + i)
			c.notify(c.onAdd, w.entityAt(p), p)
		}
	}
}

func (w *World) spawnTable(template *Template, extras []extra) *table {
	t := w.bare
	if template != nil {
		t = template.home()
	}
	for _, x := range extras {
		if x.shared != nil || !t.has(x.component) {
			t = w.follow(t, x.part)
		}
	}
	return t
}

func (w *World) despawn(e Entity) {
	p := w.locate(e)
	if p == nowhere {
		return
	}
	for _, c := range w.tableAt(p).parts {
		c.notify(c.onRemove, e, p)
	}
	w.pull(p)
	w.release(e)
	w.alive--
}

func (w *World) add(o op) {
	e, c := o.entity, o.component
	p := w.locate(e)
	isNew := p != nowhere && c.at(p) == nil
	if isNew {
		p = w.move(e, p, w.follow(w.tableAt(p), part{component: c}))
	}
	if o.kind == opSet {
		w.queue.take(o, c.at(p))
	} else if isNew {
		c.zero(c.at(p))
	}
	if isNew {
		c.notify(c.onAdd, e, p)
	}
}

func (w *World) share(e Entity, to part) {
	p := w.locate(e)
	old := to.at(p)
	if p == nowhere || old == to.shared.value {
		return
	}
	p = w.move(e, p, w.follow(w.tableAt(p), to))
	if old == nil {
		to.notify(to.onAdd, e, p)
	}
}

func (w *World) remove(e Entity, c *component) {
	defer c.removing.remove(e)
	p := w.locate(e)
	if c.at(p) == nil {
		return
	}
	if len(c.onRemove) > 0 {
		c.removing.add(e) // so that an observer can set it again
	}
	c.notify(c.onRemove, e, p)
	w.move(e, p, w.follow(w.tableAt(p), part{component: c}))
}
