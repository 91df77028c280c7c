package main

import (
	"errors"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/replay"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
)

// matches runs one match after another on a host, and beside it the replay of the last that was won.
type matches struct {
	host   *host.Host
	level  *nav.Level
	folder string
	pace   float64
	// playback is nil until a match has been won.
	playback atomic.Pointer[replay.Playback]
}

func (m *matches) saveFile() string { return filepath.Join(m.folder, "war.save") }

// prepare returns a match that is ready to be opened: a new one, or the saved one.
func (m *matches) prepare(restore bool) (*game, error) {
	s, err := server.New(gameSchema, nil)
	if err != nil {
		return nil, err
	}
	g, err := setUp(s, m.level)
	switch {
	case err != nil:
	case restore:
		_, err = save.Restore(s, m.saveFile(), nil)
		err = errors.Join(err, s.SetSpeed(0)) // until the players are back, and one of them goes on
	default:
		err = g.deploy()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	g.pace = m.pace
	server.Handle(s, func(_ *server.Player, c Control) error { return m.control(g, c.Do) })
	return g, nil
}

// open records a match, and lets players in.
func (m *matches) open(g *game) error {
	file := filepath.Join(m.folder, time.Now().Format("2006-01-02-150405.000")+".replay")
	recorder, err := replay.Record(g.server, file, nil)
	if err != nil {
		return err
	}
	g.onEnd = func() { time.AfterFunc(time.Second, func() { report(m.showReplay(recorder, file)) }) }
	_, err = m.host.Open("", g.server)
	return err
}

func (m *matches) control(g *game, do string) error {
	switch do {
	case "pause":
		return g.server.SetSpeed(0)
	case "resume":
		return g.server.SetSpeed(g.pace)
	case "save":
		return save.Write(g.server, m.saveFile())
	}
	// The match that is running goes on unless the next is sound.
	next, err := m.prepare(do == "restore")
	if errors.Is(err, os.ErrNotExist) {
		return errors.New("no match has been saved yet")
	} else if err != nil {
		return err
	}
	running := m.host.Match("")
	running.Close("another match is about to begin")
	go func() {
		<-running.Done()
		report(m.open(next))
	}()
	return nil
}

func (m *matches) showReplay(recorder *replay.Recorder, file string) error {
	if err := recorder.Close(); err != nil {
		return err
	}
	playback, err := replay.Open(file, nil)
	if err != nil {
		return err
	}
	if earlier := m.host.Match("replay"); earlier != nil {
		earlier.Close("there is a newer replay")
		report(earlier.Err())
	}
	if earlier := m.playback.Swap(playback); earlier != nil {
		report(earlier.Close())
	}
	_, err = m.host.Open("replay", playback)
	return err
}

// ServeHTTP is the controls of the replay.
func (m *matches) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if playback := m.playback.Load(); playback != nil {
		playback.ServeHTTP(w, r)
	} else {
		http.NotFound(w, r)
	}
}

func report(err error) {
	if err != nil {
		log.Print(err)
	}
}
