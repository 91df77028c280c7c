package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/internal/reliable"
	"github.com/dunlin-net/dunlin/internal/wire"
	"github.com/dunlin-net/dunlin/transport/ws"
)

const fetchTimeout = 15 * time.Second

// fetchDescription asks a server for its schema. It joins with a fingerprint that is no schema's,
// to which a server answers with its own and admits no player, so the game notices nothing.
func fetchDescription(ctx context.Context, address string, as client.Options) ([]byte, error) {
	hello := wire.Hello{Version: wire.Version, Match: as.Match, Ticket: as.Ticket}
	if err := hello.Check(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, fetchTimeout, fmt.Errorf("no schema came within %v", fetchTimeout))
	defer cancel()
	conn := ws.Dialer(address, nil).Dial()
	defer (&wire.Bye{Code: wire.Mismatch}).Close(conn)
	link := reliable.New(reliable.Options{SendWindow: reliable.ClientWindow, ReceiveWindow: reliable.ServerWindow, MaxMessage: wire.MaxMessage})
	link.Write(wire.Join{Schema: wire.Fingerprint{1}}.Append(nil))
	_ = conn.Send(hello.Append(nil)) // Receive reports a failure

	var got welcomed
	var scratch []byte
	poll := time.NewTicker(5 * time.Millisecond)
	defer poll.Stop()
	for start := time.Now(); got.Schema == nil && ctx.Err() == nil; {
		_, _ = link.Flush(conn, time.Since(start), math.MaxInt, &scratch)
		packet, err := conn.Receive()
		if err == nil && packet.Data == nil {
			<-poll.C
			continue
		}
		if err != nil {
			return nil, err
		}
		if bye := wire.ParseBye(packet.Data); bye != nil {
			return nil, &client.Ended{Cause: client.Cause(bye.Code), Text: bye.Text}
		}
		if err := link.Receive(packet.Data, time.Since(start), &got); err != nil {
			return nil, fmt.Errorf("the server's answer: %w", err)
		}
	}
	if got.Schema == nil {
		return nil, context.Cause(ctx)
	}
	return got.Schema, nil
}

// welcomed takes the schema from a server's first message.
type welcomed struct {
	Schema json.RawMessage `json:"schema"`
}

func (*welcomed) Early([]byte) {}

func (w *welcomed) Message(message []byte) error {
	switch {
	case w.Schema != nil:
		return nil
	case wire.KindOf(message) != wire.WelcomeMessage:
		return errors.New("it is not a welcome")
	}
	return json.Unmarshal(message[1:], w)
}
