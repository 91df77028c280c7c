package bubble

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// entityEvents offers a page's events whose sources are in some slots.
func (u *Updater) entityEvents(p *page.Page, slots uint64) {
	for link := p.Events; link != 0; link = u.store.Events[link-1].Next {
		if e := &u.store.Events[link-1]; e.Source != 0 && slots&(1<<e.Slot) != 0 {
			u.offer(link)
		}
	}
}

// placeEvents offers the events at places in a page's cell that the client sees.
func (u *Updater) placeEvents(p *page.Page) {
	for link := p.Events; link != 0; link = u.store.Events[link-1].Next {
		if e := &u.store.Events[link-1]; e.Source == 0 && u.bubble.sight.Viewer.Sees(&e.Access) {
			u.offer(link)
		}
	}
}

// addressedEvents offers the events for the client's audiences.
func (u *Updater) addressedEvents() {
	if len(u.store.Addressed) == 0 {
		return
	}
	chain := func(a audience.Audience) {
		for link := u.store.Addressed[a]; link != 0; link = u.store.Events[link-1].Next {
			u.offer(link)
		}
	}
	chain(audience.Everyone)
	for _, a := range u.bubble.sight.Viewer.Audiences() {
		chain(a)
	}
}

func (u *Updater) offer(link page.Link) {
	switch {
	case u.bubble.adoption != nil: // which brings its own
	case u.store.Events[link-1].Reliable:
		u.takeEvent(link)
	default:
		u.optional = append(u.optional, link)
	}
}

func (u *Updater) takeEvent(link page.Link) {
	u.events.add(uint32(link - 1))
	u.sharedBits += int(u.store.Events[link-1].Bits) + wire.SubjectBits
}
