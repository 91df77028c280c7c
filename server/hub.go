package server

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/relay/pagecopy"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/replicate/region"
)

// hub is a world's end of the bus to its gateways. A nil *hub is a server that has none.
type hub struct {
	server   *Server
	listener trunk.Listener
	bus      trunk.Bus
	caster   trunk.Caster
	writer   *pagecopy.Writer
	log      *pagecopy.Log
	setup    []byte
	// gateways take turns at being served first.
	gateways []*gateway
	byLine   map[uint64]*gateway
	now      time.Duration
	scratch  bitio.Writer
	blob     []byte
}

const (
	// tickWork bounds what one tick spends on gateways that are catching up, in bytes of snapshots. An entry of the log counts as lookWork.
	tickWork, lookWork = 1 << 20, 16
	// seatWork is one player's share of that over time, since a client can claim again and again to have missed everything.
	seatWork = 16 << 10
	// A gateway's requests wait while it has not acknowledged busyBacklog bytes, and it is given up at maxBacklog.
	busyBacklog, maxBacklog = 4 << 20, 256 << 20
)

func newHub(s *Server, l trunk.Listener) *hub {
	f, limits, store := s.format, &s.options.Limits, s.publisher.Store
	setup := trunk.Setup{
		TickRate: f.TickRate, Scale: f.Scale, Grains: f.Grains, Schema: f.Types.Describe(), Bands: s.options.Bands, Grid: store.Grid,
		CommandBytes: limits.CommandBytes, PacketRate: limits.PacketRate, Backlog: limits.Backlog, Timeout: limits.Timeout,
	}
	h := &hub{
		server: s, listener: l, bus: l.Bus(), caster: trunk.Caster{Bus: l.Bus(), Epoch: rand.Uint64() | 1}, setup: setup.Encode(),
		// A gateway and then the world may each take a timeout to notice that a client is away.
		writer: pagecopy.NewWriter(store), log: pagecopy.NewLog(store, f.Ticks(2*limits.Timeout+limits.Grace)), byLine: map[uint64]*gateway{},
	}
	h.bus.Subscribe(trunk.WorldSubject)
	return h
}

// receive takes in all that the gateways have said, and notices silence.
func (h *hub) receive(now time.Duration) {
	if h == nil {
		return
	}
	h.now = now
	for packet := h.bus.Receive(); packet.Data != nil; packet = h.bus.Receive() {
		h.take(packet.Data, packet.Waited)
	}
	for _, g := range h.gateways {
		if now-g.line.Heard > h.server.options.Limits.Timeout {
			g.lose("it has fallen silent")
		} else if g.line.Backlog() > maxBacklog {
			g.lose("it does not keep up")
		}
	}
	h.gateways = slices.DeleteFunc(h.gateways, func(g *gateway) bool { return g.lost })
}

func (h *hub) take(message []byte, waited time.Duration) {
	head, body, ok := trunk.ParseHead(message)
	g := h.byLine[head.About]
	switch {
	case !ok || head.Kind == trunk.Hangup && g == nil:
		return
	case head.Kind == trunk.Hangup:
		g.lose("")
		return
	case head.Version != trunk.Version || head.Epoch != 0 && (g == nil || head.Epoch != h.caster.Epoch):
		trunk.HangUp(h.bus, trunk.GatewaySubject(head.About), h.caster.Epoch, head.About)
		return
	case g == nil:
		g = newGateway(h, head.About)
		h.gateways, h.byLine[head.About] = append(h.gateways, g), g
	}
	if err := g.line.Take(body, h.now, waited); err != nil {
		g.lose(err.Error())
	}
}

// send follows a tick's publishing. Only the seats cost anything per player.
func (h *hub) send() {
	if h == nil {
		return
	}
	store := h.server.publisher.Store
	var watched region.Set
	for _, g := range h.gateways {
		g.begin()
		watched.Join(&g.listed)
	}
	changed := h.writer.Encode(&watched)
	for _, r := range changed {
		h.caster.Cast(int(r), store.Tick, h.writer.Changes(r))
	}
	h.serveSeats(h.server.door.players)
	h.log.Note()
	work := tickWork
	for i := range h.gateways {
		g := h.gateways[(i+int(store.Tick))%len(h.gateways)]
		g.list(changed)
		work -= g.answer(work)
		g.finish()
	}
}

// close follows the end of every session.
func (h *hub) close() error {
	if h == nil {
		return nil
	}
	for _, g := range h.gateways {
		g.line.Flush(h.now)
		g.line.HangUp()
	}
	h.server.publisher.Store.OnDestroy = nil
	return h.listener.Close()
}
