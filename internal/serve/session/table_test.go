package session

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/internal/serve/missed"
	"github.com/dunlin-net/dunlin/internal/serve/stream"
	"github.com/dunlin-net/dunlin/lod"
)

const tickRate = 10

var limits = Limits{Limits: stream.Limits{Backlog: 4000, Timeout: 4 * time.Second}, Players: 2, CommandRate: 2, Grace: 10 * time.Second}

// fakeSeat keeps what its session tells it.
type fakeSeat struct {
	Witness
	session   *Session
	refused   []uint64
	confirmed uint64
	looks     int
	answers   [][]byte
	delivered int64
	closed    bool
	bye       *wire.Bye
}

func (s *fakeSeat) Attach(session stream.Session) { s.session = session.(*Session) }
func (s *fakeSeat) Admit(int64)                   {}
func (s *fakeSeat) Look(page.Sight, int)          { s.looks++ }
func (s *fakeSeat) Resume(owed []byte)            { s.answers = append(s.answers, owed) }
func (s *fakeSeat) Close(bye *wire.Bye)           { s.closed, s.bye = true, bye }

func (s *fakeSeat) Stats() stream.Stats {
	return stream.Stats{Delivered: s.delivered, Totals: stream.Totals{Sent: 100}}
}

func (s *fakeSeat) Write(message []byte) {
	switch wire.KindOf(message) {
	case wire.RefusalMessage:
		refusal, _ := wire.ParseRefusal(message)
		s.refused = append(s.refused, refusal.Command)
	case wire.ConfirmMessage:
		s.confirmed, _ = wire.ParseConfirm(message)
	}
}

// send sends each letter as a command.
func (s *fakeSeat) send(letters string) {
	for _, letter := range []byte(letters) {
		s.session.Receive([]byte{byte(wire.CommandMessage), letter}, 0)
	}
}

func (s *fakeSeat) restart(confirmed uint64) {
	s.session.Receive(wire.Restart{Confirmed: confirmed}.Append(nil), 0)
}

func (s *fakeSeat) ended(t *testing.T, code wire.Code, text string) {
	t.Helper()
	if bye := s.session.Bye; bye == nil || bye.Code != code || !strings.Contains(bye.Text, text) {
		t.Errorf("the session has ended with %v, want %v and %q", bye, code, text)
	}
}

type fakePlayer struct {
	world *world
	name  string
}

func (fakePlayer) Inputs([]byte) error       { return nil }
func (fakePlayer) Camera(wire.Camera)        {}
func (fakePlayer) Prepare(bool)              {}
func (p fakePlayer) Return(*Session, []byte) { p.world.history += "=" + p.name }
func (p fakePlayer) Leave()                  { p.world.history += "-" + p.name }

// world is a table whose game refuses the command "!". Its history has joins, commands and leaves.
type world struct {
	*Table
	register *accept.Register
	history  string
	// events is how many go to everyone in each tick.
	events int
}

func newWorld(t *testing.T) *world {
	types, err := wire.WithPose(new(codec.Set))
	if err != nil {
		t.Fatal(err)
	}
	format, err := wire.NewFormat(types, tickRate, []float64{0.1})
	if err != nil {
		t.Fatal(err)
	}
	w := &world{register: new(accept.Register)}
	w.Table = NewTable(page.New(format, []lod.Band{{Tolerance: 0.1}}, page.Grid{Size: 32}), limits, w)
	return w
}

// CheckBuild implements Game.
func (w *world) CheckBuild(*Session) {}

// Join implements Game.
func (w *world) Join(_ *Session, name []byte) Player {
	w.history += "+" + string(name)
	return fakePlayer{w, string(name)}
}

func (w *world) run(ticks int) {
	for range ticks {
		w.SetTime(w.Store.Format.Time(w.Store.Tick + 1))
		w.Update()
		for _, s := range w.sessions {
			s.RunCommands(w.command)
		}
		w.Store.Begin(w.Store.Tick + 1)
		for range w.events {
			data := new(bitio.Writer)
			data.Bits(0, 32)
			w.Store.Events = append(w.Store.Events, page.Event{Item: wire.NewItem(0, data, 0), Reliable: true, To: audience.Everyone})
		}
		w.Store.Seal()
		w.Send()
	}
}

func (w *world) command(command []byte, _ int64) error {
	w.history += string(command)
	if command[0] == '!' {
		return errors.New("no")
	}
	return nil
}

func (w *world) open(c accept.Caller) (*fakeSeat, *wire.Bye) {
	seat := &fakeSeat{delivered: -1}
	return seat, w.Open(&c, w.register, func() Seat { return seat })
}

func (w *world) join(name string, pass accept.Pass) *fakeSeat {
	seat, _ := w.open(accept.Caller{Verdict: accept.Verdict{Pass: pass}})
	seat.session.Receive(wire.Join{Payload: []byte(name)}.Append(nil), 0)
	w.run(1)
	return seat
}

func (w *world) resume(earlier *fakeSeat) (*fakeSeat, *wire.Bye) {
	return w.open(accept.Caller{Hello: wire.Hello{Token: earlier.session.token}})
}

func (w *world) saw(t *testing.T, history string) {
	t.Helper()
	if w.history != history {
		t.Errorf("the game saw %q, want %q", w.history, history)
	}
}

func TestCommandsRunOnceAndRefusalsAreRepeatedOnANewSeat(t *testing.T) {
	w := newWorld(t)
	first := w.join("A", accept.Pass{})
	first.send("!a!")
	w.run(1)
	first.send("!") // it runs while the client restarts
	second, _ := w.resume(first)
	if w.run(1); !first.closed || first.bye != nil || second.confirmed != 0 || second.refused != nil {
		t.Errorf("before the restart, the seats are %+v and %+v", first, second)
	}
	second.restart(1)
	second.send("a!!b")
	w.run(1)
	w.saw(t, "+A!a!!b")
	if !slices.Equal(second.refused, []uint64{3, 4}) || second.confirmed != 5 || second.looks != 1 || second.session.Stats().Sent != 200 {
		t.Errorf("the new seat is %+v, with %+v", second, second.session.Stats())
	}
}

func TestCommandsThatWaitAreNotTakenTwice(t *testing.T) {
	w := newWorld(t)
	first := w.join("A", accept.Pass{})
	first.send("ab")
	second, _ := w.resume(first)
	second.restart(0)
	second.send("abc")
	w.run(1)
	w.saw(t, "+Aabc")
}

func TestMessagesOutOfPlaceAreMalformed(t *testing.T) {
	w := newWorld(t)
	early, _ := w.open(accept.Caller{})
	early.send("a")
	early.ended(t, wire.Malformed, "one join")
	boastful, _ := w.resume(w.join("A", accept.Pass{}))
	boastful.restart(1)
	boastful.ended(t, wire.Malformed, "has not run")
}

func TestCommandsOverTheRateAreRefusedAndAFloodEndsTheSession(t *testing.T) {
	w := newWorld(t)
	seat, burst := w.join("A", accept.Pass{}), strings.Repeat("a", burstSeconds*limits.CommandRate)
	seat.send(burst + "b")
	w.run(1)
	w.saw(t, "+A"+burst)
	if !slices.Equal(seat.refused, []uint64{uint64(len(burst) + 1)}) || seat.session.Ended() {
		t.Errorf("refused: %v; ended: %v", seat.refused, seat.session.Bye)
	}
	seat.send(strings.Repeat(burst, 5))
	seat.ended(t, wire.Overrun, "rate limit")
}

func TestPlacesAreKeptForTheGraceAndEndsRemembered(t *testing.T) {
	w := newWorld(t)
	away := w.join("A", accept.Pass{})
	away.session.Disconnect(nil)
	silent, _ := w.open(accept.Caller{})
	if _, bye := w.open(accept.Caller{}); bye == nil || bye.Code != wire.Full {
		t.Errorf("a third is told %v", bye)
	}
	w.run(10*tickRate - 1)
	silent.ended(t, wire.TimedOut, "did not finish joining")
	w.saw(t, "+A")
	w.run(1)
	w.saw(t, "+A-A")
	if _, bye := w.resume(away); bye != away.session.Bye || w.taken != 0 || w.Ends[wire.TimedOut] != 2 {
		t.Errorf("too late, it is told %v; %d places are taken, after the ends %v", bye, w.taken, w.Ends)
	}
	w.run(61 * tickRate)
	if _, bye := w.resume(away); bye != &wire.UnknownSession {
		t.Errorf("a minute later, it is told %v", bye)
	}
}

func TestAReplacedSessionLeavesFirstUnlessItsWorldHangs(t *testing.T) {
	forest, desert, pass := newWorld(t), newWorld(t), accept.Pass{Ticket: "ada", Sessions: 1}
	desert.register = forest.register
	first := forest.join("A", pass)
	forest.join("B", pass)
	first.ended(t, wire.Kicked, "same ticket")
	desert.join("C", pass)
	desert.saw(t, "")
	forest.run(1)
	desert.run(1)
	desert.saw(t, "+C")
	forest.join("D", pass)
	forest.saw(t, "+A-A+B-B")
	forest.run(2*tickRate + 1)
	forest.saw(t, "+A-A+B-B+D")
}

func TestOnlyAClientThatConfirmsNothingIsOverrun(t *testing.T) {
	w := newWorld(t)
	keen, deaf := w.join("A", accept.Pass{}), w.join("B", accept.Pass{})
	w.events = 10
	for range 20 * tickRate {
		keen.delivered = w.Store.Tick
		w.run(1)
	}
	deaf.ended(t, wire.Overrun, "4000 bytes")
	w.saw(t, "+A+B-B")
}

func TestASeatIsAnsweredOnceWithWhatItHasMissed(t *testing.T) {
	w := newWorld(t)
	seat := w.join("A", accept.Pass{})
	w.events = 1
	w.run(5)
	after := w.Store.Tick - 2
	seat.session.AskMissed(after)
	if w.run(5); len(seat.answers) != 1 {
		t.Fatalf("it has %d answers", len(seat.answers))
	}
	if m, err := missed.Parse(seat.answers[0], after); err != nil || len(m.Events) != 3 {
		t.Errorf("for three ticks, it has %d events and the error %v", len(m.Events), err)
	}
}
