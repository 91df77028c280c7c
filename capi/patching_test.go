//go:build cgo && linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	declare "github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/ws"
)

// openGame returns a server whose players need no ticket, and see everything.
func openGame(types ...declare.Decl) *server.Server {
	s := must(server.New(declare.Must(types...), &server.Options{Workers: 1, Logger: silence}))
	s.OnJoin(func(p *server.Player) error {
		p.See(everything)
		return nil
	})
	return s
}

func serveOpenly(t *testing.T, s *server.Server) string {
	l := must(ws.Listen("127.0.0.1:0", nil))
	background(t, func(ctx context.Context) error { return s.Serve(ctx, l) })
	return l.Addr().String()
}

// The game of testdata/patched.c, some builds after that program's.
type (
	Hull struct {
		Plating uint8
		Points  uint16 `net:"was=HP"`
		Debt    int
		Fame    uint64
		Speed   float64
		Lamps   [2]uint8
		Rank    string `net:"len=8"`
	}
	Steer struct {
		Power  int     `net:"min=0,max=5,was=Speed"`
		Trim   float64 `net:"min=-1,max=1,step=0.5"`
		Crew   int     `net:"min=2,max=9"`
		Sails  int     `net:"min=0,max=9,default=3"`
		Word   string  `net:"len=4"`
		Stance string  `net:"enum=hold|roam"`
		Way    []int   `net:"len=2,min=1,max=9"`
		Legs   []int   `net:"len=2,min=4,max=9"`
		Lamps  [2]uint8
		Escort []ecs.Entity   `net:"len=1"`
		Flags  map[uint8]bool `net:"len=1"`
	}
	Chime struct{}
)

func TestAProgramPlaysOnAServerOfAnotherBuild(t *testing.T) {
	s := openGame(declare.Component[Hull]().Was("Health"), declare.Command[Steer]().Was("Sail"), declare.Event[Chime]().Was("Bell"))
	hull := Hull{Points: 300, Debt: -4, Fame: math.MaxUint64, Speed: 2.6, Rank: "first"}
	ship := s.Spawn(must(s.Define("ship", hull)), geom.V(0, 0))
	s.CheckBuild(func(build uint32) error {
		if build < 7 {
			return fmt.Errorf("build %d is too old", build)
		}
		return nil
	})
	server.Handle(s, func(_ *server.Player, got Steer) error {
		want := Steer{
			Power: 5, Trim: -1, Crew: 2, Sails: 3, Word: "aho", Stance: "hold", Way: []int{1, 9}, Legs: []int{4, 4},
			Lamps: [2]uint8{0, 5}, Escort: []ecs.Entity{ship}, Flags: map[uint8]bool{1: true},
		}
		if !reflect.DeepEqual(got, want) {
			return fmt.Errorf("not the order: %+v", got)
		}
		server.Emit(s, server.From(ship), Chime{})
		return nil
	})
	if out := run(t, "", compileTest(t, source("testdata/patched.c")), serveOpenly(t, s)); out != "" {
		t.Errorf("the library must print nothing, but there is %q", out)
	}
}

func TestTheExamplePlaysOnWithoutHealth(t *testing.T) {
	s := openGame()
	s.Spawn(must(s.Define("bird")), geom.V(255, 250))
	out := run(t, "", compile(t, source("../examples/c/birds.c")), serveOpenly(t, s))
	if !regexp.MustCompile(`bird \d+, with 0 HP`).MatchString(out) || strings.Count(out, `no component named "Health"`) != 1 {
		t.Errorf("it printed\n%s", out)
	}
}

// The game of testdata/items.c.
type (
	Hold struct {
		Stock  map[string]uint8 `net:"len=4|8"`
		Berths map[int16]Berth  `net:"len=4"`
		Log    []uint8          `net:"len=60000"`
	}
	Berth struct {
		Fee   int             `net:"min=0,max=9,default=2"`
		Goods map[uint8]uint8 `net:"len=2"`
	}
	Deck struct {
		Guns []uint8 `net:"len=4"`
	}
	Stow  struct{ Hold }
	Flood struct{}
)

func TestMapsAndChangedItems(t *testing.T) {
	s := openGame(declare.Component[Hold](), declare.Component[Deck](), declare.Command[Stow](), declare.Command[Flood]())
	ship := s.Spawn(must(s.Define("ship")), geom.V(0, 0), Deck{}, Hold{
		Stock:  map[string]uint8{"tea": 1, "ore": 2, `a.|}\`: 3},
		Berths: map[int16]Berth{5: {Fee: 1}, -3: {Fee: 4, Goods: map[uint8]uint8{7: 8}}},
		Log:    []uint8{1, 2},
	})
	server.Handle(s, func(_ *server.Player, m Stow) error {
		if !reflect.DeepEqual(m.Stock, map[string]uint8{"ore": 9, "rum": 4, `a.|}\`: 3}) {
			return errors.New("not the stock")
		}
		ecs.Set(s.World(), ship, m.Hold)
		ecs.Set(s.World(), ship, Deck{Guns: []uint8{1}})
		return nil
	})
	server.Handle(s, func(*server.Player, Flood) error {
		ecs.Get[Hold](s.World(), ship).Log = make([]uint8, 60000)
		return nil
	})
	run(t, "", compileTest(t, source("testdata/items.c")), serveOpenly(t, s))
}
