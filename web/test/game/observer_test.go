package main

import (
	"fmt"
	"reflect"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/steer"
	"github.com/dunlin-net/dunlin/transport"
)

// observer is a Go client that notes all that it shows. web/test/sdk/game.ts notes the same of a browser client.
type observer struct {
	*client.Client
	hero *client.Prediction[runner]
	// told has the callbacks of the frame.
	told []any
}

func observe(dialer transport.Dialer) *observer {
	c := must(client.New(declared, dialer, &client.Options{Build: 7, Payload: []byte("héro")}))
	o := &observer{Client: c, hero: client.Predict(c, step)}
	check(c.Systems().Add(must(smooth.Fields[turret](c.World()))))
	c.OnAdd(func(e ecs.Entity) { o.tell("add", c.ID(e), c.Template(e)) })
	c.OnRemove(func(e ecs.Entity, why client.Reason) { o.tell("remove", c.ID(e), why.String()) })
	c.OnRefusal(func(r client.Refusal) { o.tell("refusal", r.Command, r.Text) })
	client.OnChange(c, func(e ecs.Entity, v *health) { o.tellChange("Health", c.ID(e), o.plain(v)) })
	client.OnChange(c, func(e ecs.Entity, v *cargo) { o.tellChange("Cargo", c.ID(e), o.plain(v)) })
	client.OnChange(c, func(e ecs.Entity, v *elite) { o.tellChange("Elite", c.ID(e), o.plain(v)) })
	// Lists are left out, since two clients may align them differently.
	client.OnItem(c, func(e ecs.Entity, _ *stock, item client.Item) {
		if item.Key != nil {
			o.tell(item.Field, c.ID(e), item.Change.String(), item.Index, item.Key)
		}
	})
	client.OnEvent(c, func(e client.Event[shot]) { o.tell("Shot", c.ID(e.Source), e.Time, o.plain(&e.Value)) })
	client.OnEvent(c, func(e client.Event[said]) { o.tell("Said", c.ID(e.Source), e.Time, o.plain(&e.Value)) })
	return o
}

func (o *observer) tell(news ...any) { o.told = append(o.told, news) }

// tellChange leaves out a repeat, since a client may tell of one value once or for each of its records.
func (o *observer) tellChange(news ...any) {
	if len(o.told) == 0 || !reflect.DeepEqual(o.told[len(o.told)-1], news) {
		o.tell(news...)
	}
}

func (o *observer) plain(pointer any) any {
	if v := reflect.ValueOf(pointer); !v.IsNil() {
		return plain(v.Elem(), "", o.ID)
	}
	return nil
}

func (o *observer) each(f func(ecs.Entity)) {
	ecs.NewQuery(o.World()).Chunks(func(c *ecs.Chunk) {
		for _, e := range c.Entities() {
			f(e)
		}
	})
}

// summary is the count of entities, and the sums of their drawn and true positions.
func (o *observer) summary() []float64 {
	var n float64
	var drawn, truth geom.Vec3
	o.each(func(e ecs.Entity) {
		if n++; ecs.Has[motion.Drawn](o.World(), e) {
			drawn, truth = drawn.Add(ecs.Get[motion.Drawn](o.World(), e).Position), truth.Add(ecs.Get[motion.Position](o.World(), e).Vec3)
		}
	})
	return rounded(n, drawn.X, drawn.Y, drawn.Z, truth.X, truth.Y, truth.Z)
}

func (o *observer) snapshot() object {
	entities, counts, leaving := object{}, []any{}, []uint32{}
	o.each(func(e ecs.Entity) {
		if id := o.ID(e); id != 0 {
			entities[fmt.Sprint(id)] = o.describe(e)
			if o.Entity(id).IsZero() {
				leaving = append(leaving, id)
			}
		}
	})
	for n := range o.Overview() {
		team := -1
		if n.HasTeam {
			team = int(n.Team)
		}
		counts = append(counts, []any{n.Min.X, n.Min.Y, n.Side, team, n.N})
	}
	state := o.hero.State()
	hero := []any{o.ID(o.hero.Entity()), o.hero.Corrections(), o.plain(&state)}
	return object{"entities": entities, "leaving": leaving, "overview": counts, "hero": hero}
}

// checksum stands for a list that would swell the files.
func checksum(tiles []uint16) (sum int) {
	for i, tile := range tiles {
		sum += (i + 1) * int(tile)
	}
	return sum
}

func (o *observer) describe(e ecs.Entity) object {
	w := o.World()
	shown := object{"template": o.Template(e)}
	for name, pointer := range (object{
		"Health": ecs.Get[health](w, e), "Cargo": ecs.Get[cargo](w, e), "Target": ecs.Get[target](w, e), "Elite": ecs.Get[elite](w, e),
		"Hull": ecs.Shared[hull](w, e), "Runner": ecs.Get[runner](w, e), "Kept": ecs.Get[kept](w, e), "Waypoints": ecs.Get[steer.Waypoints](w, e),
	}) {
		if value := o.plain(pointer); value != nil {
			shown[name] = value
		}
	}
	if o.Entity(o.ID(e)) != e {
		delete(shown, "Target") // once it has left, its references are no longer kept up
	}
	if s := ecs.Get[stock](w, e); s != nil {
		shown["Stock"] = []any{len(s.Tiles), checksum(s.Tiles), o.plain(&s.Prices), s.Sold}
	}
	if eased := ecs.Get[smooth.Eased[turret]](w, e); eased != nil {
		shown["eased"] = rounded(eased.Value.Heat, eased.Value.Aim)
	}
	d := ecs.Get[motion.Drawn](w, e)
	if d == nil {
		return shown
	}
	at, facing, leg := ecs.Get[motion.Position](w, e), geom.Direction(d.Heading), ecs.Get[motion.Leg](w, e)
	// A blend's velocity divides by a difference of times, which after years has only seven digits. So it is compared as a length.
	way := d.Velocity.Scale(0.1)
	shown["drawn"] = rounded(d.Position.X, d.Position.Y, d.Position.Z, way.X, way.Y, way.Z, facing.X, facing.Y)
	facing = geom.Direction(ecs.Get[motion.Heading](w, e).Angle)
	shown["true"] = rounded(at.X, at.Y, at.Z, facing.X, facing.Y)
	if seat := ecs.Get[motion.Attached](w, e); seat != nil && w.Alive(seat.To) {
		shown["parent"] = o.ID(seat.To)
	}
	if r := ecs.Get[motion.Rotation](w, e); r != nil {
		shown["rotation"] = rounded(r.Quat.X, r.Quat.Y, r.Quat.Z, r.Quat.W)
	}
	if leg.Driven() {
		shown["drive"] = []any{rounded(leg.Speed, leg.Accel, leg.TurnRate), leg.Stops}
	}
	q, scale := ecs.Get[motion.DrawnRotation](w, e), ecs.Get[motion.DrawnScale](w, e)
	if q == nil && scale == nil {
		return shown
	}
	shape := []float64{0, 0, 0, 1, 1, 1, 1}
	if q != nil {
		copy(shape, []float64{q.Quat.X, q.Quat.Y, q.Quat.Z, q.Quat.W})
	}
	if scale != nil {
		copy(shape[4:], []float64{scale.Factor.X, scale.Factor.Y, scale.Factor.Z})
	}
	shown["shape"] = rounded(shape...)
	return shown
}
