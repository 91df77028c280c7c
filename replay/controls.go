package replay

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/transport/ws"
)

// The range of a playback's speed.
const (
	MinSpeed = 1.0 / 16
	MaxSpeed = 16
)

// Status is how a playback stands. Each call of Playback.Status makes a new one, the caller's own.
type Status struct {
	// Time is the position, from 0 to Length.
	Time, Length time.Duration
	Speed        float64
	// Ended says that the position can go no further. Seeking back undoes that.
	Paused, Ended bool
	// Cut says that the file was never finished.
	Cut bool
	// Damage is what has been met so far, in 100 places at most.
	Damage []Damage
}

// Status returns how the playback stands, with the controls that the next step will apply.
func (p *Playback) Status() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.status
	s.Damage = slices.Clone(s.Damage)
	return s
}

// SetPaused stops the position, or lets it go on.
func (p *Playback) SetPaused(paused bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status.Paused = paused
}

// SetSpeed sets how many seconds of the replay pass in one.
func (p *Playback) SetSpeed(speed float64) error {
	if !(speed >= MinSpeed && speed <= MaxSpeed) {
		return fmt.Errorf("a speed of %g is not between %g and %d", speed, MinSpeed, MaxSpeed)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status.Speed = speed
	return nil
}

// SeekTo moves the position to the tick that is nearest to a time. The events on the way are not played.
func (p *Playback) SeekTo(t time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status.Time, p.status.Ended, p.sought = min(max(t, 0), p.status.Length), false, true
}

// ServeHTTP answers a GET with the status as JSON, and a POST likewise, once it has applied the
// controls in it. It refuses a POST from another site's page, but asks nobody who they are.
// Over loopback it answers only to this machine's names, and those of a ws.Listen or ws.AllowHosts round it.
func (p *Playback) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ws.AllowHosts(http.HandlerFunc(p.serveControls)).ServeHTTP(w, r)
}

func (p *Playback) serveControls(w http.ResponseWriter, r *http.Request) {
	switch r.Method {
	case http.MethodGet, http.MethodHead:
	case http.MethodPost:
		if err := http.NewCrossOriginProtection().Check(r); err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		if err := p.control(json.NewDecoder(http.MaxBytesReader(w, r.Body, 1024))); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
	default:
		w.Header().Set("Allow", "GET, HEAD, POST")
		http.Error(w, "use GET or POST", http.StatusMethodNotAllowed)
		return
	}
	s, damage := p.Status(), []string{}
	for _, d := range s.Damage {
		damage = append(damage, d.String())
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(map[string]any{ // it fails only if the peer has gone
		"time": s.Time.Seconds(), "length": s.Length.Seconds(), "speed": s.Speed,
		"paused": s.Paused, "ended": s.Ended, "cut": s.Cut, "damage": damage, "omitted": p.Stats().Omitted,
	})
}

// control applies all of a request, or none.
func (p *Playback) control(body *json.Decoder) error {
	var c struct {
		Paused      *bool
		Speed, Time *float64
	}
	body.DisallowUnknownFields()
	if err := body.Decode(&c); err != nil {
		return fmt.Errorf(`the body must be JSON with any of "paused", "speed" and "time": %w`, err)
	}
	if c.Speed != nil {
		if err := p.SetSpeed(*c.Speed); err != nil {
			return err
		}
	}
	if c.Paused != nil {
		p.SetPaused(*c.Paused)
	}
	if c.Time != nil {
		p.SeekTo(time.Duration(min(max(*c.Time, 0), p.Status().Length.Seconds()) * float64(time.Second)))
	}
	return nil
}
