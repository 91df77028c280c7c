package ecs

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dunlin-net/dunlin/internal/base/wakeup"
)

// Schedule runs systems. The result is always that of running them one by one
// as listed by Order; neighbours whose declared access does not conflict run in
// parallel.
//
// Run belongs to the world's goroutine. The other methods are safe to call from
// anywhere, systems included, and take effect from the next Run.
type Schedule struct {
	world *World
	side  Side

	mu      sync.Mutex
	entries []*entry // in the order added
	order   ordering
	clock   func() time.Time
	stages  [][]*entry // replaced, never changed, since a Run may hold the old ones
	sleeper wakeup.Request

	running   bool
	stage     []*entry
	time      Time
	runSystem func(worker, i int)
}

type entry struct {
	System
	declaration
	disabled  bool
	stopwatch atomic.Pointer[stopwatch]
}

// NewSchedule returns an empty schedule. It accepts systems of any side, and
// runs those that are for Both or for the given one.
func NewSchedule(w *World, side Side) *Schedule {
	s := &Schedule{world: w, side: side}
	s.runSystem = func(_, i int) { s.stage[i].run(s.time) }
	return s
}

// Add adds a system. Systems keep the order in which they were added, as far
// as After and Before allow. A cycle is an error that lists the cycle. After
// an error, the schedule is unchanged.
func (s *Schedule) Add(system System) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	e, err := s.newEntry(system, -1)
	if err != nil {
		return err
	}
	return s.install(append(slices.Clip(s.entries), e))
}

// Replace puts a system in the place of the named one, enabled if that was. It
// inherits the name if it has none, and the Group, After and Before if it sets
// none of the three. After an error, the schedule is unchanged.
func (s *Schedule) Replace(name string, system System) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, err := s.find(name)
	if err != nil {
		return err
	}
	old := s.entries[i]
	system.Name = cmp.Or(system.Name, name)
	if system.Group == "" && system.After == nil && system.Before == nil {
		system.Group, system.After, system.Before = old.Group, old.After, old.Before
	}
	e, err := s.newEntry(system, i)
	if err != nil {
		return err
	}
	e.disabled = old.disabled
	entries := slices.Clone(s.entries)
	entries[i] = e
	return s.install(entries)
}

// Remove takes out the named system.
func (s *Schedule) Remove(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, err := s.find(name)
	if err != nil {
		return err
	}
	return s.install(slices.Concat(s.entries[:i], s.entries[i+1:]))
}

// SetEnabled turns the named system on or off. The others keep their order.
func (s *Schedule) SetEnabled(name string, enabled bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	i, err := s.find(name)
	if err != nil {
		return err
	}
	if e := s.entries[i]; e.disabled == enabled {
		e.disabled = !enabled
		s.plan()
	}
	return nil
}

// Order returns the names of the systems that the next Run will run, in order.
func (s *Schedule) Order() []string {
	var names []string
	for _, e := range slices.Concat(s.currentStages()...) {
		names = append(names, e.Name)
	}
	return names
}

// Idle reports whether Run has no system to run. wake is called once when the systems next change, for a loop
// that sleeps meanwhile. It must neither block nor use the schedule. A later call replaces it.
func (s *Schedule) Idle(wake func()) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sleeper.Set(wake, false)
	return len(s.stages) == 0
}

// Run runs each enabled system of the schedule's side once.
func (s *Schedule) Run(t Time) {
	s.world.mustBeThawed("Schedule.Run")
	if s.running {
		panic("ecs: Schedule.Run from inside one of its own systems")
	}
	s.running, s.time = true, t
	defer func() { s.running = false }()
	for _, stage := range s.currentStages() {
		if stage[0].alone() {
			stage[0].run(t)
		} else {
			s.runStage(stage)
		}
	}
	s.world.trimIfDue()
}

func (e *entry) alone() bool { return len(e.Uses) == 0 }

func (s *Schedule) runStage(stage []*entry) {
	s.stage = stage
	s.world.enter()
	s.setStaged(true)
	defer s.endStage()
	s.world.workers.Run(len(stage), s.runSystem)
}

func (s *Schedule) endStage() {
	s.setStaged(false)
	for _, e := range s.stage {
		if c := e.scope.commands; c != nil {
			c.moveTo(&s.world.queue)
		}
	}
	s.world.leave()
}

// setStaged freezes the world and hands the systems what they declared, or undoes that.
func (s *Schedule) setStaged(staged bool) {
	s.world.frozen, s.world.staged, s.world.queue.open = staged, staged, !staged
	for _, e := range s.stage {
		if c := e.scope.commands; c != nil {
			c.open = staged
		}
		for _, q := range e.queries {
			q.scope = nil
			if staged {
				q.scope = &e.scope
			}
		}
	}
}

func (s *Schedule) currentStages() [][]*entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stages
}

func (s *Schedule) find(name string) (int, error) {
	i := slices.IndexFunc(s.entries, func(e *entry) bool { return e.Name == name })
	if i < 0 {
		return i, fmt.Errorf("ecs: no system is named %q", name)
	}
	return i, nil
}

// newEntry checks a system that is to replace the entry at an index, or none if that is -1.
func (s *Schedule) newEntry(system System, replaces int) (*entry, error) {
	switch i, _ := s.find(system.Name); {
	case system.Name == "":
		return nil, errors.New("ecs: a system needs a name")
	case i >= 0 && i != replaces:
		return nil, fmt.Errorf("ecs: there is already a system named %q", system.Name)
	case system.Run == nil:
		return nil, fmt.Errorf("ecs: system %q has no Run", system.Name)
	case system.Side > Client:
		return nil, fmt.Errorf("ecs: system %q has the unknown side %d", system.Name, system.Side)
	}
	system.After, system.Before = slices.Clone(system.After), slices.Clone(system.Before)
	e := &entry{System: system, declaration: declaration{world: s.world}}
	for i, use := range system.Uses {
		err := errForeign
		if v := reflect.ValueOf(use); v.IsValid() && !v.IsZero() {
			err = use.declare(&e.declaration)
		}
		if err != nil {
			return nil, fmt.Errorf("ecs: system %q: Uses[%d] %w", system.Name, i, err)
		}
	}
	e.setClock(s.clock)
	return e, nil
}

func (s *Schedule) install(entries []*entry) error {
	order, err := newOrdering(entries)
	if err != nil {
		return err
	}
	s.entries, s.order = entries, order
	s.plan()
	return nil
}

// plan cuts the running order into stages of systems that can run together.
func (s *Schedule) plan() {
	s.sleeper.Wake()
	s.stages = nil
	var stage []int
	for _, i := range s.order.sequence {
		e := s.entries[i]
		if e.disabled || (e.Side != Both && s.side != Both && e.Side != s.side) {
			continue
		}
		if len(stage) == 0 || slices.ContainsFunc(stage, func(earlier int) bool { return s.mustWait(i, earlier) }) {
			stage, s.stages = nil, append(s.stages, nil)
		}
		stage = append(stage, i)
		last := &s.stages[len(s.stages)-1]
		*last = append(*last, e)
	}
}

// mustWait reports whether a system has to wait for an earlier one. It always
// waits for one with commands, so that it sees their effect.
func (s *Schedule) mustWait(later, earlier int) bool {
	a, b := s.entries[earlier], s.entries[later]
	return a.alone() || b.alone() || a.scope.commands != nil ||
		s.order.required.precedes(earlier, later) || a.conflicts(&b.declaration)
}
