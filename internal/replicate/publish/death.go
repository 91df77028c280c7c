package publish

import (
	"bytes"
	"cmp"

	"slices"
	"unsafe"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/vision"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
)

// deaths holds the state of the entities that were despawned since the last Publish, when the world no longer does.
type deaths struct {
	// all are put in order of id by publishDeaths.
	all []death
	// values are the parts that may have changed since they were published, with their bits in data.
	values  []lastValue
	data    bitio.Writer
	clamped Clamped
	// covered are the indexes of those that the fog has yet to judge, each with a target.
	covered []int
	targets []vision.Target
	teams   []audience.Teams
}

type death struct {
	position geom.Vec3
	heading  float64
	// rotation is zero if it had none.
	rotation geom.Quat
	facts    page.Facts
	id       uint32
	class    page.Class

	placed, headed, teleported bool
	// covered says that the fog is to decide who sees it.
	covered bool
}

type lastValue struct {
	id   uint32
	part int32
	from int32 // in bytes of data
	bits int32
	gone bool
}

// removed notes the last state of an entity that is being despawned.
func (p *Publisher) removed(e ecs.Entity, r *replica) {
	d := death{id: r.id, class: page.Global, teleported: r.shape&teleported != 0}
	p.noteLastPose(e, &d)
	p.noteLastFacts(e, &d)
	if p.Store.Entities[r.id].Live() {
		p.noteLastValues(e, r.id)
	}
	if n := len(p.deaths.all); n == cap(p.deaths.all) {
		// Doubling leaves less garbage than append does when many die at once.
		p.deaths.all = slices.Grow(p.deaths.all, n)
	}
	if d.covered && d.placed {
		p.deaths.covered = append(p.deaths.covered, len(p.deaths.all))
		p.deaths.targets = append(p.deaths.targets, p.Fog.TargetOf(e, d.position))
	}
	p.deaths.all = append(p.deaths.all, d)
	if s := p.memories.byID[r.id]; s != nil {
		s.dead, p.ids.gone[e] = true, r.id // it keeps its ids until it is forgotten
	} else {
		p.ids.retire(e, r.id)
	}
	p.forgetSeat(r.id)
}

func (p *Publisher) noteLastPose(e ecs.Entity, d *death) {
	if position := ecs.Get[motion.Position](p.world, e); position != nil {
		d.position = position.Vec3
		d.placed = true
		if heading := ecs.Get[motion.Heading](p.world, e); heading != nil {
			d.heading = heading.Angle
			d.headed = true
		}
	} else if route := ecs.Get[motion.Route](p.world, e); route != nil {
		now := p.Store.Format.Seconds(p.Present())
		leg, ok := route.At(now)
		d.position = leg.PositionAt(now)
		d.heading = leg.HeadingAt(now)
		d.placed = ok
		d.headed = ok
	}
	if rotation := ecs.Get[motion.Rotation](p.world, e); rotation != nil {
		d.rotation = rotation.Quat.Unit()
	}
	if !d.placed || ecs.Has[lod.AlwaysRelevant](p.world, e) {
		return
	}
	d.class = lod.Normal
	if importance := ecs.Get[lod.Importance](p.world, e); importance != nil {
		d.class = min(max(*importance, lod.Minor), lod.Critical)
	}
}

func (p *Publisher) noteLastFacts(e ecs.Entity, d *death) {
	if owner := ecs.Get[audience.Owner](p.world, e); owner != nil {
		d.facts.Owner = *owner
		d.facts.HasOwner = true
	}
	if team := ecs.Get[audience.Team](p.world, e); team != nil {
		d.facts.Team = *team
		d.facts.HasTeam = true
	}
	d.facts.Remembered = ecs.Has[fog.Remembered](p.world, e)
	d.covered = ecs.Has[fog.Covered](p.world, e) || ecs.Has[fog.Cloaked](p.world, e) || d.facts.Remembered
	seen := ecs.Get[audience.Seen](p.world, e)
	d.facts.Secret = d.covered || seen != nil || ecs.Has[audience.Secret](p.world, e)
	if seen != nil && !d.covered {
		d.facts.Seen = seen.By
	}
}

func (p *Publisher) noteLastValues(e ecs.Entity, id uint32) {
	for i := range p.types {
		t := &p.types[i]
		live := p.world.Pointer(e, t.id)
		shadow := p.world.Pointer(e, t.shadow)
		if t.unchanged(shadow, live) {
			continue
		}
		for part := t.first; part < t.end; part++ {
			p.noteLastValue(e, id, part, live)
		}
	}
}

// unchanged reports whether a component is sure to be as it was published. Either pointer may be nil.
func (t *tracked) unchanged(shadow, live unsafe.Pointer) bool {
	switch {
	case shadow == nil || live == nil:
		return shadow == nil && live == nil
	case t.kind == shadowCopy:
		return bytes.Equal(bytesAt(shadow, t.Go.Size()), bytesAt(live, t.Go.Size()))
	case t.kind == shadowPointer:
		return *(*unsafe.Pointer)(shadow) == live
	}
	return len(t.Fields) == 0
}

func (p *Publisher) noteLastValue(e ecs.Entity, id uint32, part int, live unsafe.Pointer) {
	d := &p.deaths
	from := d.data.Len()
	for _, field := range p.Store.Format.Parts[part].Fields {
		if live != nil && field.Encode(&d.data, live, p) {
			d.clamped = Clamped{Count: d.clamped.Count + 1, Entity: e, Err: field.Check(live)}
		}
	}
	bits := d.data.Len() - from
	d.data.Bits(0, -bits&7) // each value has whole bytes, as a row does
	d.values = append(d.values, lastValue{
		id:   id,
		part: int32(part),
		from: int32(from / 8),
		bits: int32(bits),
		gone: live == nil,
	})
}

// WitnessDeaths follows each update of the fog. It notes the teams that have the dead in sight.
func (p *Publisher) WitnessDeaths() {
	ds := &p.deaths
	ds.teams = slices.Grow(ds.teams[:0], len(ds.targets))[:len(ds.targets)]
	p.Fog.SeenBy(ds.targets, ds.teams)
	for i, index := range ds.covered {
		d := &ds.all[index]
		d.facts.Seen = d.facts.Seen.Or(ds.teams[i])
	}
	ds.targets, ds.covered = page.ResetList(ds.targets), page.ResetList(ds.covered)
}

// WitnessDeathsEarly comes before each update of the fog. It notes the teams that saw the dead alive and had their last
// places in sight, so that a scout who falls in the same step still tells of a death.
func (p *Publisher) WitnessDeathsEarly() {
	ds := &p.deaths
	ds.teams = slices.Grow(ds.teams[:0], len(ds.targets))[:len(ds.targets)]
	p.Fog.SeenBy(ds.targets, ds.teams)
	for i, index := range ds.covered {
		if d := &ds.all[index]; p.Store.Access(d.id) != nil {
			d.facts.Seen = ds.teams[i].And(p.Store.Access(d.id).Seen)
		}
	}
}

// publishDeaths gives the dead their last state in the store. Bubbles read it from there.
func (w *worker) publishDeaths() {
	slices.SortFunc(w.deaths.all, func(a, b death) int { return cmp.Compare(a.id, b.id) })
	for i := range w.deaths.all {
		if d := &w.deaths.all[i]; w.Store.Entities[d.id].Live() {
			w.publishLastFacts(d)
			w.publishLastPose(d)
		}
	}
	for e, changes := range byEntity(w.rules) {
		w.applyLastRules(e, changes)
	}
	w.publishLastValues()
	w.clamped = w.deaths.clamped
}

func (w *worker) publishLastFacts(d *death) {
	s := w.Store
	var known page.Facts
	if a := s.Access(d.id); a != nil {
		known = a.Facts
	}
	if d.facts != known {
		s.EnsureExtra(d.id).Access.Facts = d.facts
		s.Touch(d.id)
	}
}

// publishLastValues sets only the rows that differ, so that the others are not sent again.
func (w *worker) publishLastValues() {
	s := w.Store
	data := w.deaths.data.Bytes()
	for _, v := range w.deaths.values {
		row := s.Row(&s.Entities[v.id], int(v.part))
		value := bitio.Span{Data: data, From: 8 * int(v.from), To: 8*int(v.from) + int(v.bits)}
		w.change(v.id, row, value, v.gone)
	}
}

// applyLastRules applies the changes to an entity's rules if it was despawned in this step.
func (w *worker) applyLastRules(e ecs.Entity, changes []ruleChange) {
	id := w.ID(e)
	if w.deathOf(id) == nil {
		return
	}
	applyChanges(&w.Store.EnsureExtra(id).Access, changes)
	if w.Store.Entities[id].Live() {
		w.Store.Touch(id)
	}
}

// publishLastPose brings an entity to rest where it died, in every band.
func (w *worker) publishLastPose(d *death) {
	s := w.Store
	e := &s.Entities[d.id]
	x := s.Extra(d.id)
	// A correction takes half the bits of a whole leg, but it cannot end a drive, plans or a spin.
	whole := e.Placed != d.placed || d.teleported || x != nil && (len(x.Plans) > 0 || len(x.Spins) > 0)
	if x != nil {
		x.Plans = x.Plans[:0] // they build on the leg that is about to be replaced
	}
	if !within(d.position, wire.MaxPosition/2/s.Format.Scale) || !finite(d.heading) {
		return // no leg can hold it, so the published one stands
	}
	for _, legs := range s.Legs {
		whole = whole || legs[d.id].Driven()
	}
	changed := e.Placed != d.placed
	e.Placed = d.placed
	for band := 0; band < len(s.Bands) && d.placed; band++ {
		leg, grain := &s.Legs[band][d.id], &s.Format.Grains[band]
		last := wire.Leg{Tick: s.GameTick, Pos: w.snap(d.position, grain.Resting)}
		last.Heading = wire.SnapHeading(leg.HeadingFor(&last, e.Faces))
		if d.headed && !leg.StopsFacing(&last, e.Faces) {
			last.Heading = wire.AngleOf(d.heading)
		}
		if leg.Resting() && leg.Pos == last.Pos && leg.Heading == last.Heading {
			continue
		}
		if changed = changed || whole; !whole {
			c := grain.Between(leg, &last, wire.Rest, e.Faces)
			w.recordCorrection(d.id, band, &c)
		}
		*leg = last
	}
	if x != nil && x.HasUnplanned && !x.Unplanned.Resting() {
		changed = true
	}
	if x != nil && len(x.Spins) > 0 {
		x.Spins = w.restingSpins(x.Spins, d.rotation)
		changed = true
	}
	if changed {
		s.Reset(d.id)
	}
	if changed && d.teleported {
		s.EnsureExtra(d.id).Teleported = s.Tick + 1
	}
}

// deathOf returns the death of an entity that was despawned in this step, or nil. It follows publishDeaths.
func (p *Publisher) deathOf(id uint32) *death {
	i, found := slices.BinarySearchFunc(p.deaths.all, id, func(d death, id uint32) int { return cmp.Compare(d.id, id) })
	if !found {
		return nil
	}
	return &p.deaths.all[i]
}

// destroyDead takes the dead out of the store, which has been sealed.
func (p *Publisher) destroyDead() {
	d := &p.deaths
	for i := range d.all {
		p.Store.Destroy(d.all[i].id)
	}
	d.all = page.ResetList(d.all)
	d.values = page.ResetList(d.values)
	d.covered, d.targets = d.covered[:0], d.targets[:0]
	d.clamped = Clamped{}
	d.data.Empty()
}
