package smooth

import (
	"github.com/dunlin-net/dunlin/internal/receive/smoothing"
	"github.com/dunlin-net/dunlin/motion"
)

// remote is a smoother as a client sees it. It implements smoothing.Remote, which describes its methods.
type remote struct{ *Smoother }

func init() {
	smoothing.RemoteOf = func(smoother any) smoothing.Remote { return remote{smoother.(*Smoother)} }
	smoothing.Recall = func(style any, updates []smoothing.Update, now, allowed float64) motion.Drawn {
		return style.(*Style).recall(updates, now, allowed)
	}
}

func (s remote) SetHorizon(t float64) { s.horizon = t }

func (s remote) Horizon() float64 { return s.horizon }

func (s remote) Lateness() (mean, allowed float64) { return s.lag.mean, s.lag.now }
