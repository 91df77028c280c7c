// Command cluster runs the crowd through gateways, with real processes and a real NATS server on loopback, and prints
// what survives their deaths and what they cost. It needs Linux and nats-server. docs/reference/cluster.md has its figures.
package main

import (
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

var (
	natsServer = flag.String("nats-server", "nats-server", "the program that is NATS")
	entities   = flag.Int("entities", 100_000, "the size of the crowd")
	count      = flag.Int("bots", 600, "how many bots")
	span       = flag.Duration("for", 30*time.Second, "how long to measure costs, once all have joined")
	faults     = flag.Bool("faults", false, "kill a gateway and then restart NATS, and check every bot, in place of measuring costs")

	worldOn = flag.String("world", "", "be the world's process, on the NATS at this URL")
)

const gateways = 3

func main() {
	log.SetFlags(0)
	if flag.Parse(); *entities < 1 || *count < 1 || *count > 5000 || *span < time.Second {
		log.Fatal("cluster needs some entities, 1 to 5,000 bots, and a second or more")
	}
	run := direct
	if *worldOn != "" {
		run = serveWorld
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

// direct starts the other processes, and is the bots.
func direct() error {
	folder, err := os.MkdirTemp("", "dunlin-cluster")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	program := filepath.Join(folder, "dunlin-gateway")
	if out, err := exec.Command("go", "build", "-o", program, "github.com/dunlin-net/dunlin/cmd/dunlin-gateway").CombinedOutput(); err != nil {
		return errors.Join(err, errors.New(string(out)))
	}
	r := new(rig)
	defer r.stop()
	if err := r.start(program); err != nil {
		return err
	}
	if *faults {
		return breakThings(r)
	}
	return measure(r)
}
