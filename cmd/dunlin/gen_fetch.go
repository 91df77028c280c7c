package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

const fetchTimeout = 15 * time.Second

// fetchDescription asks a server for its schema. It leaves before it is admitted, so the game notices nothing.
func fetchDescription(ctx context.Context, address string, f dialingFlags) ([]byte, error) {
	joining := f.joining()
	sealed.Open(&joining).SchemaOnly = true
	c, err := client.New(nil, f.dialer(address), &joining)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	err = c.Connect(ctx)
	if other, ok := errors.AsType[*wire.Declined](err); ok {
		return other.Server.Describe(), nil
	}
	switch ctx.Err() {
	case context.Canceled:
		return nil, errors.New("interrupted before the schema came")
	case context.DeadlineExceeded:
		return nil, fmt.Errorf("no schema came within %v", fetchTimeout)
	}
	return nil, cmp.Or(err, errors.New("the server admitted a player, and was to send only its schema"))
}
