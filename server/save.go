package server

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/base/keep"
	"github.com/dunlin-net/dunlin/internal/replicate/carry"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/publish"
)

// phase is how far a step has got, which decides whether and as what tick the world can be saved.
type phase uint8

const (
	resting phase = iota
	handling
	simulating
	replicating
)

// saved is the server's part of a save. The names of these fields are in files, and never change.
type saved struct {
	// Tick is the first whose systems have not run.
	Tick     int64
	TickRate int
	// Slowdown is one less the speed, so that a file without it has the normal one.
	Slowdown float64
	// LastPlayer keeps a new session from the id of an old one, and so from what that was shown.
	LastPlayer audience.Player
	Fog        bool
	Entities   []savedAccess
	Players    []savedPlayer
	Memories   []savedMemory
	Facings    []publish.Facing
}

type savedAccess struct {
	Entity ecs.Entity
	// Veiled says that it has been kept from someone, so its past is still secret.
	Veiled bool
	Rules  []savedRule
}

type savedRule struct {
	// Verb is "hide", "reveal" or "grant".
	Verb     string
	Audience savedAudience
	Fields   string
}

// savedPlayer is a player who is there, or an absent one.
type savedPlayer struct {
	ID        audience.Player
	Audiences []savedAudience
	// Earlier are the ids of the sessions that this one carries on.
	Earlier []audience.Player
	// Visitor says that it may be forgotten.
	Visitor bool
}

func savePlayer(entry *rosterEntry) savedPlayer {
	player := savedPlayer{ID: entry.id, Earlier: entry.earlier, Visitor: entry.weight > 0}
	for _, a := range entry.currentAudiences() {
		player.Audiences = append(player.Audiences, saveAudience(a))
	}
	return player
}

type restoredPlayer struct {
	entry   *rosterEntry
	visitor bool
}

func (p savedPlayer) restore(from keep.Saved, last audience.Player) (restoredPlayer, error) {
	if p.ID > last {
		return restoredPlayer{}, fmt.Errorf("there cannot be a player %d among %d", p.ID, last)
	}
	audiences, err := restoreAll(from, p.Audiences, savedAudience.restore)
	entry := &rosterEntry{id: p.ID, audiences: audiences, earlier: p.Earlier}
	return restoredPlayer{entry: entry, visitor: p.Visitor}, err
}

type savedAudience struct {
	Kind   string
	Number uint64
	Name   string
}

func saveAudience(a audience.Audience) savedAudience {
	switch a := a.(type) {
	case audience.Owner:
		return savedAudience{Kind: "owner", Number: uint64(a)}
	case audience.Team:
		return savedAudience{Kind: "team", Number: uint64(a)}
	case audience.Player:
		return savedAudience{Kind: "player", Number: uint64(a)}
	case audience.Group:
		return savedAudience{Kind: "group", Name: string(a)}
	}
	if a == audience.Spectators {
		return savedAudience{Kind: "spectators"}
	}
	return savedAudience{Kind: "everyone"}
}

func (a savedAudience) restore() (audience.Audience, error) {
	for _, restored := range [...]audience.Audience{
		audience.Owner(a.Number), audience.Team(a.Number), audience.Player(a.Number), audience.Group(a.Name), audience.Spectators, audience.Everyone,
	} {
		if saveAudience(restored) == a {
			return restored, nil
		}
	}
	return nil, fmt.Errorf("%.64q is not an audience with the number %d and the name %.64q", a.Kind, a.Number, a.Name)
}

func saveRule(r page.Rule) savedRule {
	verb := "reveal"
	if r.Hides {
		verb = "hide"
	} else if r.Fields != "" {
		verb = "grant"
	}
	return savedRule{verb, saveAudience(r.Audience), r.Fields}
}

func (r savedRule) restore() (page.Rule, error) {
	to, err := r.Audience.restore()
	rule := page.Rule{Audience: to, Fields: r.Fields, Hides: r.Verb == "hide" && r.Fields == ""}
	if err == nil && saveRule(rule) != r {
		err = fmt.Errorf("%.64q is not a rule for the fields %.64q", r.Verb, r.Fields)
	}
	return rule, err
}

// keeper saves what a server holds beside its world.
type keeper struct{ *Server }

func keepInSaves(s *Server) {
	keep.Of(s.world).Keep(&keeper{s})
	keep.Of(s.world).Omit(append(s.publisher.Private(), reflect.TypeFor[controlled](), reflect.TypeFor[carry.Riding]())...)
	keep.Of(s.world).Declare(reflect.TypeFor[carry.Routed]())
	for i, t := range s.format.Types.Types {
		if first, end := s.format.PartsOf(i); first < end && t.Go != nil { // a replay has no Go types
			keep.Of(s.world).Declare(t.Go)
		}
	}
}

func (*keeper) Name() string { return "server" }

func (k *keeper) Save() (any, error) {
	if k.failure != nil {
		return nil, k.failure
	}
	state := &saved{Tick: k.clock.tick, TickRate: k.options.TickRate, Slowdown: 1 - k.clock.speed, LastPlayer: k.roster.lastID, Fog: k.fog.Used()}
	switch k.phase {
	case simulating:
		return nil, errors.New("the systems are halfway through a step; from a system, save through Server.Post")
	case replicating:
		if !k.clock.idle {
			state.Tick++
		}
	}
	k.rules.Each(func(e ecs.Entity, rules []page.Rule, veiled bool) {
		a := savedAccess{Entity: e, Veiled: veiled}
		for _, r := range rules {
			a.Rules = append(a.Rules, saveRule(r))
		}
		state.Entities = append(state.Entities, a)
	})
	for _, id := range slices.Sorted(maps.Keys(k.roster.entries)) {
		state.Players = append(state.Players, savePlayer(k.roster.entries[id]))
	}
	state.Facings = k.publisher.Facings()
	return k.withMemories(state), nil
}

func (k *keeper) Load(from keep.Saved) (apply func(), err error) {
	if k.phase != resting || k.figures.Steps > 0 {
		return nil, errors.New("it has stepped already; restore before the first step")
	}
	state, values, err := k.decode(from)
	if err != nil {
		return nil, err
	}
	tick, err := state.tickAt(k.options.TickRate)
	if err != nil {
		return nil, err
	}
	if !(state.Slowdown <= 1 && state.Slowdown >= 1-MaxSpeed) {
		return nil, fmt.Errorf("the speed cannot be %g", 1-state.Slowdown)
	}
	if state.LastPlayer > math.MaxInt64 {
		return nil, fmt.Errorf("there cannot have been %d players", state.LastPlayer)
	}
	rules := make([][]page.Rule, len(state.Entities))
	for i, a := range state.Entities {
		if rules[i], err = restoreAll(from, a.Rules, savedRule.restore); err != nil {
			return nil, err
		}
	}
	players, err := restoreAll(from, state.Players, func(p savedPlayer) (restoredPlayer, error) { return p.restore(from, state.LastPlayer) })
	if err != nil {
		return nil, err
	}
	memories, err := k.loadMemories(from, state.Memories, values)
	if err != nil {
		return nil, err
	}
	if hidesFromAny(rules, players) {
		from.Note("entities were hidden from single sessions, which have ended: a player who returns sees them unless it joins Server.FormerAudiences")
	}
	return func() {
		k.tick, k.store.Tick, k.options.Start = tick, tick-1, k.format.Time(tick)
		k.store.GameTick = tick - 1
		k.clock.startAt(tick)
		if state.Slowdown != 0 {
			k.clock.speed = 1 - state.Slowdown
		}
		if state.Fog {
			k.fog.Use()
		}
		for i, a := range state.Entities {
			if a.Veiled {
				k.rules.Veil(a.Entity)
			}
			for _, rule := range rules[i] {
				k.rules.Set(a.Entity, rule, true)
			}
		}
		k.publisher.Restore(memories)
		k.publisher.RestoreFacings(state.Facings)
		k.roster.lastID = state.LastPlayer
		if slices.ContainsFunc(players, func(p restoredPlayer) bool { return p.entry.earlier != nil }) {
			k.roster.keepAll() // the game has given audiences back before
		}
		for _, p := range players {
			k.roster.restore(p.entry, p.visitor)
		}
	}, nil
}

func hidesFromAny(rules [][]page.Rule, players []restoredPlayer) bool {
	ids := map[audience.Audience]bool{}
	for _, p := range players {
		ids[p.entry.id] = true
	}
	return slices.ContainsFunc(rules, func(rules []page.Rule) bool {
		return slices.ContainsFunc(rules, func(r page.Rule) bool { return r.Hides && ids[r.Audience] })
	})
}

// tickAt returns the first tick, at a rate, that is not before the saved time.
func (s *saved) tickAt(rate int) (int64, error) {
	was := int64(s.TickRate)
	if was < 1 || was > 1<<16 || s.Tick < 0 || s.Tick/was > 2*int64(century/time.Second) {
		return 0, fmt.Errorf("the time cannot be tick %d at %d a second", s.Tick, was)
	}
	return (s.Tick*int64(rate) + was - 1) / was, nil
}

func restoreAll[S, T any](from keep.Saved, all []S, restore func(S) (T, error)) ([]T, error) {
	err, restored := from.Reserve(256+64*len(all)), []T(nil)
	for i := 0; i < len(all) && err == nil; i++ {
		var each T
		each, err = restore(all[i])
		restored = append(restored, each)
	}
	return restored, err
}
