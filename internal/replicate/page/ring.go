package page

// The pages of one cell and class form a ring. Only the first of them is in the chain of its
// bucket, and among the others those with room come before the full ones. So finding a
// cell, or a free slot in it, takes the same time however many entities the cell holds.

// bucket returns the start of the chain that a cell's rings are in. A row of cells has consecutive buckets.
func (s *Store) bucket(cell Cell) **Page {
	row := uint64(cell.Y) * 0x9e3779b97f4a7c15 >> 32
	return &s.buckets[(row+uint64(cell.X))&uint64(len(s.buckets)-1)]
}

// ring returns the link to the first page of a cell and class.
// If there is none, it is the nil at the end of the chain.
func (s *Store) ring(cell Cell, class Class) **Page {
	if class == Global {
		return &s.global
	}
	link := s.bucket(cell)
	for *link != nil && ((*link).Cell != cell || (*link).Class != class) {
		link = &(*link).next
	}
	return link
}

// link puts a new page in its ring.
func (s *Store) link(p *Page) {
	p.prevInRing, p.nextInRing = p, p
	if first := s.ring(p.Cell, p.Class); *first == nil {
		*first = p
	} else {
		p.moveAfter(*first)
	}
}

// unlink takes a page out of its ring.
func (s *Store) unlink(p *Page) {
	first := s.ring(p.Cell, p.Class)
	switch {
	case p.nextInRing == p:
		*first = p.next
	case *first == p:
		p.nextInRing.next = p.next
		*first = p.nextInRing
	}
	p.detach()
}

func (p *Page) detach() {
	p.prevInRing.nextInRing = p.nextInRing
	p.nextInRing.prevInRing = p.prevInRing
}

func (p *Page) moveAfter(other *Page) {
	if p == other {
		return
	}
	p.detach()
	p.prevInRing = other
	p.nextInRing = other.nextInRing
	p.nextInRing.prevInRing = p
	other.nextInRing = p
}

// appendRing appends the pages of the ring that begins with a page.
func appendRing(pages []*Page, first *Page) []*Page {
	pages = append(pages, first)
	for p := first.nextInRing; p != first; p = p.nextInRing {
		pages = append(pages, p)
	}
	return pages
}

func (s *Store) rehash() {
	old := s.buckets
	s.buckets = make([]*Page, 2*len(old))
	for _, first := range old {
		for first != nil {
			next := first.next
			first.next = nil
			*s.ring(first.Cell, first.Class) = first
			first = next
		}
	}
}
