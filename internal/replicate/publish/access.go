package publish

import (
	"cmp"
	"iter"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

func hasFacts(c *ecs.Chunk) bool {
	return ecs.ChunkHas[audience.Owner](c) || ecs.ChunkHas[audience.Team](c) ||
		ecs.ChunkHas[audience.Secret](c) || ecs.ChunkHas[audience.Seen](c)
}

// detectAccess publishes whose a chunk's entities are, and who sees them.
func (w *worker) detectAccess(c *ecs.Chunk, rs []replica) {
	if !hasFacts(c) {
		return
	}
	owners := ecs.Column[audience.Owner](c)
	teams := ecs.Column[audience.Team](c)
	seen := ecs.Column[audience.Seen](c)
	facts := page.Facts{
		HasOwner:   owners != nil,
		HasTeam:    teams != nil,
		Secret:     seen != nil || ecs.ChunkHas[audience.Secret](c),
		Remembered: ecs.ChunkHas[fog.Remembered](c),
	}
	if !facts.Secret && !facts.Remembered {
		w.detectSides(rs, owners, teams)
		return
	}
	for i := range rs {
		if ahead := i + prefetch.Lead; ahead < len(rs) {
			if x := w.Store.Extra(rs[ahead].id); x != nil {
				prefetch.Value(&x.Access.Facts)
			}
		}
		if owners != nil {
			facts.Owner = owners[i]
		}
		if teams != nil {
			facts.Team = teams[i]
		}
		if seen != nil {
			facts.Seen = seen[i].By
		}
		w.setFacts(&rs[i], &facts)
	}
}

func (w *worker) access(id uint32) *page.Access { return &w.Store.EnsureExtra(id).Access }

func (w *worker) setFacts(r *replica, facts *page.Facts) {
	if a := w.access(r.id); a.Facts != *facts {
		a.Facts = *facts
		w.noteSide(r.id, facts)
		w.touch(r, a)
	}
}

func (w *worker) touch(r *replica, a *page.Access) {
	a.Veiled = a.Veiled || a.Guards()
	w.touched = append(w.touched, r.id)
}

// ruleChange makes or withdraws a rule. One that names no audience does neither.
type ruleChange struct {
	entity ecs.Entity
	rule   page.Rule
	holds  bool
	// veils says that the entity has had a rule, published or not.
	veils bool
	// order is its place among the changes of one tick.
	order int
}

// changeRule queues a change for the next Publish.
func (p *Publisher) changeRule(change ruleChange) {
	change.order = len(p.rules)
	p.rules = append(p.rules, change)
}

// byEntity sorts changes, and yields those of each entity together. So each entity's rules are gone through once.
func byEntity(changes []ruleChange) iter.Seq2[ecs.Entity, []ruleChange] {
	return func(yield func(ecs.Entity, []ruleChange) bool) {
		slices.SortFunc(changes, compareChanges)
		from := 0
		for i, change := range changes {
			if i+1 < len(changes) && changes[i+1].entity == change.entity {
				continue
			}
			if !yield(change.entity, changes[from:i+1]) {
				return
			}
			from = i + 1
		}
	}
}

func compareChanges(a, b ruleChange) int {
	if a.entity != b.entity {
		return cmp.Or(
			cmp.Compare(a.entity.Index(), b.entity.Index()),
			cmp.Compare(a.entity.Generation(), b.entity.Generation()),
		)
	}
	return cmp.Or(page.CompareRules(a.rule, b.rule), cmp.Compare(a.order, b.order))
}

// applyChanges merges one entity's sorted changes into its rules.
func applyChanges(a *page.Access, changes []ruleChange) {
	// The old rules move to the back, so that the merge can write from the front without overtaking them.
	count := len(a.Rules)
	room := slices.Grow(a.Rules, len(changes))[:count+len(changes)]
	old := room[len(changes):]
	copy(old, room[:count])
	merged := room[:0]
	for i, change := range changes {
		a.Veiled = a.Veiled || change.veils
		superseded := i+1 < len(changes) && sameRule(change.rule, changes[i+1].rule)
		if change.rule.Audience == nil || superseded {
			continue
		}
		before, found := slices.BinarySearchFunc(old, change.rule, page.CompareRules)
		merged = append(merged, old[:before]...)
		old = old[before:]
		if found {
			old = old[1:]
		}
		if change.holds {
			merged = append(merged, change.rule)
		}
	}
	merged = append(merged, old...)
	a.Rules = merged
	if cap(a.Rules) > smallRuleCapacity && cap(a.Rules) > 8*len(a.Rules) {
		a.Rules = append([]page.Rule(nil), a.Rules...)
	}
}

// smallRuleCapacity is the capacity up to which a list of rules is not worth shrinking.
const smallRuleCapacity = 16

func sameRule(a, b page.Rule) bool { return a.Audience == b.Audience && a.Fields == b.Fields }

func (w *worker) applyRules() {
	for e, changes := range byEntity(w.rules) {
		if r := w.replicas.Get(e); r != nil {
			a := w.access(r.id)
			applyChanges(a, changes)
			w.touch(r, a)
		}
	}
	clear(w.rules)
	w.rules = page.ResetList(w.rules)
}
