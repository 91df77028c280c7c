package page

import "github.com/dunlin-net/dunlin/internal/wire"

// Entity is the published state of one entity, its legs aside. It is small, since a world has millions.
type Entity struct {
	// Extra is nil until the entity needs it.
	Extra *Extra
	// page is one more than its page's index: 0 before the entity is first published, and once it is destroyed.
	page               int32
	firstRow           uint32
	rowCount, Template uint16
	Slot               uint8
	Placed, Faces      bool
	// Custom says that some row is not Implied.
	Custom bool
}

// Extra is what most entities do without.
type Extra struct {
	Access Access
	// Plans are those of band 0 that have not started.
	Plans []wire.Plan
	// Teleported is one more than the tick of the latest teleport, or 0.
	Teleported int64
}

// More returns the entity's Extra, which it makes if need be.
func (e *Entity) More() *Extra {
	if e.Extra == nil {
		e.Extra = new(Extra)
	}
	return e.Extra
}

// Access returns who may know what of the entity. It may be nil.
func (e *Entity) Access() *Access {
	if e.Extra == nil {
		return nil
	}
	return &e.Extra.Access
}

// Teleported returns the tick of the entity's latest teleport, or -1.
func (e *Entity) Teleported() int64 {
	if e.Extra == nil {
		return -1
	}
	return e.Extra.Teleported - 1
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

// Add readies an id for an entity of a template. Until they are encoded, it has none of the template's parts.
func (s *Store) Add(id uint32, template int) {
	e, defaults := &s.Entities[id], s.Templates[template].Rows
	*e = Entity{Extra: e.Extra, Template: uint16(template), firstRow: s.rows.reserve(len(defaults)), rowCount: uint16(len(defaults))}
	e.Custom = len(defaults) > 0
	for i, row := range defaults {
		s.Rows(e)[i] = s.NewRow(int(row.Part))
	}
}

// Destroy takes an entity out of its page, and frees what it holds for the next.
func (s *Store) Destroy(id uint32) {
	s.remove(id)
	e := &s.Entities[id]
	s.freeRows(e)
	if x := e.Extra; x != nil {
		clear(x.Access.Rules)
		*x = Extra{Access: Access{Rules: x.Access.Rules[:0]}, Plans: x.Plans[:0]}
	}
}
