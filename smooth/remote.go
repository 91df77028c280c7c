package smooth

import (
	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/internal/receive/smoothing"
)

// remote is a smoother as a client sees it. It implements smoothing.Remote, which describes its methods.
type remote struct{ *Smoother }

type sealedRemote = sealed.Value[smoothing.Remote]

func (s remote) SetHorizon(t float64) { s.horizon = t }

func (s remote) Horizon() float64 { return s.horizon }

func (s remote) Lateness() (mean, allowed float64) { return s.lag.mean, s.lag.now }
