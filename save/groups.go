package save

import (
	"reflect"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/keep"
	"github.com/dunlin-net/dunlin/save/internal/value"
)

// group is entities of one template with the same components, as a file has them.
type group struct {
	template string
	// lost names the components of the template that they no longer had.
	lost    []string
	indexes []uint32
	columns []column
}

type column struct {
	name       string
	flags, typ int
	data       []byte
}

func readGroups(l *loader, ids int) []group {
	n := l.Count(4, groupCost)
	if n > maxGroups {
		l.Damaged("it has %d groups", n)
		return nil
	}
	groups := make([]group, n)
	for i := range groups {
		g := &groups[i]
		g.template, g.lost = l.Text(), make([]string, l.Count(1, lostCost))
		for j := range g.lost {
			g.lost[j] = l.Name()
		}
		g.indexes = make([]uint32, l.Count(1, indexCost))
		var index int64
		for j := range g.indexes {
			if index += l.Int(); index < 0 || index >= int64(ids) {
				l.Damaged("an entity has the index %d of %d", index, ids)
				return nil
			}
			g.indexes[j] = uint32(index)
		}
		g.columns = make([]column, l.Count(4, columnCost))
		for j := range g.columns {
			g.columns[j] = column{l.Name(), l.Below(flagLimit), l.decoder.Type(), l.Bytes()}
		}
	}
	return groups
}

// batches decodes the groups. The entities of a template that is dropped die, so their generations go up.
func (m *matcher) batches(groups []group, generations []uint32) []keep.Batch {
	var batches []keep.Batch
	for i := 0; i < len(groups) && m.Err() == nil; i++ {
		g := &groups[i]
		template, dropped := m.template(g.template)
		if dropped {
			m.Note("template %.200q: its entities are dropped", g.template)
			for _, index := range g.indexes {
				generations[index]++
			}
			continue
		}
		batches = append(batches, m.batch(g, template))
	}
	return batches
}

func (m *matcher) batch(g *group, template *ecs.Template) keep.Batch {
	b := keep.Batch{Template: template, Indexes: g.indexes}
	m.Reserve(len(m.types), typeCost)
	m.Reserve(len(g.indexes), entityCost)
	var unknown []string
	for _, name := range g.lost {
		info, dropped := m.find(name)
		if info != nil {
			b.Without = append(b.Without, info.ID)
		} else if !dropped {
			unknown = append(unknown, name)
		}
	}
	for _, c := range g.columns {
		if info := m.match(&c); info != nil {
			b.Values = append(b.Values, m.decode(&c, info, &b))
		}
	}
	for _, id := range keep.Of(m.world).Parts(template) {
		if !b.Inherits(id) {
			continue
		}
		info := &m.types[id-1]
		m.Reserve(len(g.indexes)+1, info.Type.Size())
		if info.Omitted {
			continue
		}
		m.Note("%v: the component is new in template %q, and has its default", info.Type, template.Name())
		m.renames.defaulted[value.Name(info.Type)] = true
		// If the new one is a removed one under another name, the entities would get it back.
		for _, name := range unknown {
			m.refuse(name, "the file has entities from which %s was removed, which this server does not know", name)
		}
		unknown = nil
	}
	return b
}

// decode reads a column over the template's defaults.
func (m *matcher) decode(c *column, info *keep.Type, b *keep.Batch) keep.Values {
	values, n := keep.Values{ID: info.ID, Shared: c.flags&isShared != 0}, len(b.Indexes)
	if values.Shared {
		n = 1
	}
	// The values are held here, and then in the world.
	if !m.Reserve(n+1, 2*info.Type.Size()) {
		return values
	}
	world, staged := keep.Of(m.world), reflect.MakeSlice(reflect.SliceOf(info.Type), n, n)
	for i := range n {
		world.CopyDefault(b.Template, info.ID, staged.Index(i).Addr().UnsafePointer())
	}
	values.First = staged.UnsafePointer()
	m.decoder.Decode(c.data, c.typ, info.Type, c.name, values.First, n)
	return values
}
