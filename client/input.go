package client

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/transport"
)

// SetInput says what the player's controls are, from now until the next call. Update makes one input
// of that for each tick. A value outside its declared range is an error, and changes nothing.
func SetInput[I any](c *Client, input I) error {
	draft, err := draftInput(c, input)
	if err != nil {
		return err
	}
	return c.setInput(draft)
}

// SendInput has one tick take this input in place of what SetInput says. Use it for a click, which
// may be over before the tick is. The server rewinds to the frame that is on screen at the call.
// It returns ErrBacklog if 8 wait for their tick already.
func SendInput[I any](c *Client, input I) error {
	draft, err := draftInput(c, input)
	if err != nil {
		return err
	}
	return c.sendInput(draft)
}

func draftInput[I any](c *Client, input I) (unsafe.Pointer, error) {
	x, t := &c.inputs, c.types.Input
	if t == nil || t.Go != reflect.TypeFor[I]() {
		return nil, fmt.Errorf("client: the schema has no %v of type %v", codec.Input, reflect.TypeFor[I]())
	}
	if x.draft == nil {
		x.draft = unsafe.Pointer(new(I))
	}
	*(*I)(x.draft) = input
	return x.draft, nil
}

func (c *Client) setInput(input unsafe.Pointer) error {
	value, err := c.encodeInput(input)
	if err == nil {
		c.inputs.held, c.inputs.holding = value, true
	}
	return err
}

func (c *Client) sendInput(input unsafe.Pointer) error {
	value, err := c.encodeInput(input)
	switch {
	case err != nil:
		return err
	case len(c.inputs.single) == maxSingle:
		return ErrBacklog
	}
	c.inputs.single = append(c.inputs.single, singleInput{wire.Input{Moment: c.inputs.screen, Value: value}, c.local})
	return nil
}

func (c *Client) encodeInput(input unsafe.Pointer) (value wire.InputValue, err error) {
	if c.session.ended != nil {
		return value, c.session.ended
	}
	for _, f := range c.types.Input.Fields {
		if err := f.Check(input); err != nil {
			return value, fmt.Errorf("client: %w", err)
		}
	}
	if c.welcome == nil {
		return wire.InputValueOf(c.inputs.values.Encode(c.types.Input, input, nil)), nil
	}
	return c.servedInput(input), nil
}

// sendsInputs reports whether the server takes the client's input.
func (c *Client) sendsInputs() bool { return c.served.Input != nil && c.served.Input.Go != nil }

// servedInput encodes an input in the server's schema, if that has it.
func (c *Client) servedInput(input unsafe.Pointer) (value wire.InputValue) {
	if !c.sendsInputs() {
		return value
	}
	return wire.InputValueOf(c.inputs.values.Encode(c.served.Input, input, c.mirror))
}

// releaseInputs puts those that were given before the welcome into the server's schema.
func (c *Client) releaseInputs() {
	x := &c.inputs
	if x.holding {
		x.held = c.servedInput(c.decodeOwn(c.types.Input, x.held.Bytes()))
	}
	for i := range x.single {
		x.single[i].Value = c.servedInput(c.decodeOwn(c.types.Input, x.single[i].Value.Bytes()))
	}
}

const (
	maxSingle = 8
	// maxCatchUp is how much of a long frame is made up for with inputs. A server allows for as much by default.
	maxCatchUp = 250 * time.Millisecond
	// repeatInterval is the longest wait before unanswered inputs go again.
	repeatInterval = 100 * time.Millisecond
	// leastLifeTicks is for slow tick rates, at which a second has too few packets to get an input through.
	leastLifeTicks = 5
)

// inputLife returns for how long an input is worth sending. None are made while twice as long's worth are unanswered.
func (c *Client) inputLife() time.Duration { return max(time.Second, c.welcome.Time(leastLifeTicks)) }

// ticksIn returns how many inputs a span of real time has at the present speed, or at normal speed if that is more.
func (c *Client) ticksIn(d time.Duration) int64 {
	return c.welcome.Ticks(d) * int64(math.Ceil(max(c.Speed(), 1)))
}

// horizon returns the game's time beyond which the hero waits for news.
func (c *Client) horizon() float64 { return c.mirror.Clock.Steady(c.network.Horizon()) }

// inputs turns the player's controls into one input a tick, and sends each until it is answered.
type inputs struct {
	held    wire.InputValue
	holding bool
	single  []singleInput
	// screen is what the last frame showed.
	screen wire.Moment
	// tick is the last that has had its turn, once started.
	tick    int64
	started bool
	// pending end with the number newest. made holds the local time of each.
	pending []wire.Input
	made    []time.Duration
	newest  uint64

	// Those up to sent went out on sentOn, the last of them at sentAt.
	sent   uint64
	sentOn transport.Conn
	sentAt time.Duration

	// draft is a value to encode from, so that SetInput does not allocate.
	draft  unsafe.Pointer
	values wire.Values
}

type singleInput struct {
	wire.Input
	made time.Duration
}

// next returns the input that the next tick would take, if any.
func (x *inputs) next(c *Client) (in wire.Input, ok bool) {
	switch {
	case int64(len(x.pending)) >= c.ticksIn(2*c.inputLife()):
		return in, false
	case len(x.single) > 0:
		return x.single[0].Input, true
	}
	return wire.Input{Moment: x.screen, Value: x.held}, x.holding
}

// playInputs makes the inputs of the ticks that have begun since the last frame, and moves the hero by them.
func (c *Client) playInputs() {
	x, f := &c.inputs, &c.welcome.Format
	if !c.sendsInputs() {
		x.single = x.single[:0]
		c.hero.begin(c)
		return
	}
	if !c.clock.Running() {
		return
	}
	if !x.started {
		x.tick, x.started = c.time.Tick, true
	}
	x.single = slices.DeleteFunc(x.single, func(in singleInput) bool { return c.local-in.made > c.inputLife() })
	// Where all else waits for news, so does the hero.
	tick := int64(min(c.time.Now, c.horizon()) * float64(f.TickRate))
	c.hero.begin(c)
	// After the last tick that is made up for, one without an input brings the hero to rest.
	for end := x.tick + c.ticksIn(maxCatchUp); x.tick < min(tick, end+1); {
		in, ok := x.next(c)
		x.tick++
		ok = ok && x.tick <= end
		if ok {
			x.pending, x.made, x.newest = append(x.pending, in), append(x.made, c.local), x.newest+1
			x.single = slices.Delete(x.single, 0, min(len(x.single), 1))
		}
		c.hero.tick(c, ok)
	}
	if tick < c.time.Tick {
		c.hero.rest(c)
	}
	x.tick = c.time.Tick
	late, lag := c.network.Lateness()
	x.screen = wire.Moment{Shown: duration(max(0, c.mirror.Clock.Drawn(c.real, 0))), Heard: max(c.mirror.Newest, 0), Late: duration(late), Lag: duration(lag)}
}

func duration(seconds float64) time.Duration {
	return time.Duration(math.Round(min(seconds, wire.MaxSeconds)*1000)) * time.Millisecond
}

// answered forgets the inputs up to a number.
func (x *inputs) answered(number uint64) error {
	if number > x.newest || x.newest-number > uint64(len(x.pending)) {
		return fmt.Errorf("the server answers input %d, but %d to %d are open", number, x.newest-uint64(len(x.pending)), x.newest)
	}
	n := len(x.pending) - int(x.newest-number)
	x.pending, x.made = slices.Delete(x.pending, 0, n), slices.Delete(x.made, 0, n)
	return nil
}

// sendInputs sends a packet when there is a new input. Where packets can be lost, each repeats those not yet answered.
func (c *Client) sendInputs() {
	x, s := &c.inputs, &c.session
	if len(x.pending) == 0 || s.conn == nil || !s.greeted {
		return
	}
	info, unsent := s.conn.Info(), len(x.pending)
	if x.sentOn == s.conn {
		unsent = int(min(x.newest-x.sent, uint64(unsent)))
	}
	// A server that is paused answers none, however often they go.
	hopeless := c.Speed() == 0 && c.local-x.made[len(x.made)-1] > c.inputLife()
	if unsent == 0 && (info.Reliable || hopeless || c.local-x.sentAt < min(c.welcome.Time(2), repeatInterval)) {
		return
	}
	from := max(0, len(x.pending)-wire.MaxInputs)
	if info.Reliable {
		from = max(from, len(x.pending)-unsent)
	}
	for from < len(x.pending) && c.local-x.made[from] > c.inputLife() {
		from++
	}
	for ; ; from++ {
		s.buffer = wire.AppendInputs(s.buffer[:0], x.newest, x.pending[from:])
		if len(s.buffer) <= info.MaxPayload || from == len(x.pending) {
			break
		}
	}
	s.endRest()                       // so the hero waits, if no answer comes
	if s.conn.Send(s.buffer) == nil { // an error is left for receive
		x.sent, x.sentOn, x.sentAt = x.newest, s.conn, c.local
	}
}
