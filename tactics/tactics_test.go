package tactics_test

import (
	"math"
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/steer"
	"github.com/dunlin-net/dunlin/tactics"
)

func TestAnAttackMoveFightsWhatAMovePasses(t *testing.T) {
	f := newField(t, nil)
	passer, fighter := f.put(f.man, blue, 20, 40), f.put(f.man, blue, 20, 150)
	spared, near, far := f.put(f.dummy, red, 60, 45), f.put(f.dummy, red, 50, 155), f.put(f.dummy, red, 80, 165)
	must(f.steering.Move(one(passer), geom.XY(120, 40), nil))
	must(f.AttackMove(one(fighter), geom.XY(120, 150), nil))
	must(f.steering.Move(one(fighter), geom.XY(120, 120), &steer.Order{Queue: true}))
	f.run(7)
	f = f.restarted() // in the middle of a fight
	f.run(45)
	if w := f.World(); !w.Alive(spared) || w.Alive(near) || w.Alive(far) {
		t.Errorf("alive are: beside the move %t, beside the attack-move %t and %t", w.Alive(spared), w.Alive(near), w.Alive(far))
	}
	f.isAt(passer, 120, 40, 0.1)
	f.isAt(fighter, 120, 120, 0.1)
}

func TestAHeldUnitFiresAtItsRateAndDoesNotChase(t *testing.T) {
	f := newField(t, nil)
	held, idle := f.put(f.man, blue, 20, 40), f.put(f.man, blue, 20, 150)
	f.steering.Hold(held)
	f.put(f.dummy, red, 35, 40)
	lure := f.put(f.dummy, red, 35, 150)
	f.run(6)
	if f.fired[held] > 0 || f.World().Alive(lure) {
		t.Errorf("the held man has fired %d times, and the idle one %d", f.fired[held], f.fired[idle])
	}
	f.put(f.dummy, red, 28, 40, Hits{1000})
	f.run(20.5)
	if f.fired[held] < 20 || f.fired[held] > 21 {
		t.Errorf("it has fired %d times in 20 s", f.fired[held])
	}
	f.isAt(held, 20, 40, 0)
}

func TestNobodyFiresAtWhatIsUnseenAlliedOrTooNear(t *testing.T) {
	const ally = audience.Team(3)
	f := newField(t, &tactics.Options{Allied: func(own, other audience.Team) bool { return own == ally || other == ally }})
	gun := f.put(f.man, blue, 50, 50, tactics.Weapon{Range: 60, MinRange: 8, Reload: 1})
	f.put(f.dummy, ally, 62, 50)
	f.put(f.dummy, red, 50, 55)
	f.put(f.dummy, red, 50, 35, fog.Cloaked{})
	distant := f.put(f.dummy, red, 100, 50)
	if f.run(3); f.fired[gun] > 0 {
		t.Fatalf("it has fired at %v", f.Foe(gun))
	}
	f.put(f.dummy, blue, 110, 50) // a spotter
	if f.run(4); f.World().Alive(distant) || f.fired[gun] != 3 {
		t.Errorf("with a spotter, it has fired %d times", f.fired[gun])
	}
}

func TestAnAttackEndsWhereItsTargetWasLastSeen(t *testing.T) {
	f := newField(t, nil)
	hunter, quarry := f.put(f.man, blue, 20, 50), f.put(f.dummy, red, 40, 50)
	bystander := f.put(f.dummy, red, 22, 44, Hits{1000})
	f.run(0.1)
	f.ok(f.Attack(one(hunter), quarry, nil))
	if f.run(0.5); f.Foe(hunter) != quarry {
		t.Errorf("its foe is %v, and not its target", f.Foe(hunter))
	}
	f.World().Despawn(bystander)
	f.Teleport(quarry, geom.V(150, 150))
	f.run(20)
	f.isAt(hunter, 40, 50, 0.1)
}

func TestATurretAimsBeforeItsTankFiresAndGoesWithIt(t *testing.T) {
	f := newField(t, nil)
	tank := f.put(f.tank, blue, 50, 50)
	turret := ecs.Get[tactics.Mount](f.World(), tank).Rider()
	f.put(f.dummy, red, 50, 60, Hits{1000})
	if f.run(1.4); f.fired[tank] > 0 {
		t.Error("it has fired before the turret could turn by a right angle")
	}
	f = f.restarted()
	f.run(1.5)
	if heading := ecs.Get[motion.Heading](f.World(), turret).Angle; math.Abs(heading-math.Pi/2) > 0.1 || f.fired[tank] == 0 {
		t.Errorf("the turret points at %.2f, after %d shots", heading, f.fired[tank])
	}
	if f.World().Despawn(tank); f.World().Alive(turret) {
		t.Error("the turret outlives its tank")
	}
}

func TestACarrierTakesAsManyAsItHasSeats(t *testing.T) {
	f := newField(t, nil)
	truck := f.put(f.truck, blue, 50, 50)
	men := []ecs.Entity{f.put(f.man, blue, 40, 50), f.put(f.man, blue, 40, 52), f.put(f.man, blue, 30, 50)}
	must(f.Board(men, truck, nil))
	f.run(8)
	if got := f.Passengers(truck); len(got) != 2 || f.steering.Orders(men[2]) > 0 {
		t.Fatalf("%v have got on, and the last man has %d orders", got, f.steering.Orders(men[2]))
	}
	f = f.restarted()
	must(f.steering.Move(one(truck), geom.XY(150, 50), nil))
	f.run(25)
	if got := f.Unload(truck); len(got) != 2 {
		t.Fatalf("%v have got off", got)
	}
	f.run(5)
	for _, man := range men[:2] {
		if f.isAt(man, 146, 50, 3); f.steering.Gap(man, truck) < 0 || ecs.Get[motion.Position](f.World(), man).Z != 0 {
			t.Errorf("%v is not on the ground beside the truck", man)
		}
	}
}

func TestAGateLetsItsOwnThroughAndAWallFallsToThoseItStops(t *testing.T) {
	f := newField(t, nil)
	south := f.put(f.wall, red, 100, 45)
	f.put(f.wall, red, 100, 155, Hits{1000})
	f.put(f.gate, red, 100, 100)
	f.run(0.1)
	f = f.restarted()
	own, enemy := f.put(f.dummy, red, 80, 110), f.put(f.man, blue, 70, 30)
	must(f.steering.Move(one(own), geom.XY(150, 110), nil))
	must(f.AttackMove(one(enemy), geom.XY(130, 30), nil))
	f.run(90)
	f.isAt(own, 150, 110, 0.1)
	if f.at(enemy).X > 100 || f.World().Alive(south) {
		t.Fatalf("the enemy is at %.1f, after %d shots", f.at(enemy), f.fired[enemy])
	}
	must(f.AttackMove(one(enemy), geom.XY(130, 30), nil))
	f.run(20)
	f.isAt(enemy, 130, 30, 0.1)
}

func TestATurretIsAsSecretAsItsMount(t *testing.T) {
	f := newField(t, nil)
	w := f.World()
	tank := f.put(f.tank, blue, 20, 20)
	scout := f.put(f.truck, red, 100, 20, Hits{1000})
	turret := ecs.Get[tactics.Mount](w, tank).Rider()
	expect := func(when string, want bool) {
		t.Helper()
		f.run(0.5)
		if seen := ecs.Get[audience.Seen](w, turret); seen == nil || seen.By.Has(red) != want {
			t.Errorf("%s, the turret is seen by %v", when, seen)
		}
	}
	expect("far off", false)
	f.Teleport(scout, geom.V(40, 20))
	expect("near", true)
	ecs.Set(w, tank, fog.Cloaked{})
	expect("cloaked", false)
	ecs.Remove[fog.Cloaked](w, tank)
	expect("uncloaked", true)

	ecs.Set(w, tank, red)
	if f.run(0.1); *ecs.Get[audience.Team](w, turret) != red {
		t.Error("the turret of a captured tank has stayed with its old team")
	}
}

func TestAWalkerFacesItsWayAndThenItsFoe(t *testing.T) {
	f := newField(t, nil)
	man := f.put(f.man, blue, 50, 50, motion.Heading{Angle: 1})
	faces := func(want float64) {
		t.Helper()
		if got := ecs.Get[motion.Heading](f.World(), man).Angle; math.Abs(geom.WrapAngle(got-want)) > 0.15 {
			t.Errorf("it faces %.2f, and not %.2f", got, want)
		}
	}
	f.run(1)
	faces(1)
	must(f.steering.Move(one(man), geom.XY(40, 50), nil))
	f.run(5)
	faces(math.Pi)
	f.put(f.dummy, red, 40, 42, Hits{100})
	f.run(1)
	faces(-math.Pi / 2)
}
