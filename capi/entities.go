package main

// #include "bridge.h"
import "C"

import (
	"cmp"
	"reflect"
	"strings"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/smooth"
)

// description is what an entity has beside its components.
type description struct {
	id       uint32
	template string
	placed   bool
	pose     C.dunlin_pose
}

// departed is an entity as it left. Events are read after the update, when the world no longer has it.
type departed struct {
	description
	// from and to bound its components in frame.remains.
	from, to int
}

func (s *session) keepRemains(e ecs.Entity) {
	from := len(s.remains)
	for _, d := range s.components {
		if live := s.world.Pointer(e, d.id); live != nil {
			kept := d.take()
			kept.Set(reflect.NewAt(d.Go, live).Elem())
			s.remains = append(s.remains, record{d, address(kept)})
		}
	}
	s.departed[e] = departed{s.describe(e), from, len(s.remains)}
}

func (s *session) handleOf(e ecs.Entity) handle {
	if e.IsZero() {
		return 0
	}
	return s.pack(entityHandle, e.Index(), e.Generation())
}

// reference is handleOf for an entity that a value names. What lingers or has waited may name one that is gone.
func (s *session) reference(e ecs.Entity) handle {
	if !s.holds(e) {
		return 0
	}
	return s.handleOf(e)
}

func (s *session) holds(e ecs.Entity) bool { return s.world.Alive(e) || s.hasDeparted(e) }

// entityOf does not check its handle.
func (s *session) entityOf(h handle) ecs.Entity {
	if h == 0 {
		return ecs.Entity{}
	}
	return ecs.EntityOf(s.unpack(h))
}

func (s *session) entity(h handle) (ecs.Entity, error) {
	e := s.entityOf(h)
	if kindOf(h) != entityHandle || !s.holds(e) {
		return e, badHandle(h, entityHandle)
	}
	return e, nil
}

func (s *session) hasDeparted(e ecs.Entity) bool {
	_, ok := s.departed[e]
	return ok
}

// entities returns the caller's handles, once all have been checked.
func (s *session) entities(first *handle, count C.uint32_t) ([]handle, error) {
	handles, err := array(first, count, "entities")
	for _, h := range handles {
		if _, err := s.entity(h); err != nil {
			return nil, err
		}
	}
	return handles, err
}

// componentOf returns nil if the entity lacks it.
func (s *session) componentOf(e ecs.Entity, d *declared) unsafe.Pointer {
	if live := s.world.Pointer(e, d.id); live != nil {
		return live
	}
	gone := s.departed[e]
	for _, r := range s.remains[gone.from:gone.to] {
		if r.declared == d {
			return r.at
		}
	}
	return nil
}

func (s *session) describe(e ecs.Entity) description {
	if gone, ok := s.departed[e]; ok {
		return gone.description
	}
	d := description{id: s.client.ID(e), template: s.client.Template(e)}
	d.placed = s.pose(e, &d.pose)
	return d
}

// pose reports whether the entity has one.
func (s *session) pose(e ecs.Entity, to *C.dunlin_pose) bool {
	drawn := s.drawn.Get(e)
	if drawn == nil {
		gone := s.departed[e]
		if *to = gone.pose; !gone.placed {
			*to = C.dunlin_pose{rotation: C.dunlin_quat{w: 1}, scale: C.dunlin_vec3{1, 1, 1}}
		}
		return gone.placed
	}
	rotation, scale := geom.Yaw(drawn.Heading), geom.Vec3{X: 1, Y: 1, Z: 1}
	if r := s.rotations.Get(e); r != nil {
		rotation = rotation.Mul(r.Quat.Unit())
	}
	if r := s.scales.Get(e); r != nil {
		scale = r.Factor
	}
	*to = C.dunlin_pose{cVec(drawn.Position), cVec(drawn.Velocity), cQuat(rotation), cVec(scale), C.double(drawn.Heading)}
	return true
}

// poses is the quick way to what the smoother writes.
type poses struct {
	drawn     ecs.Access[motion.Drawn]
	rotations ecs.Access[motion.DrawnRotation]
	scales    ecs.Access[motion.DrawnScale]
}

func newPoses(w *ecs.World) poses {
	return poses{ecs.NewAccess[motion.Drawn](w), ecs.NewAccess[motion.DrawnRotation](w), ecs.NewAccess[motion.DrawnScale](w)}
}

//export dunlin_list_entities
//go:nosplit
func dunlin_list_entities(client C.dunlin_client, entities *C.dunlin_entity, capacity C.uint32_t, count *C.uint32_t) C.dunlin_result {
	entities = nilIfEmpty(entities, capacity)
	return with(client, func(s *session) error {
		to, err := room(s.all.Count(), entities, capacity, count)
		if err == nil {
			s.all.Chunks(func(c *ecs.Chunk) { to = to[s.putHandles(to, c.Entities()):] })
		}
		return err
	})
}

func (s *session) putHandles(to []handle, entities []ecs.Entity) int {
	for i, e := range entities {
		to[i] = s.handleOf(e)
	}
	return len(entities)
}

var errNoSuchID = fail(C.DUNLIN_ERROR_ABSENT, "the client holds no entity with that id")

//export dunlin_find_entity
func dunlin_find_entity(client C.dunlin_client, id C.uint32_t, entity *C.dunlin_entity) C.dunlin_result {
	return with(client, func(s *session) error {
		e := s.client.Entity(uint32(id))
		if e.IsZero() && entity != nil {
			return errNoSuchID
		}
		return put(entity, s.handleOf(e), "entity")
	})
}

//export dunlin_get_entity_info
func dunlin_get_entity_info(client C.dunlin_client, entity C.dunlin_entity, info *C.dunlin_entity_info) C.dunlin_result {
	return with(client, func(s *session) error {
		e, err := s.entity(entity)
		if err != nil {
			return err
		}
		d := s.describe(e)
		out := C.dunlin_entity_info{id: C.uint32_t(d.id), placed: flag(d.placed), removed: flag(d.id == 0 || s.hasDeparted(e)), pose: d.pose}
		if seat := ecs.Get[motion.Attached](s.world, e); seat != nil {
			out.parent = s.reference(seat.To)
		}
		copyText(bytesOf(&out.template_name), d.template)
		return store(info, &out, "info")
	})
}

//export dunlin_get_poses
//go:nosplit
func dunlin_get_poses(client C.dunlin_client, entities *C.const_entity, count C.uint32_t, poses *C.dunlin_pose) C.dunlin_result {
	entities = nilIfEmpty(entities, count)
	poses = nilIfEmpty(poses, count)
	return with(client, func(s *session) error {
		handles, err := s.entities(entities, count)
		to, missing := array(poses, count, "poses")
		if err := cmp.Or(err, missing); err != nil {
			return err
		}
		for i, h := range handles {
			s.pose(s.entityOf(h), &to[i])
		}
		return nil
	})
}

var modes = map[C.int32_t]smooth.Mode{
	C.DUNLIN_SMOOTH_NONE: smooth.None, C.DUNLIN_SMOOTH_DECAY: smooth.Decay, C.DUNLIN_SMOOTH_BLEND: smooth.Blend, C.DUNLIN_SMOOTH_BUFFER: smooth.Buffer,
}

//export dunlin_set_smoothing
func dunlin_set_smoothing(client C.dunlin_client, template *C.const_char, smoothing *C.const_smoothing) C.dunlin_result {
	return with(client, func(s *session) error {
		o, err := load(smoothing, "smoothing")
		mode, known := modes[o.mode]
		switch {
		case err != nil:
			return err
		case template == nil:
			return null("template_name")
		case !known:
			return fail(C.DUNLIN_ERROR_ARGUMENT, "there is no mode of smoothing %d", o.mode)
		}
		return s.client.SetStyle(strings.Clone(view(template)), smooth.Style{
			Mode: mode, Time: float64(o.time), MaxFrame: float64(o.max_frame), MaxJump: float64(o.max_jump), Bank: float64(o.bank), Linger: float64(o.linger),
			Gentle: o.gentle != 0,
		})
	})
}
