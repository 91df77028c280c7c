package represent

import (
	"fmt"
	"reflect"

	"github.com/dunlin-net/dunlin/ecs"
)

// actor is what the scene knows of one of the host's objects.
type actor struct {
	object Actor
	kind   *kind
	entity ecs.Entity
	light  bool
}

type kind struct {
	name string
	idle []*actor
	// retryAt is when Spawn may be tried again. Waiting by kind, not by request, keeps a kind
	// that always fails from using up the budget of the others.
	retryAt float64
}

// pool holds every actor from Spawn to Release.
type pool struct {
	host   Host
	retry  float64
	actors map[Actor]*actor
	byName map[string]*kind
	// kinds is in a fixed order, so that a run can be replayed.
	kinds []*kind
}

func (p *pool) kind(name string) *kind {
	k := p.byName[name]
	if k == nil {
		k = &kind{name: name, retryAt: -never}
		p.byName[name], p.kinds = k, append(p.kinds, k)
	}
	return k
}

func (k *kind) available(now float64) bool { return len(k.idle) > 0 || now >= k.retryAt }

func (k *kind) pop() *actor {
	last := len(k.idle) - 1
	a := k.idle[last]
	k.idle[last], k.idle = nil, k.idle[:last]
	return a
}

// take returns an idle actor or a new one, or nil if the host fails.
func (p *pool) take(k *kind, now float64) *actor {
	if len(k.idle) > 0 {
		return k.pop()
	}
	object := p.host.Spawn(k.name)
	if v := reflect.ValueOf(object); object == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		k.retryAt = now + p.retry
		return nil
	}
	if p.actors[object] != nil {
		panic(fmt.Sprintf("represent: Host.Spawn(%q) returned %v, which it had returned before and has not been released", k.name, object))
	}
	a := &actor{object: object, kind: k}
	p.actors[object] = a
	return a
}

// retire empties a place, and keeps the actor that was in it, if any.
func (p *pool) retire(place **actor) {
	if a := *place; a != nil {
		p.host.Disable(a.object)
		*place, a.entity = nil, ecs.Entity{}
		a.kind.idle = append(a.kind.idle, a)
	}
}

// trim releases idle actors beyond those to keep of each kind, as far as a budget goes.
func (p *pool) trim(keep, budget int) {
	for _, k := range p.kinds {
		for ; len(k.idle) > keep && budget > 0; budget-- {
			a := k.pop()
			delete(p.actors, a.object)
			p.host.Release(a.object)
		}
	}
}
