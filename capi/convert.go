package main

// #include "bridge.h"
import "C"

import (
	"cmp"
	"unsafe"

	"github.com/dunlin-net/dunlin/capi/internal/space"
	"github.com/dunlin-net/dunlin/geom"
)

func vec(v C.dunlin_vec3) geom.Vec3 {
	return geom.Vec3{X: float64(v.x), Y: float64(v.y), Z: float64(v.z)}
}

func cVec(v geom.Vec3) C.dunlin_vec3 {
	return C.dunlin_vec3{C.double(v.X), C.double(v.Y), C.double(v.Z)}
}

func quat(q C.dunlin_quat) geom.Quat {
	return geom.Quat{X: float64(q.x), Y: float64(q.y), Z: float64(q.z), W: float64(q.w)}
}

func cQuat(q geom.Quat) C.dunlin_quat {
	return C.dunlin_quat{C.double(q.X), C.double(q.Y), C.double(q.Z), C.double(q.W)}
}

var spaces = [...]space.Space{
	C.DUNLIN_SPACE_DUNLIN: space.Dunlin, C.DUNLIN_SPACE_UNREAL: space.Unreal, C.DUNLIN_SPACE_UNITY: space.Unity, C.DUNLIN_SPACE_GODOT: space.Godot,
}

func between(from, to C.int32_t) (space.Change, error) {
	for _, s := range [...]C.int32_t{from, to} {
		if s < 0 || int(s) >= len(spaces) {
			return space.Change{}, fail(C.DUNLIN_ERROR_ARGUMENT, "there is no space %d", s)
		}
	}
	return space.Between(spaces[from], spaces[to]), nil
}

// converting is the body of every export that converts an array.
func converting[T any](from, to C.int32_t, first *T, count C.uint32_t, f func(space.Change, []T)) C.dunlin_result {
	return call(func() error {
		change, unknown := between(from, to)
		items, err := array(first, count, "the array")
		if err = cmp.Or(unknown, err); err == nil {
			f(change, items)
		}
		return err
	})
}

//export dunlin_convert_points
//go:nosplit
func dunlin_convert_points(from, to C.int32_t, points *C.dunlin_vec3, count C.uint32_t) C.dunlin_result {
	points = nilIfEmpty(points, count)
	return converting(from, to, points, count, func(c space.Change, points []C.dunlin_vec3) {
		for i, p := range points {
			points[i] = cVec(c.Point(vec(p)))
		}
	})
}

//export dunlin_convert_poses
//go:nosplit
func dunlin_convert_poses(from, to C.int32_t, poses *C.dunlin_pose, count C.uint32_t) C.dunlin_result {
	poses = nilIfEmpty(poses, count)
	return converting(from, to, poses, count, func(c space.Change, poses []C.dunlin_pose) {
		for i, p := range poses {
			poses[i] = C.dunlin_pose{
				cVec(c.Point(vec(p.position))), cVec(c.Point(vec(p.velocity))), cQuat(c.Rotation(quat(p.rotation))),
				cVec(c.Factors(vec(p.scale))), C.double(c.Heading(float64(p.heading))),
			}
		}
	})
}

//export dunlin_convert_matrices
//go:nosplit
func dunlin_convert_matrices(from, to C.int32_t, matrices *C.float, count C.uint32_t) C.dunlin_result {
	matrices = nilIfEmpty(matrices, count)
	return converting(from, to, (*[16]float32)(unsafe.Pointer(matrices)), count, func(c space.Change, all [][16]float32) {
		floats := unsafe.Slice((*float32)(matrices), 16*len(all))
		c.Matrices(floats, floats)
	})
}

// convertingOne is converting for a struct that may grow.
func convertingOne[T any](from, to C.int32_t, p *T, name string, f func(space.Change, T) T) C.dunlin_result {
	return call(func() error {
		change, unknown := between(from, to)
		value, err := load(p, name)
		if err := cmp.Or(unknown, err); err != nil {
			return err
		}
		value = f(change, value)
		return store(p, &value, name)
	})
}

//export dunlin_convert_viewer
func dunlin_convert_viewer(from, to C.int32_t, viewer *C.dunlin_viewer) C.dunlin_result {
	return convertingOne(from, to, viewer, "viewer", func(c space.Change, v C.dunlin_viewer) C.dunlin_viewer {
		v.position, v.forward, v.up = cVec(c.Point(vec(v.position))), cVec(c.Direction(vec(v.forward))), cVec(c.Direction(vec(v.up)))
		v.height = C.double(c.Length(float64(v.height)))
		return v
	})
}

//export dunlin_convert_camera
func dunlin_convert_camera(from, to C.int32_t, camera *C.dunlin_camera) C.dunlin_result {
	return convertingOne(from, to, camera, "camera", func(c space.Change, v C.dunlin_camera) C.dunlin_camera {
		v.center, v.half = cVec(c.Point(vec(v.center))), cVec(c.Factors(vec(v.half)).Scale(c.Length(1)))
		v.radius, v.resolution = C.double(c.Length(float64(v.radius))), C.double(c.Length(float64(v.resolution)))
		return v
	})
}
