// The hello client follows the birds in its view, and prints one of them each second.
package main

import (
	"fmt"
	"log"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/examples/hello/game"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/transport/ws"
)

func main() {
	c, err := client.New(game.Schema, ws.Dialer("localhost:8080", nil), nil)
	if err != nil {
		log.Fatal(err)
	}
	birds := ecs.NewQuery2[motion.Drawn, game.Health](c.World())
	frame := 0
	for now := range time.Tick(time.Second / 60) {
		if err := c.Update(now); err != nil {
			log.Fatal(err)
		}
		frame++
		show := frame%60 == 0
		birds.Each(func(_ ecs.Entity, d *motion.Drawn, h *game.Health) {
			if show { // a game would draw every bird here
				fmt.Printf("%d birds; one is at %.2f with %d HP\n", birds.Count(), d.Position.XY(), h.HP)
				show = false
			}
		})
	}
}
