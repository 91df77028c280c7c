package client

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/receive/mirror"
	"github.com/dunlin-net/dunlin/smooth"
)

// SetStyle sets how the entities of one of the server's templates are smoothed, those that are
// there and those to come. The template "" stands for all that have no style of their own.
// For one entity, use ecs.SetShared.
func (c *Client) SetStyle(template string, style smooth.Style) error {
	if template == "" {
		return c.smoother.SetDefault(style)
	}
	if err := style.Validate(); err != nil {
		return err
	}
	c.styles[template] = style
	ecs.NewQuery(c.world).Chunks(func(chunk *ecs.Chunk) {
		for _, e := range chunk.Entities() {
			if c.Template(e) == template {
				c.restyle(e)
			}
		}
	})
	return nil
}

func (c *Client) styleArrivals() {
	if len(c.styles) == 0 {
		return
	}
	for i := range c.mirror.Notices {
		if n := &c.mirror.Notices[i]; n.Kind == mirror.Added {
			c.restyle(n.Entity)
		}
	}
}

func (c *Client) restyle(e ecs.Entity) {
	if style, ok := c.styles[c.Template(e)]; ok {
		_ = ecs.SetShared(c.world, e, style) // it has been validated
	}
}
