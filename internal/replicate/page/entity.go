package page

// Entity is the published state of one entity, its legs and its Extra aside. It is small, since a world has millions.
type Entity struct {
	// page is one more than its page's index: 0 before the entity is first published, and once it is destroyed.
	page int32
	// NetID stays after the entity's death, until its id is used again.
	NetID              uint32
	firstRow           uint32
	rowCount, Template uint16
	Slot               uint8
	Placed, Faces      bool
	// Custom says that some row is not Implied.
	Custom bool
}

// Live reports whether the entity is in a page.
func (e *Entity) Live() bool { return e.page != 0 }

// PageOf returns the page that an entity is in, or nil.
func (s *Store) PageOf(e *Entity) *Page {
	if e.page == 0 {
		return nil
	}
	return s.Pages[e.page-1]
}

// PrefetchPage asks for the page that an entity is in.
func (s *Store) PrefetchPage(id uint32) { s.PageOf(&s.Entities[id]).Prefetch() }

// Add readies an id for an entity of a template. Until they are encoded, it has none of the template's parts.
func (s *Store) Add(id, netID uint32, template int) {
	defaults := s.Templates[template].Rows
	e := &s.Entities[id]
	*e = Entity{
		NetID:    netID,
		Template: uint16(template),
		firstRow: s.rows.reserve(len(defaults)),
		rowCount: uint16(len(defaults)),
		Custom:   len(defaults) > 0,
	}
	for i, row := range defaults {
		s.Rows(e)[i] = s.NewRow(int(row.Part))
	}
}

// Destroy takes an entity out of its page. Its last state can be read until the next tick begins.
func (s *Store) Destroy(id uint32) {
	if s.OnDestroy != nil && s.Entities[id].Live() {
		s.OnDestroy(id)
	}
	s.remove(id)
	s.destroyed = append(s.destroyed, id)
}

// release frees what an entity that is in no page holds, for the next one.
func (s *Store) release(id uint32) {
	s.freeRows(&s.Entities[id])
	if x := s.Extra(id); x != nil {
		clear(x.Access.Rules)
		s.Dismount(id)
		// Only the memory is kept, and the riders, which a copy may still have.
		*x = Extra{
			Access:     Access{Rules: x.Access.Rules[:0]},
			Plans:      x.Plans[:0],
			Unplanned:  x.Unplanned,
			Spins:      x.Spins[:0],
			seat:       x.seat,
			firstRider: x.firstRider,
		}
	}
}
