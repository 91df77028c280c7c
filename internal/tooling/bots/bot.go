package bots

import (
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/transport"
)

// bot is a client that decodes all that it is sent, and draws nothing.
type bot struct {
	client *client.Client
	legs   *ecs.Query1[motion.Leg]
	random *rand.Rand
	meter  meter

	began, last time.Time
	// joinTime is 0 until the bot has had its whole view.
	joinTime time.Duration
	ended    *client.Ended

	looking      bool
	camera, goal geom.Vec2
}

func newBot(o *Options, number int, now time.Time) (*bot, error) {
	b := &bot{random: rand.New(rand.NewPCG(o.Seed, uint64(number))), began: now, last: now, meter: meter{dialer: o.Dialer}}
	var err error
	if b.client, err = client.New(nil, &b.meter, &o.Client); err != nil {
		return nil, err
	}
	b.legs = ecs.NewQuery1[motion.Leg](b.client.World())
	return b, b.client.Systems().Remove(smooth.SystemName)
}

func (b *bot) update(now time.Time, speed float64) {
	if b.ended != nil {
		return
	}
	b.ended, _ = errors.AsType[*client.Ended](b.client.Update(now))
	if b.joinTime == 0 && b.client.Complete() {
		b.joinTime = now.Sub(b.began)
	}
	if b.joinTime > 0 && speed > 0 {
		b.wander(speed * now.Sub(b.last).Seconds())
	}
	b.last = now
}

// wander moves the camera from one entity to another, which keeps it among them in a world of any size.
func (b *bot) wander(step float64) {
	if way := b.goal.Sub(b.camera); way.Len() > step {
		b.camera = b.camera.Add(way.Scale(step / way.Len()))
	} else if n := b.legs.Count(); n > 0 {
		var mean geom.Vec2
		chosen := b.random.IntN(n)
		b.legs.Each(func(_ ecs.Entity, l *motion.Leg) {
			at := l.PositionAt(b.client.Time().Now).XY()
			if mean, chosen = mean.Add(at.Scale(1/float64(n))), chosen-1; chosen == -1 {
				b.goal = at
			}
		})
		if !b.looking {
			b.camera, b.looking = mean, true
		}
	}
	if b.looking {
		// The server makes that the largest circle that it allows. A place too far to look at leaves the camera where it is.
		_ = b.client.Look(client.Camera{Center: b.camera, Radius: math.Inf(1)})
	}
}

// meter is a dialer, and the latest connection that it made, that count what arrives.
type meter struct {
	transport.Conn
	dialer transport.Dialer

	heard time.Time
	dials int
	bytes int64
	// silence is the longest time between two packets.
	silence time.Duration
}

func (m *meter) Dial() transport.Conn {
	m.dials++
	m.Conn = m.dialer.Dial()
	return m
}

func (m *meter) Receive() (transport.Packet, error) {
	p, err := m.Conn.Receive()
	if p.Data != nil {
		arrived := time.Now().Add(-p.Waited)
		if m.bytes > 0 {
			m.silence = max(m.silence, arrived.Sub(m.heard))
		}
		m.bytes, m.heard = m.bytes+int64(len(p.Data)), arrived
	}
	return p, err
}
