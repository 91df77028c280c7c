package bubble

import "github.com/dunlin-net/dunlin/internal/replicate/page"

// off is the band of a page that is held only for its pinned entities.
const off = 255

// hold is a client's relation to one page. Each mask has a bit per slot.
type hold struct {
	page *page.Page
	// want marks what the client should have, and has what it does.
	want, has uint64
	// detail is noDetail for most holds. Call Bubble.detailed before writing to it.
	*detail
	// farness is the distance from the nearest view, divided by the page's importance.
	farness float32
	band    uint8
	// demoted says that a cap chose the band, and unreviewed that every slot needs a new look.
	demoted, unreviewed bool
}

// detail is the part of a hold that a client who is up to date, in a game without secrets, does without.
type detail struct {
	// staleLeg and staleRows mark what the client has and missed a change to.
	staleLeg, staleRows uint64
	// loose marks what the client has a rebased leg of, which no shared record fits.
	loose uint64
	// unplanned marks the entities whose Unplanned leg the client gets in band 0, and no plans.
	unplanned uint64
	// pinned entities are in band 0, whatever the page's.
	pinned uint64
	// scopes[s-1] is about scope s. If the schema has any, every hold has a detail.
	scopes []scopeMasks
	// since is the tick of the oldest missed change.
	since int64
	// revealed is the latest tick at which one of its veiled entities entered.
	revealed int64
}

var noDetail = new(detail)

// detailed gives a hold a detail of its own.
func (b *Bubble) detailed(h *hold) *hold {
	if h.detail != noDetail {
		return h
	}
	if len(b.spareDetails) == 0 {
		const batch = 16
		n := len(b.store.Format.Scopes) - 1
		details, masks := make([]detail, batch), make([]scopeMasks, batch*n)
		for i := range details {
			details[i].scopes = masks[i*n:][:n]
			b.spareDetails = append(b.spareDetails, &details[i])
		}
	}
	last := len(b.spareDetails) - 1
	h.detail, b.spareDetails = b.spareDetails[last], b.spareDetails[:last]
	return h
}

func (b *Bubble) dropDetail(h *hold) {
	if h.detail != noDetail {
		clear(h.scopes)
		*h.detail = detail{scopes: h.scopes}
		h.detail, b.spareDetails = noDetail, append(b.spareDetails, h.detail)
	}
}

// scopeMasks mark the entities whose parts in one scope the client may have, and those of them that it is owed.
type scopeMasks struct{ granted, owed uint64 }

// inBand returns the slots that are served in a band.
func (h *hold) inBand(band uint8) uint64 {
	switch {
	case band == 0 && h.band == 0:
		return ^uint64(0)
	case band == h.band:
		return ^h.pinned
	case band == 0:
		return h.pinned
	}
	return 0
}

// following returns the slots whose legs follow the records with a key.
func (h *hold) following(key uint16) uint64 {
	switch key {
	case page.UnplannedKey:
		return h.inBand(0) & h.unplanned
	case 0:
		return h.inBand(0) &^ h.unplanned
	}
	return h.inBand(uint8(key))
}

func (h *hold) bandOf(slot uint8) uint8 {
	if h.pinned&(1<<slot) != 0 {
		return 0
	}
	return h.band
}

func (h *hold) granted(scope int) uint64 {
	if scope == 0 {
		return ^uint64(0)
	}
	return h.scopes[scope-1].granted
}

func (h *hold) owedIn(scope int) uint64 {
	if scope == 0 {
		return 0
	}
	return h.scopes[scope-1].owed
}

func (h *hold) owed() (slots uint64) {
	for _, m := range h.scopes {
		slots |= m.owed
	}
	return slots
}

func (h *hold) behind() uint64 {
	if h.detail == noDetail {
		return 0
	}
	return h.staleLeg | h.staleRows | h.owed()
}

func (b *Bubble) missLegs(h *hold, slots uint64, tick int64) {
	if slots != 0 {
		b.detailed(h)
		h.miss(&h.staleLeg, slots, tick)
	}
}

func (b *Bubble) missRows(h *hold, slots uint64, tick int64) {
	if slots != 0 {
		b.detailed(h)
		h.miss(&h.staleRows, slots, tick)
	}
}

// miss adds slots to one of the hold's masks of what is missed, as of a tick.
func (h *hold) miss(mask *uint64, slots uint64, tick int64) {
	if slots == 0 {
		return
	}
	if h.behind() == 0 || tick < h.since {
		h.since = tick
	}
	*mask |= slots
}

// setUnplanned says which of some slots are unplanned, and returns those for which that is a change.
func (b *Bubble) setUnplanned(h *hold, slots, unplanned uint64) (changed uint64) {
	changed = h.unplanned&slots ^ unplanned
	if changed != 0 {
		b.detailed(h).unplanned ^= changed
	}
	return changed
}

// release forgets that the client has some slots.
func (h *hold) release(slots uint64) {
	if h.has &^= slots; h.detail == noDetail {
		return
	}
	h.loose &^= slots
	h.staleLeg &^= slots
	h.staleRows &^= slots
	for i := range h.scopes {
		h.scopes[i].owed &^= slots
	}
}

// carry is what a client has of an entity that is between pages, or has been destroyed.
type carry struct {
	to                                    *page.Departure
	since, revealed                       int64
	granted, owed                         uint16 // by index into scopes
	band                                  uint8
	staleLeg, staleRows, loose, unplanned uint8 // 0 or 1
}

func (h *hold) pack(d *page.Departure) carry {
	slot := d.Slot
	c := carry{to: d, band: h.bandOf(slot)}
	if h.detail == noDetail {
		return c
	}
	c.since, c.revealed = h.since, h.revealed
	c.staleLeg, c.staleRows, c.loose = uint8(h.staleLeg>>slot&1), uint8(h.staleRows>>slot&1), uint8(h.loose>>slot&1)
	c.unplanned = uint8(h.unplanned >> slot & 1)
	for i, m := range h.scopes {
		c.granted |= uint16(m.granted>>slot&1) << i
		c.owed |= uint16(m.owed>>slot&1) << i
	}
	return c
}

func (b *Bubble) unpack(h *hold, c *carry) {
	slot := c.to.ToSlot
	if h.has |= 1 << slot; c.revealed > h.revealed || c.loose != 0 {
		b.detailed(h)
		h.loose, h.revealed = h.loose|uint64(c.loose)<<slot, max(h.revealed, c.revealed)
	}
	b.setUnplanned(h, 1<<slot, uint64(c.unplanned)<<slot)
	b.missLegs(h, uint64(c.staleLeg)<<slot, c.since)
	b.missRows(h, uint64(c.staleRows)<<slot, c.since)
	if c.band != h.bandOf(slot) {
		b.missLegs(h, 1<<slot, b.store.Tick)
	}
	for i := range h.scopes {
		m := &h.scopes[i]
		m.granted = m.granted&^(1<<slot) | uint64(c.granted>>i&1)<<slot
		h.miss(&m.owed, uint64(c.owed>>i&1)<<slot, c.since)
	}
}
