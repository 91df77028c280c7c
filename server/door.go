package server

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/transport"
)

// door takes connections in, turns them into players, and sees those out.
type door struct {
	server    *Server
	listeners []transport.Listener
	hub       *hub
	// knocking have not said hello yet.
	knocking []knock
	// sessions are in order of arrival, and so are players, which are those that joined.
	sessions []*session
	players  []*Player
	byToken  map[wire.Token]*session
	places   places
	// ended remembers why sessions ended, for clients that missed it and try to resume.
	ended      map[wire.Token]*wire.Bye
	endedOrder []ending

	welcome     wire.Welcome
	fingerprint wire.Fingerprint
	watchJoin   func(*Player)
	onJoin      []func(*Player) error
	onLeave     []func(*Player, Departure)
}

type knock struct {
	conn  transport.Conn
	since time.Duration
}

type ending struct {
	token wire.Token
	at    time.Duration
}

const (
	// maxAccepts bounds the connections taken in one tick, and maxKnocking those that have said nothing.
	maxAccepts  = 256
	maxKnocking = 4096
)

var tooManyOpening = wire.Bye{Code: wire.Full, Text: "too many connections are opening"}

func newDoor(s *Server) *door {
	limits := &s.options.Limits
	return &door{
		server: s, byToken: map[wire.Token]*session{}, ended: map[wire.Token]*wire.Bye{}, fingerprint: wire.FingerprintOf(s.format.Types),
		welcome: wire.Welcome{Format: *s.format, Schema: s.format.Types.Describe(), Grace: limits.Grace.Milliseconds(), MaxCommand: limits.CommandBytes},
		places:  places{limit: limits.Players, register: new(accept.Register)},
	}
}

// OnJoin adds a function that is called for each new player, which sees nothing with a
// position until it is given a view. An error refuses the player, and its text goes to the client.
func (s *Server) OnJoin(f func(p *Player) error) { s.door.onJoin = append(s.door.onJoin, f) }

// OnLeave adds a function that is called when a player's session has ended for good. That includes
// a player whom one function given to OnJoin had taken in, when a later one refuses, kicks or panics.
func (s *Server) OnLeave(f func(p *Player, why Departure)) {
	s.door.onLeave = append(s.door.onLeave, f)
}

// Players returns those who have joined and not left, in order of joining. The
// slice is valid until the next step or Close, and must not be changed.
func (s *Server) Players() []*Player { return s.door.players }

// receive takes in all that has arrived, and runs the joins and leaves.
func (d *door) receive(now time.Duration) error {
	err := d.accept(now)
	d.knocking = slices.DeleteFunc(d.knocking, func(k knock) bool { return d.greet(k, now) })
	d.hub.receive(now)
	for _, s := range d.sessions {
		if s.seat != nil && s.seat.verdict != nil {
			s.seat.await()
		}
		s.receive(now)
	}
	d.farewells()
	d.admitAll()
	n := 0
	for ; n < len(d.endedOrder) && (now-d.endedOrder[n].at > time.Minute || len(d.endedOrder)-n > maxKnocking); n++ {
		delete(d.ended, d.endedOrder[n].token)
	}
	d.endedOrder = slices.Delete(d.endedOrder, 0, n)
	return err
}

func (d *door) accept(now time.Duration) (failure error) {
	d.listeners = slices.DeleteFunc(d.listeners, func(l transport.Listener) bool {
		for range maxAccepts {
			conn, err := l.Accept()
			switch {
			case err != nil:
				failure = errors.Join(failure, fmt.Errorf("server: listener: %w", err), l.Close())
				return true
			case conn == nil:
				return false
			case len(d.knocking) == maxKnocking:
				d.turnAway(conn, &tooManyOpening)
			default:
				d.knocking = append(d.knocking, knock{conn, now})
			}
		}
		return false
	})
	return failure
}

// greet looks for a connection's hello, and reports whether the connection is dealt with.
func (d *door) greet(k knock, now time.Duration) bool {
	packet, bye := wire.AwaitHello(k.conn, now-k.since >= d.server.options.Limits.Timeout)
	if packet != nil {
		bye = d.answer(k.conn, packet, now)
	}
	if bye != nil {
		d.turnAway(k.conn, bye)
	}
	return packet != nil || bye != nil
}

// answer gives a connection a new or a resumed session, or says why not.
func (d *door) answer(conn transport.Conn, packet []byte, now time.Duration) *wire.Bye {
	hello, bye := wire.ParseHello(packet)
	if bye != nil {
		return bye
	}
	if hello.Token != (wire.Token{}) {
		s, bye := d.find(hello.Token, false)
		if s != nil {
			s.attach(conn, now)
		}
		return bye
	}
	var pass accept.Pass
	if checked, ok := conn.(accept.Conn); ok {
		pass = checked.Pass()
	}
	s := newSession(d.server, conn, now)
	if bye = d.places.take(s, pass); bye == nil {
		d.sessions = append(d.sessions, s)
		d.server.fanout.add(s)
	}
	return bye
}

// find returns the session of a token, or why there is none. One that began at a gateway resumes only at a gateway, and any other only here.
func (d *door) find(token wire.Token, relayed bool) (*session, *wire.Bye) {
	if s := d.byToken[token]; s != nil && (s.seat != nil) == relayed {
		return s, nil
	}
	return nil, cmp.Or(d.ended[token], &wire.UnknownSession)
}

// admitAll answers the requests to join.
func (d *door) admitAll() {
	var joining []*session
	for _, s := range d.sessions {
		if s.admissible() {
			joining = append(joining, s)
		}
	}
	for _, s := range joining {
		if s.ended() || d.server.closed {
			continue
		}
		d.admit(s)
		if s.halfJoined != nil {
			d.farewells() // before the same user's next try can join
		}
	}
}

// admit answers a session's request to join.
func (d *door) admit(s *session) {
	join, welcome := s.join, d.welcome
	s.join, welcome.Relayed = nil, s.seat != nil
	if join.Schema != (wire.Fingerprint{}) && join.Schema != d.fingerprint {
		// With the schema but no token, the client can say what differs.
		s.Write(welcome.Append(nil))
		return
	}
	d.server.roster.lastID++
	p := newPlayer(d.server, s, d.server.roster.lastID, join.Payload)
	if d.runJoin(p); s.ended() {
		d.server.roster.depart(p, true)
		return
	}
	d.server.log.Debug("a player joined", "player", p.id, "remote", s.remote)
	_, _ = rand.Read(s.token[:])   // it cannot fail
	s.horizon.Tick = d.server.tick // its client will hear of nothing that has died before
	welcome.Token = s.token[:]
	s.Write(welcome.Append(nil))
	s.player, d.byToken[s.token], d.players = p, s, append(d.players, p)
	if s.seat != nil {
		s.seat.before = d.server.tick - 1
		s.seat.admit()
	}
}

func (d *door) runJoin(p *Player) {
	defer p.contain("join")
	if d.watchJoin != nil {
		d.watchJoin(p)
	}
	for i, f := range d.onJoin {
		if i > 0 {
			p.session.halfJoined = p
		}
		if err := f(p); err != nil {
			p.session.end(wire.Refused, err.Error())
		}
		if p.session.ended() {
			return
		}
	}
	p.session.halfJoined = nil
}

// farewells closes the sessions that have ended, and tells the game.
func (d *door) farewells() {
	for slices.ContainsFunc(d.sessions, (*session).ended) { // a callback may end more
		var gone []*session
		d.sessions = slices.DeleteFunc(d.sessions, func(s *session) bool {
			if s.ended() {
				gone = append(gone, s)
			}
			return s.ended()
		})
		d.players = slices.DeleteFunc(d.players, func(p *Player) bool { return p.session.ended() })
		d.server.fanout.dropEnded()
		d.seeOut(gone)
	}
}

// seeOut does the server's own part for all the sessions first, in case a callback panics.
func (d *door) seeOut(gone []*session) {
	defer d.places.release(gone)
	for _, s := range gone {
		s.hangUp()
		d.server.figures.ends[s.bye.Code]++
	}
	for _, s := range gone {
		switch {
		case s.player != nil:
			d.farewell(s)
		case s.halfJoined != nil:
			d.undoJoin(s.halfJoined)
		}
	}
}

func (d *door) farewell(s *session) {
	d.server.log.Debug("a player left", "player", s.player.id, "cause", s.bye.Code.String())
	if s.bye.Code == wire.Left {
		d.server.commands.runFor(s.player) // those that it sent before it said goodbye
	}
	d.server.roster.depart(s.player, s.bye.Code != wire.Shutdown)
	delete(d.byToken, s.token)
	d.ended[s.token], d.endedOrder = s.bye, append(d.endedOrder, ending{s.token, s.now})
	for _, f := range d.onLeave {
		f(s.player, s.departure())
	}
}

// undoJoin contains a panic, as the join does. A function that expects all of OnJoin to have run
// would otherwise let anyone who can be refused end the world.
func (d *door) undoJoin(p *Player) {
	for _, f := range d.onLeave {
		func() {
			defer p.contain("join")
			f(p, p.session.departure())
		}()
	}
}

func (d *door) close(farewell string) (err error) {
	bye := &wire.Bye{Code: wire.Shutdown, Text: farewell}
	for _, k := range d.knocking {
		bye.Close(k.conn)
	}
	for _, s := range d.sessions {
		s.end(bye.Code, farewell)
	}
	d.farewells()
	for _, l := range d.listeners {
		err = errors.Join(err, l.Close())
	}
	err = errors.Join(err, d.hub.close())
	d.knocking, d.listeners, d.hub = nil, nil, nil
	return err
}

func (d *door) turnAway(conn transport.Conn, bye *wire.Bye) {
	d.server.figures.ends[bye.Code]++
	bye.Close(conn)
}
