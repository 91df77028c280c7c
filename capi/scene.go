package main

// #include "bridge.h"
import "C"

import (
	"cmp"
	"strconv"
	"unsafe"

	"github.com/dunlin-net/dunlin/capi/internal/space"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/represent"
)

// scene is a client's representation.
type scene struct {
	stage *represent.Scene
	wardrobe
	actors  map[handle]*actor
	viewers []represent.Viewer
}

func (s *session) setStage(o *C.dunlin_options) (err error) {
	s.actors, s.looks, s.copies = map[handle]*actor{}, map[string]*represent.Look{}, map[string]*represent.Look{}
	s.stage, err = represent.New(s.world, s.client.Systems(), &represent.Options{
		Host: host{s}, SpawnBudget: number(o.spawn_budget), ReleaseBudget: number(o.release_budget), Pool: int(o.pool),
	})
	return err
}

//export dunlin_new_mesh
func dunlin_new_mesh(client C.dunlin_client, options *C.const_mesh_options, mesh *C.dunlin_mesh) C.dunlin_result {
	return with(client, func(s *session) (err error) {
		var o C.dunlin_mesh_options
		if mesh == nil {
			return null("mesh")
		}
		if options != nil {
			if o, err = load(options, "options", unsafe.Offsetof(o.loops)); err != nil {
				return err
			}
		}
		loops, err := array((*float64)(o.loops), o.loop_count, "loops")
		if err != nil {
			return err
		}
		// One mesh, with a name that no other has, makes just one new batch.
		index := len(s.stage.Batches())
		_, err = s.stage.Describe(represent.Description{
			Meshes: []represent.Mesh{{Name: strconv.Itoa(index)}}, Skinned: o.skinned != 0, Loops: loops, Floats: number(o.floats),
		})
		if err == nil {
			*mesh = s.pack(meshHandle, uint32(index), 0)
		}
		return err
	})
}

func (s *session) batch(mesh handle) (*represent.Batch, error) {
	index, generation := s.unpack(mesh)
	if kindOf(mesh) != meshHandle || generation != 0 || int(index) >= len(s.stage.Batches()) {
		return nil, badHandle(mesh, meshHandle)
	}
	return s.stage.Batches()[index], nil
}

//export dunlin_set_viewers
//go:nosplit
func dunlin_set_viewers(client C.dunlin_client, viewers *C.const_viewer, count C.uint32_t) C.dunlin_result {
	viewers = nilIfEmpty(viewers, count)
	return with(client, func(s *session) error {
		s.viewers = s.viewers[:0]
		for i := range uintptr(count) {
			// The first one's size is the stride, which need not be ours.
			first, err := sized(viewers, "viewers")
			if err != nil {
				return err
			}
			v, err := load((*C.dunlin_viewer)(unsafe.Add(unsafe.Pointer(viewers), i*uintptr(len(first)))), "a viewer")
			if err := cmp.Or(err, unused("a viewer", v.reserved)); err != nil {
				return err
			}
			s.viewers = append(s.viewers, represent.Viewer{
				Position: vec(v.position), Forward: vec(v.forward), Up: vec(v.up), FOV: float64(v.fov), Height: float64(v.height), Aspect: float64(v.aspect),
			})
		}
		return s.stage.SetViewers(s.viewers...)
	})
}

//export dunlin_set_origin
func dunlin_set_origin(client C.dunlin_client, origin *C.const_vec3) C.dunlin_result {
	return with(client, func(s *session) error {
		if origin == nil {
			return null("origin")
		}
		return s.stage.SetOrigin(vec(*origin))
	})
}

//export dunlin_set_instance_data
//go:nosplit
func dunlin_set_instance_data(client C.dunlin_client, entity C.dunlin_entity, data *C.const_float, count C.uint32_t) C.dunlin_result {
	data = nilIfEmpty(data, count)
	return with(client, func(s *session) error {
		var value represent.Data
		e, stale := s.entity(entity)
		floats, err := array((*float32)(data), count, "data")
		if err := cmp.Or(stale, err); err != nil {
			return err
		}
		if copy(value[:], floats) < len(floats) {
			return fail(C.DUNLIN_ERROR_ARGUMENT, "an instance carries at most %d floats, not %d", len(value), len(floats))
		}
		if was := ecs.Get[represent.Data](s.world, e); was == nil || *was != value {
			ecs.Set(s.world, e, value)
			s.stage.Wake()
		}
		return nil
	})
}

//export dunlin_get_instances
func dunlin_get_instances(client C.dunlin_client, mesh C.dunlin_mesh, instances *C.dunlin_instances) C.dunlin_result {
	return with(client, func(s *session) error {
		b, stale := s.batch(mesh)
		var to C.dunlin_instances
		to, err := load(instances, "instances",
			unsafe.Offsetof(to.current), unsafe.Offsetof(to.previous), unsafe.Offsetof(to.entities), unsafe.Offsetof(to.data))
		change, unknown := between(C.DUNLIN_SPACE_DUNLIN, to.space)
		if err := cmp.Or(stale, err, unknown, unused("instances", to.reserved)); err != nil {
			return err
		}
		n := len(b.Entities)
		to.count, to.stride, to.unchanged = C.uint32_t(n), C.uint32_t(b.Stride), C.uint32_t(b.Unchanged)
		switch err := storeFrom(unsafe.Offsetof(to.count), instances, &to, "instances"); {
		case err != nil:
			return err
		case to.count > to.capacity:
			return tooShort(n, to.capacity)
		case len(b.Data) > number(to.data_capacity) && to.data != nil:
			return tooShort(len(b.Data), to.data_capacity)
		}
		putMatrices(to.current, b.Current, &change)
		putMatrices(to.previous, b.Previous, &change)
		if to.entities != nil {
			s.putHandles(unsafe.Slice(to.entities, n), b.Entities)
		}
		if to.data != nil {
			copy(unsafe.Slice((*float32)(to.data), len(b.Data)), b.Data)
		}
		return nil
	})
}

func putMatrices(to *C.float, from []float32, change *space.Change) {
	if to != nil {
		change.Matrices(unsafe.Slice((*float32)(to), len(from)), from)
	}
}
