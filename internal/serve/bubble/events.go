package bubble

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// entityEvents offers a page's events whose sources are in some slots.
func (w *Scratch) entityEvents(p *page.Page, slots uint64) {
	for link := p.Events; link != 0; link = w.store.Events[link-1].Next {
		if e := &w.store.Events[link-1]; e.ID != 0 && slots&(1<<e.Slot) != 0 {
			w.offer(link)
		}
	}
}

// placeEvents offers the events at places in a page's cell that the client sees.
func (w *Scratch) placeEvents(p *page.Page) {
	for link := p.Events; link != 0; link = w.store.Events[link-1].Next {
		if e := &w.store.Events[link-1]; e.ID == 0 && w.sight.Viewer.Sees(&e.Access) {
			w.offer(link)
		}
	}
}

// addressedEvents offers the events for the client's audiences.
func (w *Scratch) addressedEvents() {
	if len(w.store.Addressed) == 0 {
		return
	}
	chain := func(a audience.Audience) {
		for link := w.store.Addressed[a]; link != 0; link = w.store.Events[link-1].Next {
			w.offer(link)
		}
	}
	chain(audience.Everyone)
	for _, a := range w.sight.Viewer.Audiences() {
		chain(a)
	}
}

func (w *Scratch) offer(link page.Link) {
	switch {
	case w.adoption != nil: // which brings its own
	case w.store.Events[link-1].Reliable:
		w.takeEvent(link)
	default:
		w.optional = append(w.optional, link)
	}
}

func (w *Scratch) takeEvent(link page.Link) {
	w.events.add(link)
	w.spent += int(w.store.Events[link-1].Bits) + idBits
}
