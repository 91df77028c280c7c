package bubble

import (
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// parcel is the large values of one record, as they were at one tick. It goes out in pieces, in the room
// that motion leaves, and the record follows. So a client never has half a value. A stream has one at a time.
type parcel struct {
	purpose purpose
	// key is the row, or has the entity's id or the template's index.
	key  rowKey
	tick int64
	// entries say where in data their bodies are, of which sent bytes have gone.
	entries []wire.Entry
	data    bitio.Writer
	sent    int
}

type purpose uint8

const (
	unused purpose = iota
	forRow
	forEnter
	forTemplate
)

func (p *parcel) holds(purpose purpose, key rowKey) bool { return p.purpose == purpose && p.key == key }

// pack fills a parcel that is not in use with those of some entries that are larger than least.
func (p *parcel) pack(purpose purpose, key rowKey, entries []wire.Entry, least int, tick int64) {
	if p.purpose != unused {
		return
	}
	*p = parcel{purpose: purpose, key: key, tick: tick}
	for _, e := range entries {
		if e.Body.Len() > least {
			p.entries = append(p.entries, wire.Entry{Part: e.Part, Op: e.Op, InParcel: true, Offset: p.data.Len() / 8})
			p.data.Append(e.Body)
			p.data.Bits(0, -p.data.Len()&7)
		}
	}
}

// substitute has some entries take their bodies from the parcel, where it has their parts.
func (p *parcel) substitute(entries []wire.Entry) {
	for _, packed := range p.entries {
		if i := slices.IndexFunc(entries, func(e wire.Entry) bool { return e.Part == packed.Part }); i >= 0 {
			entries[i] = packed
		}
	}
}

// admits reports whether the entries of an enter or a template can go now. If not, it tries to send them by parcel.
func (u *Updater) admits(purpose purpose, id uint32, limit int) bool {
	bits, key := bodyBits(u.entries, page.LargeBits), rowKey{id: id}
	if bits == 0 {
		return true
	}
	large := u.bubble.ensureLarge()
	if u.takeRoom(bits, limit) {
		return true
	}
	if !large.rowsTurn {
		large.parcel.pack(purpose, key, u.entries, page.LargeBits, u.store.Tick)
	}
	return false
}

// tendParcel gives up a parcel that the client may no longer have, and sends the record of one that has gone out.
func (u *Updater) tendParcel() {
	b, s := u.bubble, u.store
	p := &b.large.parcel
	var sub *subscription
	var slot uint8
	if p.purpose == forRow || p.purpose == forEnter {
		sub, slot = u.locate(p.key.id)
	}
	switch {
	case p.purpose == forRow && !u.follows(sub, slot, int(p.key.part)):
	case p.purpose == forEnter && !u.awaits(sub, slot, p.entries):
	case p.sent < len(p.data.Bytes()):
		return
	case p.purpose == forRow:
		u.sendEntries(b.handles.of(sub, slot), p.entries)
		b.setLate(p.key.id, s.Row(&s.Entities[p.key.id], int(p.key.part)), p.tick+1)
	case p.purpose == forEnter:
		u.listEnter(sub, slot)
		p.substitute(u.entries)
		u.writeEnter(sub, slot, p.tick)
	case p.purpose == forTemplate:
		u.listTemplate(p.key.id)
		p.substitute(u.entries)
		u.writeTemplate(p.key.id)
	}
	*p = parcel{}
}

// awaits reports whether the entity in a slot is still to enter, and with all of some entries.
func (u *Updater) awaits(sub *subscription, slot uint8, entries []wire.Entry) bool {
	if sub == nil {
		return false
	}
	slots := sub.want &^ sub.has
	for _, e := range entries {
		slots &= sub.granted(u.store.Format.Parts[e.Part].Scope)
	}
	return slots>>slot&1 != 0
}

// A piece is worth its head from minPiece bytes on. One of maxPiece fills a segment with the frame round it.
const minPiece, maxPiece = 32, reliable.SegmentSize - 24

// sendPieces sends some of the parcel, until so many bits are spent. It reports whether there was room for any.
func (u *Updater) sendPieces(limit int) (flowed bool) {
	p := &u.bubble.large.parcel
	for rest := p.data.Bytes()[p.sent:]; len(rest) > 0; {
		size := min(len(rest), maxPiece, (limit-u.spent())/8, u.meter.Bytes())
		if size < min(len(rest), minPiece) {
			break
		}
		u.writer.Piece(rest[:size], p.sent == 0)
		u.meter.Use(size)
		p.sent += size
		rest = rest[size:]
		flowed = true
	}
	return flowed
}
