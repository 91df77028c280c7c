// Command dunlin-gateway serves the players of worlds that run elsewhere, by way of NATS. docs/reference/cluster.md is its manual.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/alecthomas/kong"

	"github.com/dunlin-net/dunlin/cluster"
	"github.com/dunlin-net/dunlin/internal/tooling/cli"
	"github.com/dunlin-net/dunlin/transport"
)

type command struct {
	Version kong.VersionFlag `help:"Print the version."`

	NATS      cli.NATS `embed:""`
	EmbedNATS string   `name:"embed-nats" placeholder:"HOST:PORT" help:"Start a NATS there, for worlds and other gateways, in place of --nats."`
	cli.Listening
	Page        string `placeholder:"FOLDER|URL" help:"The game's page: a folder to serve, or a server to pass its requests on to."`
	Connections int    `default:"10000" placeholder:"N" help:"How many connections there may be; ${default} by default."`
}

func main() { cli.Main(run) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	return cli.Run(ctx, cli.Console{Name: "dunlin-gateway", Out: stdout, Log: stderr}, args, new(command),
		kong.Description("A gateway holds the connections of players, for Dunlin worlds that it finds on NATS."))
}

// AfterApply is kong's hook for a command line that is otherwise complete.
func (c *command) AfterApply() error {
	switch {
	case (c.NATS.URL == "") == (c.EmbedNATS == ""):
		return errors.New("give either --nats or --embed-nats")
	case c.Connections < 1:
		return fmt.Errorf("--connections is %d, but must be positive", c.Connections)
	case c.EmbedNATS != "":
		return cmp.Or(cli.CheckAddress(c.EmbedNATS), c.NATS.Check(), c.Check())
	}
	return c.Check()
}

func (c *command) Run(ctx context.Context, to cli.Console) error {
	log, url := c.Logger(to), c.NATS.URL
	page, err := openPage(c.Page, log)
	if err != nil {
		return fmt.Errorf("--page: %w", err)
	}
	if c.EmbedNATS != "" {
		nats, err := embed(cli.Private(c.EmbedNATS), c.NATS.Token, log)
		if err != nil {
			return fmt.Errorf("--embed-nats: %w", err)
		}
		defer nats.Shutdown()
		url = nats.ClientURL()
		c.Point(to, "NATS", url)
	}
	g, err := cluster.NewGateway(url, &cluster.GatewayOptions{NATS: c.NATS.Options(), Connections: c.Connections, PerAddress: c.PerAddress, Logger: log})
	if err != nil {
		return err
	}
	defer g.Close()
	return c.Serve(to, page, admin(g), func(l transport.Listener) error { return g.Serve(ctx, l) })
}
