package wire

import "github.com/dunlin-net/dunlin/internal/protocol/bitio"

// Item is one record: its subject as ID, and where its bits are.
type Item struct {
	Data *bitio.Writer
	// Word holds the bits too, if they fit, which they mostly do.
	Word       uint64
	ID         uint32
	From, Bits int32
}

// NewItem returns the record that a writer holds from a bit on.
func NewItem(id uint32, data *bitio.Writer, from int) Item {
	item := Item{Data: data, ID: id, From: int32(from), Bits: int32(data.Len() - from)}
	if item.Bits <= 64 {
		item.Word = data.Tail(from)
	}
	return item
}

// CopyTo appends the item's bits.
func (item *Item) CopyTo(w *bitio.Writer) {
	if item.Bits <= 64 {
		w.Bits(item.Word, int(item.Bits))
	} else {
		w.Append(item.Span())
	}
}

// Span returns the item's bits. It must have Data.
func (item *Item) Span() bitio.Span {
	return bitio.Span{Data: item.Data.Bytes(), From: int(item.From), To: int(item.From + item.Bits)}
}

// WriteItem appends an item's size and bits, for another part of a cluster. No client gets this form.
func WriteItem(w *bitio.Writer, item *Item) {
	w.Uint(uint64(item.Bits), 5)
	item.CopyTo(w)
}

// ReadItem reads what WriteItem wrote, and keeps the bits in data.
func ReadItem(r *bitio.Reader, id uint32, data *bitio.Writer) Item {
	from := data.Len()
	for left := r.Uint(5); left > 0 && r.Err() == nil; left -= min(left, 64) {
		n := int(min(left, 64))
		data.Bits(r.Bits(n), n)
	}
	return NewItem(id, data, from)
}
