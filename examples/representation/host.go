package main

import (
	"fmt"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/represent"
)

// node stands for an object in a renderer's scene graph.
type node struct {
	name string
	pose represent.Pose
}

// host logs the lives of its nodes. It keeps nothing per entity.
type host struct {
	say      func(format string, args ...any)
	nameOf   func(ecs.Entity) string
	spawns   int
	unloaded bool
}

func name(a represent.Actor) string { return a.(*node).name }

func (h *host) Loaded(geom.Vec3) bool { return !h.unloaded }

// Spawn fails the first time, as if the model were still on its way from the disk.
func (h *host) Spawn(kind string) represent.Actor {
	if h.spawns++; h.spawns == 1 {
		h.say("no %s can be spawned yet", kind)
		return nil
	}
	n := &node{name: fmt.Sprint(kind, " ", h.spawns-1)}
	h.say("%s is spawned", n.name)
	return n
}

func (h *host) Bind(a represent.Actor, e ecs.Entity) {
	h.say("%s is painted as %s", name(a), h.nameOf(e))
}

func (h *host) Move(a represent.Actor, pose represent.Pose) { a.(*node).pose = pose }

func (h *host) Enable(a represent.Actor, light bool) bool {
	form := "full"
	if light {
		form = "light"
	}
	h.say("%s is shown %s, at x = %.0f", name(a), form, a.(*node).pose.Position.X)
	return true
}

func (h *host) Disable(a represent.Actor) { h.say("%s is hidden", name(a)) }
func (h *host) Release(a represent.Actor) { h.say("%s is released", name(a)) }
