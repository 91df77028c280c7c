// Package bots loads a server with real clients.
package bots

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/transport"
)

// Options describe a load.
type Options struct {
	// Dialer must be safe to share.
	Dialer transport.Dialer
	Client client.Options
	Count  int
	// Rate is how many bots start in a second.
	Rate float64
	// Span is how long to go on once all have started.
	Span time.Duration
	// Speed is that of the cameras, in the game's units per second.
	Speed float64
	Seed  uint64
	// Progress, if set, is called once a second.
	Progress func(Report)
}

// Report is the state of a load. Its tags are the keys of dunlin bots --json.
type Report struct {
	Seconds float64 `json:"seconds"`
	Started int     `json:"started"`
	// Joined have had their whole view, and Connected are connected now.
	Joined    int `json:"joined"`
	Connected int `json:"connected"`
	Redials   int `json:"redials"`
	// Ended counts the bots whose session is over, by cause, and FirstEnd is the error of the first of those.
	Ended    map[string]int `json:"ended"`
	FirstEnd string         `json:"first_end,omitempty"`

	JoinMedian float64 `json:"join_median_s"`
	JoinWorst  float64 `json:"join_worst_s"`
	// Entities is the mean held by a connected bot.
	Entities float64 `json:"entities_per_bot"`
	Bytes    int64   `json:"bytes"`
	// BytesPerBot is for each second that a bot has run, its join included.
	BytesPerBot float64 `json:"bytes_per_bot_s"`
	Silence     float64 `json:"longest_silence_s"`
	// Busy is the share of the time that updating the bots took. Near 1, the load is less than was asked for.
	Busy float64 `json:"tester_busy"`
}

// frame is how often a bot is updated. Each of the slices of a frame takes its share of them, as real clients do not keep step.
const frame, slicesPerFrame = 50 * time.Millisecond, 5

// Run runs bots until the span is over, ctx is done or all have ended.
func Run(ctx context.Context, o Options) (Report, error) {
	workers, ticker := ecs.NewWorkers(0), time.NewTicker(frame/slicesPerFrame)
	defer workers.Close()
	defer ticker.Stop()
	l := load{began: time.Now()}
	defer l.close()
	end, reported := l.began.Add(time.Duration(float64(o.Count-1)/o.Rate*float64(time.Second))+o.Span), l.began
	for turn, now := 0, l.began; now.Before(end) && ctx.Err() == nil; turn++ {
		for len(l.bots) < o.Count && float64(len(l.bots)) <= now.Sub(l.began).Seconds()*o.Rate {
			b, err := newBot(&o, len(l.bots), now)
			if err != nil {
				return Report{}, err
			}
			l.bots = append(l.bots, b)
		}
		first := turn % slicesPerFrame
		workers.Run((len(l.bots)-first+slicesPerFrame-1)/slicesPerFrame, func(_, i int) {
			l.bots[first+i*slicesPerFrame].update(time.Now(), o.Speed)
		})
		l.busy += time.Since(now)
		if len(l.bots) == o.Count && !slices.ContainsFunc(l.bots, func(b *bot) bool { return b.ended == nil }) {
			break
		}
		if o.Progress != nil && now.Sub(reported) >= time.Second {
			reported = reported.Add(now.Sub(reported).Truncate(time.Second))
			o.Progress(l.report())
		}
		<-ticker.C
		now = time.Now()
	}
	return l.report(), nil
}

type load struct {
	bots  []*bot
	began time.Time
	busy  time.Duration
}

// close has the bots leave side by side, since each waits for the server's answer.
func (l *load) close() {
	var closing sync.WaitGroup
	for _, b := range l.bots {
		closing.Go(b.client.Close)
	}
	closing.Wait()
}

func (l *load) report() Report {
	r := Report{Seconds: time.Since(l.began).Seconds(), Started: len(l.bots), Ended: map[string]int{}}
	var joins []time.Duration
	var lived time.Duration
	for _, b := range l.bots {
		if b.joinTime > 0 {
			joins = append(joins, b.joinTime)
		}
		if b.client.Connected() {
			r.Connected, r.Entities = r.Connected+1, r.Entities+float64(b.client.World().Len())
		}
		if b.ended != nil {
			if r.Ended[b.ended.Cause.String()]++; r.FirstEnd == "" {
				r.FirstEnd = b.ended.Error()
			}
		}
		r.Redials, r.Bytes, lived = r.Redials+max(b.meter.dials-1, 0), r.Bytes+b.meter.bytes, lived+b.last.Sub(b.began)
		if r.Silence = max(r.Silence, b.meter.silence.Seconds()); b.ended == nil && b.meter.bytes > 0 {
			r.Silence = max(r.Silence, b.last.Sub(b.meter.heard).Seconds())
		}
	}
	if slices.Sort(joins); len(joins) > 0 {
		r.Joined, r.JoinMedian, r.JoinWorst = len(joins), joins[len(joins)/2].Seconds(), joins[len(joins)-1].Seconds()
	}
	r.Entities /= float64(max(r.Connected, 1))
	r.BytesPerBot, r.Busy = float64(r.Bytes)/max(lived, frame).Seconds(), l.busy.Seconds()/max(r.Seconds, frame.Seconds())
	return r
}
