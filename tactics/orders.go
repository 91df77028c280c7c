package tactics

import (
	"errors"
	"maps"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/steer"
)

// These are the values of steer.Order.Purpose that a Tactics acts on. Give a Patrol or a Follow the purpose
// Engaging, and its units fight on the way, as they do on an attack-move.
const (
	Engaging  = "tactics.engage"
	Attacking = "tactics.attack"
	Chasing   = "tactics.chase"
	Boarding  = "tactics.board"
)

// closeEnough is the share of its range to which a unit closes in, so that a small move does not put the target out of it.
const closeEnough = 0.9

func withPurpose(how *steer.Order, purpose string) *steer.Order {
	var order steer.Order
	if how != nil {
		order = *how
	}
	order.Purpose = purpose
	return &order
}

// AttackMove is steer.Steering.Move, but armed units break off for each enemy that they meet, and then march on.
func (t *Tactics) AttackMove(units []ecs.Entity, to geom.Vec2, how *steer.Order) (steer.OrderID, error) {
	return t.steering.Move(units, to, withPurpose(how, Engaging))
}

// Attack has units close in on a target and fire at it alone, until it is gone. If their team loses sight of it, they go on
// with their next order, or else attack-move to where they last saw it. Units without a weapon are left as they are.
func (t *Tactics) Attack(units []ecs.Entity, target ecs.Entity, how *steer.Order) error {
	byRange := map[float64][]ecs.Entity{}
	for _, e := range units {
		if w := ecs.Get[Weapon](t.world, e); w != nil && w.Range > 0 {
			byRange[w.Range] = append(byRange[w.Range], e)
		}
	}
	if how != nil && len(how.Places) > 0 {
		return errors.New("tactics: an attack takes no Places")
	}
	if how != nil && (how.Queue || how.Interrupt) && slices.ContainsFunc(units, t.queueIsFull) {
		return steer.ErrQueueFull // before any of the groups has its order
	}
	for _, reach := range slices.Sorted(maps.Keys(byRange)) {
		if _, err := t.steering.Approach(byRange[reach], target, closeEnough*reach, withPurpose(how, Attacking)); err != nil {
			return err
		}
		for _, e := range byRange[reach] {
			if g := t.engagements.Get(e); g != nil {
				g.ordered = true
			}
		}
	}
	return nil
}

func (t *Tactics) queueIsFull(unit ecs.Entity) bool { return t.steering.Orders(unit) >= steer.MaxQueue }

// lookRound picks a fighter's foe, and has it stop, give chase or march on.
func (t *Tactics) lookRound(f fighter) {
	enemies := t.foes.of(f.team)
	if f.foe.IsZero() && !f.halted && !f.ordered && !t.nearsAny(f, enemies) {
		return // as most do, without a look at their orders
	}
	if !f.free {
		f.foe = t.pickInRange(f, enemies)
		return
	}
	task, state := t.steering.Task(f.Entity), t.steering.State(f.Entity)
	f.halted = f.halted && state == steer.Paused
	f.ordered = task.Purpose == Attacking || f.ordered && t.steering.Orders(f.Entity) > 1
	heldBack := state == steer.Holding || state == steer.Paused && !f.halted
	switch {
	case task.Purpose == Attacking:
		t.keepAttacking(f, task.Target)
	case !heldBack && (state == steer.Idle || f.halted || task.Purpose == Engaging || task.Purpose == Chasing):
		t.engage(f, enemies, task, state)
	case heldBack || f.Mobile:
		f.foe = t.pickInRange(f, enemies)
	default:
		f.foe = ecs.Entity{}
	}
}

// pick keeps a fighter's foe while that is in range, and otherwise finds the nearest that is no minor target.
func (t *Tactics) pick(f fighter, enemies *enemies, within float64) (foe ecs.Entity, gap float64) {
	if f.Range == 0 {
		return foe, 0
	}
	if !f.foe.IsZero() && t.foes.visible(f.foe, f.team) && t.foes.worthKeeping(f.foe, f.team) {
		if gap = t.steering.Gap(f.Entity, f.foe); f.reaches(gap) {
			return f.foe, gap
		}
	}
	return t.nearest(f, &enemies.major, within)
}

func (t *Tactics) pickInRange(f fighter, enemies *enemies) ecs.Entity {
	foe, _ := t.pick(f, enemies, f.Range)
	if foe.IsZero() {
		foe, _ = t.nearest(f, &enemies.minor, f.Range)
	}
	return foe
}

// engage is for a unit that may leave its way for an enemy.
func (t *Tactics) engage(f fighter, enemies *enemies, task steer.Task, state steer.State) {
	foe, gap := t.pick(f, enemies, f.Range+f.Chase)
	chases := task.Purpose == Chasing
	switch f.foe = foe; {
	case foe.IsZero():
		if f.halted {
			t.steering.Resume(f.Entity)
		}
		if chases {
			t.steering.Resume(f.Entity)
		}
		f.foe, _ = t.nearest(f, &enemies.minor, f.Range)
	case gap <= f.Range:
		if state != steer.Idle && !f.halted {
			t.steering.Pause(f.Entity)
			f.halted = true
		}
	case !chases || task.Target != foe:
		_, err := t.steering.Approach([]ecs.Entity{f.Entity}, foe, closeEnough*f.Range, &steer.Order{Interrupt: true, Purpose: Chasing})
		t.note(err)
	case f.halted:
		t.steering.Resume(f.Entity)
	}
}

// keepAttacking is for a unit that has been given its target. It must not follow one that its team cannot see.
func (t *Tactics) keepAttacking(f fighter, target ecs.Entity) {
	if at := t.positions.Get(target); at != nil && t.foes.visible(target, f.team) {
		f.foe, f.lastSeen = target, at.Vec3
		return
	}
	escaped := f.foe == target && t.world.Alive(target)
	f.foe = ecs.Entity{}
	t.steering.Skip(f.Entity)
	if escaped && t.steering.Orders(f.Entity) == 0 {
		_, err := t.AttackMove([]ecs.Entity{f.Entity}, f.lastSeen.XY(), &steer.Order{Heights: []float64{f.lastSeen.Z}})
		t.note(err)
	}
}
