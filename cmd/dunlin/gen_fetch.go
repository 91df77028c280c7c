package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/schema"
)

const fetchTimeout = 15 * time.Second

// noGame is the schema of no server.
var noGame = schema.Must(schema.Event[struct{}]().Named("dunlin gen"))

// fetchDescription asks a server for its schema. It joins with another, to which
// a server answers with its own and admits no player, so the game notices nothing.
func fetchDescription(ctx context.Context, address string, f dialingFlags) ([]byte, error) {
	joining := f.joining()
	c, err := client.New(noGame, f.dialer(address), &joining)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	err = c.Connect(ctx)
	if other, ok := errors.AsType[*wire.OtherSchema](err); ok {
		return other.Description, nil
	}
	switch ctx.Err() {
	case context.Canceled:
		return nil, errors.New("interrupted before the schema came")
	case context.DeadlineExceeded:
		return nil, fmt.Errorf("no schema came within %v", fetchTimeout)
	}
	return nil, cmp.Or(err, errors.New("the server admitted a player, and was to send only its schema"))
}
