// Command game is the server that the browser client is tested against. Its own tests write web/testdata.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"

	"github.com/dunlin-net/dunlin/transport/ws"
)

func main() {
	crowd := flag.Int("crowd", 0, "serve so many walkers over the standard streams, a tick for each line")
	flag.Parse()
	if *crowd > 0 {
		lockstep(*crowd)
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	l := must(ws.Listen("127.0.0.1:0", nil))
	fmt.Println("listening on", l.Addr())
	if err := newWorld(1, 0, 0).Serve(ctx, l); ctx.Err() == nil {
		check(err)
	}
}
