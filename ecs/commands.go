package ecs

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"
)

// Commands records structural changes for code that may run in parallel. They
// are carried out in the order of the chunks and of their recording, whichever
// goroutine ran first, so the outcome never depends on the workers. Changes to
// entities that are dead by then are skipped.
//
// A loop gets them from [Chunk.Commands], a system from [NewCommands]. They are
// not safe to share.
type Commands struct {
	world *World
	open  bool // its owner is running, so whatever is recorded will be carried out

	ops     []op
	stashes []stash
	shared  []*sharedValue
	spawns  []spawn
	extras  []extra
}

type opKind uint8

const (
	opSpawn opKind = iota
	opDespawn
	opAdd
	opSet
	opShare
	opRemove
)

type op struct {
	component *component
	entity    Entity
	arg       uint32 // index into spawns, shared or the component's stash
	kind      opKind
}

type spawn struct {
	template *Template
	init     func(i int, e Entity)
	count    int
	from, to uint32 // range of extras
}

// extra is a value given to Spawn.
type extra struct {
	part
	value any // nil if shared
}

// stash holds values of one type until they are added, without boxing them.
type stash struct {
	*component
	first    unsafe.Pointer
	len, cap int
}

// NewCommands returns commands for a system to list in [System.Uses]. They can
// be used while that system runs, and are carried out when it returns.
func NewCommands(w *World) *Commands { return &Commands{world: w} }

// Spawn records a [World.Spawn]. The entity gets its id only when the commands
// are carried out; SpawnBatch with n = 1 is the way to learn it.
func (c *Commands) Spawn(t *Template, values ...any) {
	c.mustBeOpen()
	c.world.mustOwn(t)
	from := len(c.extras)
	for _, v := range values {
		x, err := c.world.resolve(v)
		if err == nil && x.isTrait && x.shared == nil && (t == nil || t.Value(x.id) == nil) {
			err = fmt.Errorf("%T is a trait, which only Define builds", v)
		}
		if err == nil {
			err = x.claim(x.wants())
		}
		if err != nil {
			panic("ecs: Spawn: " + err.Error())
		}
		c.extras = append(c.extras, x)
	}
	c.spawn(spawn{template: t, count: 1, from: uint32(from), to: uint32(len(c.extras))})
}

// SpawnBatch records a [World.SpawnBatch]. init runs when the commands are
// carried out, and may use the world freely.
func (c *Commands) SpawnBatch(t *Template, n int, init func(i int, e Entity)) {
	c.mustBeOpen()
	c.world.mustOwn(t)
	if n < 0 || uint64(n) > math.MaxUint32 {
		panic(fmt.Sprintf("ecs: SpawnBatch of %d entities; the limits are 0 and 4,294,967,295", n))
	}
	c.spawn(spawn{template: t, count: n, init: init})
}

// Despawn records a [World.Despawn].
func (c *Commands) Despawn(es ...Entity) {
	for _, e := range es {
		c.record(op{kind: opDespawn, entity: e})
	}
}

// DeferSet records a [Set]. Even an overwrite waits, so it is a safe way to
// write to an entity in another chunk.
func DeferSet[T any](c *Commands, e Entity, v T) {
	comp := componentOf[T](c.world)
	must(comp.claim(perEntity))
	*(*T)(c.set(e, comp)) = v
}

// DeferRemove records a [Remove].
func DeferRemove[T any](c *Commands, e Entity) {
	c.record(op{kind: opRemove, entity: e, component: componentOf[T](c.world)})
}

// DeferSetShared records a [SetShared]. The value is validated at once.
func DeferSetShared[T comparable](c *Commands, e Entity, v T) error {
	comp := componentOf[T](c.world)
	if comp.hashable { // a known value need not be boxed
		if value := c.world.interned(comp, v); value != nil {
			return c.share(e, part{comp, value})
		}
	}
	return c.shareAny(e, comp, v)
}

func (c *Commands) shareAny(e Entity, comp *component, v any) error {
	value, err := c.world.intern(comp, v)
	if err != nil {
		return fmt.Errorf("ecs: %w", err)
	}
	return c.share(e, part{comp, value})
}

func (c *Commands) share(e Entity, p part) error {
	if err := p.claim(shared); err != nil {
		return fmt.Errorf("ecs: %w", err)
	}
	c.recordShare(e, p)
	return nil
}

func (c *Commands) recordShare(e Entity, p part) {
	c.record(op{kind: opShare, entity: e, component: p.component, arg: uint32(len(c.shared))})
	c.shared = append(c.shared, p.shared)
}

func (c *Commands) mustBeOpen() {
	if !c.open {
		panic("ecs: Commands used outside their chunk or system, or inside the system's ParallelChunks;" +
			" list them in System.Uses, and use Chunk.Commands in parallel loops")
	}
}

func (c *Commands) record(o op) {
	c.mustBeOpen()
	c.ops = append(c.ops, o)
}

func (c *Commands) spawn(s spawn) {
	c.record(op{kind: opSpawn, arg: uint32(len(c.spawns))})
	c.spawns = append(c.spawns, s)
}

// set records an opSet and returns where its value goes.
func (c *Commands) set(e Entity, comp *component) unsafe.Pointer {
	c.mustBeOpen()
	s := c.stash(comp)
	if s.len == s.cap {
		s.cap = max(4, 2*s.cap)
		s.first = s.grown(s.first, s.len, s.cap)
	}
	c.record(op{kind: opSet, entity: e, component: comp, arg: uint32(s.len)})
	s.len++
	return s.index(s.first, s.len-1)
}

func (c *Commands) stash(comp *component) *stash {
	for i := range c.stashes {
		if c.stashes[i].component == comp {
			return &c.stashes[i]
		}
	}
	c.stashes = append(c.stashes, stash{component: comp})
	return &c.stashes[len(c.stashes)-1]
}

// take moves the value of an opSet out of its stash.
func (c *Commands) take(o op, dst unsafe.Pointer) {
	s := c.stash(o.component)
	src := s.index(s.first, int(o.arg))
	if dst != nil {
		s.copy(dst, src)
	}
	s.forget(src)
}

// moveTo appends everything recorded to dst, and empties c.
func (c *Commands) moveTo(dst *Commands) {
	for _, o := range c.ops {
		switch o.kind {
		case opSet:
			c.take(o, dst.set(o.entity, o.component))
		case opShare:
			dst.recordShare(o.entity, part{o.component, c.shared[o.arg]})
		case opSpawn:
			s := c.spawns[o.arg]
			from := len(dst.extras)
			dst.extras = append(dst.extras, c.extras[s.from:s.to]...)
			s.from, s.to = uint32(from), uint32(len(dst.extras))
			dst.spawn(s)
		default:
			dst.record(o)
		}
	}
	c.reset()
}

func (c *Commands) reset() {
	c.ops = c.ops[:0]
	c.shared, c.spawns, c.extras = emptied(c.shared), emptied(c.spawns), emptied(c.extras)
	for i := range c.stashes {
		c.stashes[i].len = 0
	}
}

func emptied[T any](s []T) []T {
	clear(s)
	return s[:0]
}

// resolve finds the type of a value given to Spawn or Define, and interns it if shared.
func (w *World) resolve(v any) (extra, error) {
	switch v := v.(type) {
	case nil:
		return extra{}, errors.New("nil is not a component")
	case *Template:
		return extra{}, errors.New("a template is not a component")
	case shareMark:
		if v.value == nil {
			return extra{}, errors.New("nil is not a shared value")
		}
		c := w.component(reflect.TypeOf(v.value))
		value, err := w.intern(c, v.value)
		return extra{part: part{c, value}}, err
	default:
		return extra{part{component: w.component(reflect.TypeOf(v))}, v}, nil
	}
}

// wants returns the way in which p's type has to be stored.
func (p part) wants() uint32 {
	if p.shared != nil {
		return shared
	}
	return perEntity
}
