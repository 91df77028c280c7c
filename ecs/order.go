package ecs

import (
	"fmt"
	"slices"
	"strings"
)

// ordering is the running order of some systems, which it knows by index.
type ordering struct {
	sequence []int
	required precedence // what After and Before demand
}

// precedence holds, for each system, all that run after it, however indirectly.
type precedence []bitset

func (p precedence) precedes(a, b int) bool { return p[a].has(uint32(b)) }

// link makes a precede b, unless that would close a cycle.
func (p precedence) link(a, b int) bool {
	if a == b || p.precedes(b, a) {
		return false
	}
	if p.precedes(a, b) {
		return true
	}
	for i := range p {
		if i == a || p.precedes(i, a) {
			p[i].add(uint32(b))
			p[i].addAll(p[b])
		}
	}
	return true
}

// newOrdering obeys After and Before, and then the order of adding wherever it
// still can: first among the systems that ask for nothing, so that it is the
// others that move.
func newOrdering(entries []*entry) (ordering, error) {
	n := len(entries)
	o := ordering{required: make(precedence, n)}
	for a := range n {
		for b := range n {
			if asksOrder(entries[a], entries[b]) && !o.required.link(a, b) {
				return ordering{}, fmt.Errorf("ecs: systems form a cycle, each to run before the next: %s", cycle(entries, a, b))
			}
		}
	}

	total := make(precedence, n)
	for i := range total {
		total[i].addAll(o.required[i])
	}
	free := func(i int) bool { return len(entries[i].After)+len(entries[i].Before) == 0 }
	for _, onlyFree := range []bool{true, false} {
		for b := range n {
			for a := b - 1; a >= 0; a-- {
				if !onlyFree || (free(a) && free(b)) {
					total.link(a, b)
				}
			}
		}
	}

	for i := range n {
		o.sequence = append(o.sequence, i)
	}
	slices.SortFunc(o.sequence, func(a, b int) int { return total[b].len() - total[a].len() })
	return o, nil
}

// asksOrder reports whether a or b asks for a to run before b. A system that
// names its own group means the other members.
func asksOrder(a, b *entry) bool {
	names := func(list []string, e *entry) bool {
		return slices.Contains(list, e.Name) || (a != b && e.Group != "" && slices.Contains(list, e.Group))
	}
	return names(a.Before, b) || names(b.After, a)
}

// cycle spells out a shortest cycle through the edge from a to b.
func cycle(entries []*entry, a, b int) string {
	next := map[int]int{a: b} // each system's next step on the way to a
	for queue := []int{a}; len(queue) > 0; queue = queue[1:] {
		for i, e := range entries {
			if _, seen := next[i]; !seen && asksOrder(e, entries[queue[0]]) {
				next[i] = queue[0]
				queue = append(queue, i)
			}
		}
	}
	names := []string{entries[a].Name}
	for i := b; i != a; i = next[i] {
		names = append(names, entries[i].Name)
	}
	return strings.Join(append(names, entries[a].Name), " -> ")
}
