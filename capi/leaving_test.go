//go:build cgo && linux

package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/server"
)

func TestAProcessMayExitRightAfterDestroy(t *testing.T) {
	program := compileTest(t, source("testdata/leaving.c"))
	// 300 commands are more than the stream sends before it hears from the server.
	for _, commands := range []int{0, 1, 300} {
		for transport, name := range map[int]string{1: "WebSocket", 2: "WebTransport"} {
			t.Run(fmt.Sprint(commands, " by ", name), func(t *testing.T) {
				s := newGame()
				bids := 0
				server.Handle(s, func(*server.Player, Bid) error {
					bids++
					return nil
				})
				outcome := make(chan string, 1)
				s.OnLeave(func(_ *server.Player, why server.Departure) { outcome <- fmt.Sprint(bids, why.Cause) })
				address, _ := serve(t, s)
				run(t, "", program, address, fmt.Sprint(transport), fmt.Sprint(commands))
				select {
				case got := <-outcome:
					if want := fmt.Sprint(commands, server.Left); got != want {
						t.Errorf("the commands and the cause are %q, want %q", got, want)
					}
				case <-time.After(5 * time.Second):
					t.Error("the server did not hear the goodbye")
				}
			})
		}
	}
}
