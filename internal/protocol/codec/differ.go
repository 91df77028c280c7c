package codec

import "github.com/dunlin-net/dunlin/internal/protocol/bitio"

// A Splice says that some bits of an old encoding give way to some of a new one.
type Splice struct{ Before, After bitio.Span }

// Differ compares two sound encodings of a field, item by item. The zero value is ready. It is not safe to share.
type Differ struct {
	// Splices are in order, and grow until their reader clears them.
	Splices []Splice

	// aligners has one for each depth of nesting.
	aligners [maxDepth + 1]*aligner
}

func (d *Differ) align(n *node, before, after bitio.Span, depth int) *aligner {
	if d.aligners[depth] == nil {
		d.aligners[depth] = &aligner{}
	}
	d.aligners[depth].align(n, before, after)
	return d.aligners[depth]
}

// Splice adds the splices that lead from one encoding to the other.
func (d *Differ) Splice(f *Field, before, after bitio.Span) {
	d.spliceValue(f.value.sent(), before, after, 0)
}

func (d *Differ) spliceValue(n *node, before, after bitio.Span, depth int) {
	switch {
	case !n.hasItems:
		d.add(before, after)
	case n.op == opStruct:
		for _, f := range n.Fields {
			d.spliceValue(f, f.cut(&before), f.cut(&after), depth)
		}
	default:
		a := d.align(n, before, after, depth)
		before.To, after.To = a.before.all.From, a.after.all.From
		d.add(before, after) // the length
		for _, h := range a.hunks {
			for ; h.twoSided() && n.Of.hasItems; h.beforeFrom, h.afterFrom = h.beforeFrom+1, h.afterFrom+1 {
				d.spliceValue(n.Of, a.before.span(h.beforeFrom, h.beforeFrom+1), a.after.span(h.afterFrom, h.afterFrom+1), depth+1)
			}
			d.add(a.before.span(h.beforeFrom, h.beforeTo), a.after.span(h.afterFrom, h.afterTo))
		}
	}
}

// cut takes one value off the front of some bits, which may be none at all.
func (n *node) cut(rest *bitio.Span) bitio.Span {
	var r bitio.Reader
	r.Open(*rest)
	n.skip(&r)
	value := r.Span(rest.From)
	rest.From += value.Len()
	return value
}

// Cut takes the field's encoding off the front of some bits.
func (f *Field) Cut(rest *bitio.Span) bitio.Span { return f.value.cut(rest) }

// nearBits is a distance at which two splices cost more than one that covers both.
const nearBits = 12

// add makes a splice of the bits in which two spans differ, if any.
func (d *Differ) add(before, after bitio.Span) {
	same := before.CommonPrefix(after)
	before.From += same
	after.From += same
	same = before.CommonSuffix(after)
	before.To -= same
	after.To -= same
	last := len(d.Splices) - 1
	switch {
	case before.Len() == 0 && after.Len() == 0:
	case last >= 0 && before.From-d.Splices[last].Before.To <= nearBits:
		d.Splices[last].Before.To = before.To
		d.Splices[last].After.To = after.To
	default:
		d.Splices = append(d.Splices, Splice{before, after})
	}
}
