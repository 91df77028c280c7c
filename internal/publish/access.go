package publish

import (
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/page"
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
	owners, teams, seen := ecs.Column[audience.Owner](c), ecs.Column[audience.Team](c), ecs.Column[audience.Seen](c)
	facts := page.Facts{HasOwner: owners != nil, HasTeam: teams != nil, Secret: seen != nil || ecs.ChunkHas[audience.Secret](c)}
	for i := range rs {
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

func (w *worker) access(id uint32) *page.Access { return &w.Store.More(id).Access }

func (w *worker) setFacts(r *replica, facts *page.Facts) {
	if a := w.access(r.id); a.Facts != *facts {
		a.Facts = *facts
		w.touch(r, a)
	}
}

func (w *worker) touch(r *replica, a *page.Access) {
	a.Veiled = a.Veiled || a.Guards()
	w.touched = append(w.touched, r.id)
}

type ruleChange struct {
	entity ecs.Entity
	rule   page.Rule
	holds  bool
	// inherited, if not nil, is all the rules at once.
	inherited *page.Access
}

func (c *ruleChange) apply(a *page.Access) {
	if c.inherited != nil {
		a.Rules, a.Veiled = slices.Clone(c.inherited.Rules), c.inherited.Veiled
		return
	}
	a.Rules = slices.DeleteFunc(a.Rules, func(old page.Rule) bool {
		return old.Audience == c.rule.Audience && old.Fields == c.rule.Fields
	})
	if c.holds {
		a.Rules = append(a.Rules, c.rule)
	}
}

// SetRule makes or withdraws a rule, in place of any other for the same audience and fields.
// It waits for the next Publish, so that it also works for an entity whose spawn is queued.
func (p *Publisher) SetRule(e ecs.Entity, rule page.Rule, holds bool) {
	p.rules = append(p.rules, ruleChange{entity: e, rule: rule, holds: holds})
}

func (w *worker) applyRules() {
	for _, change := range w.rules {
		r := w.replicas.Get(change.entity)
		if r == nil {
			continue
		}
		a := w.access(r.id)
		change.apply(a)
		w.touch(r, a)
	}
	clear(w.rules)
	w.rules = page.Brief(w.rules)
}
