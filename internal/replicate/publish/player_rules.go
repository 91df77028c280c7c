package publish

import (
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// Rules takes a game's rules of secrecy to the publisher. Those that name a player's id are published only
// while somebody is in that audience, so that a tick does no work for the players of the past.
type Rules struct {
	publisher *Publisher
	// members counts the players who are in each id's audience.
	members map[audience.Player]int
	// byPlayer and byEntity each list every rule that names a player's id. The value says whether it hides.
	byPlayer map[audience.Player]map[playerRule]bool
	byEntity map[ecs.Entity]map[playerRule]bool
	// unchecked are the entities that were given such a rule while they did not replicate.
	unchecked []ecs.Entity
	// joined says that a player has joined an id since the last Publish.
	joined bool
}

type playerRule struct {
	player audience.Player
	entity ecs.Entity
	fields string
}

func (k playerRule) rule(hides bool) page.Rule {
	return page.Rule{Audience: k.player, Fields: k.fields, Hides: hides}
}

// NewRules returns the rules of a publisher that has none yet.
func NewRules(p *Publisher) *Rules {
	r := &Rules{
		publisher: p,
		members:   map[audience.Player]int{},
		byPlayer:  map[audience.Player]map[playerRule]bool{},
		byEntity:  map[ecs.Entity]map[playerRule]bool{},
	}
	ecs.OnRemove(p.world, func(e ecs.Entity, _ *replica) { r.forgetEntity(e) })
	return r
}

// Set makes or withdraws a rule, in place of any other for the same audience and fields.
// It takes effect at the next Publish, so that it also works for an entity whose spawn is queued.
func (r *Rules) Set(e ecs.Entity, rule page.Rule, holds bool) {
	change := ruleChange{entity: e, rule: rule, holds: holds, veils: holds}
	if player, ok := rule.Audience.(audience.Player); ok {
		key := playerRule{player, e, rule.Fields}
		if holds {
			r.remember(key, rule.Hides)
		} else {
			r.forget(key)
		}
		change.holds = holds && r.members[player] > 0
	}
	r.publish(change)
}

func (r *Rules) publish(change ruleChange) {
	r.publisher.changeRule(change)
	if r.joined && change.holds && change.rule.Hides {
		r.publisher.Store.Recount() // or the newcomer's first overview would count what it never saw
	}
}

// Veil notes that an entity was kept from someone in an earlier run.
func (r *Rules) Veil(e ecs.Entity) { r.publisher.changeRule(ruleChange{entity: e, veils: true}) }

// AddMember notes that a player has joined an id's audience.
func (r *Rules) AddMember(id audience.Player) {
	r.joined = true
	r.members[id]++
	if r.members[id] > 1 {
		return
	}
	p := r.publisher
	for key, hides := range r.byPlayer[id] {
		r.publish(ruleChange{entity: key.entity, rule: key.rule(hides), holds: true})
		// The game may ask what the player sees before the next Publish.
		if netID, state := p.Published(key.entity); state != nil {
			p.Store.AddRule(netID, key.rule(hides))
		}
	}
}

// RemoveMember undoes AddMember.
func (r *Rules) RemoveMember(id audience.Player) {
	r.members[id]--
	if r.members[id] > 0 {
		return
	}
	delete(r.members, id)
	for key, hides := range r.byPlayer[id] {
		r.publisher.changeRule(ruleChange{entity: key.entity, rule: key.rule(hides)})
	}
}

// Count returns how many rules name an id.
func (r *Rules) Count(id audience.Player) int { return len(r.byPlayer[id]) }

// Repeated reports whether each rule that names an id also holds, just so, for one of some other ids.
func (r *Rules) Repeated(id audience.Player, others map[audience.Player]bool) bool {
	for key, hides := range r.byPlayer[id] {
		if !r.holdsForAny(key, hides, others) {
			return false
		}
	}
	return true
}

// holdsForAny goes through the entity's rules or through the ids, whichever are fewer.
func (r *Rules) holdsForAny(key playerRule, hides bool, ids map[audience.Player]bool) bool {
	rules := r.byEntity[key.entity]
	if len(rules) < len(ids) {
		for other, otherHides := range rules {
			if ids[other.player] && other.fields == key.fields && otherHides == hides {
				return true
			}
		}
		return false
	}
	for key.player = range ids {
		if otherHides, found := rules[key]; found && otherHides == hides {
			return true
		}
	}
	return false
}

// Drop forgets the rules of an id whose audience is empty.
func (r *Rules) Drop(id audience.Player) {
	for key := range r.byPlayer[id] {
		r.forget(key)
	}
}

// DropAllButHides is Drop for an id that somebody might yet join, to whom losing a Hide would be a leak.
func (r *Rules) DropAllButHides(id audience.Player) {
	for key, hides := range r.byPlayer[id] {
		if !hides {
			r.forget(key)
		}
	}
}

// Tidy follows a Publish. It forgets the rules of entities that have turned out not to replicate.
func (r *Rules) Tidy() {
	for _, e := range r.unchecked {
		if r.publisher.replicas.Get(e) == nil {
			r.forgetEntity(e)
		}
	}
	r.unchecked = page.ResetList(r.unchecked)
	r.joined = false
}

// Each calls f for each entity that has rules or is Veiled, with the changes that wait for the next
// Publish made, and with the rules of absent players. f must not keep the rules.
func (r *Rules) Each(f func(e ecs.Entity, rules []page.Rule, veiled bool)) {
	var all []page.Rule
	r.publisher.eachWithRules(func(e ecs.Entity, published []page.Rule, veiled bool) {
		all = append(all[:0], published...)
		for key, hides := range r.byEntity[e] {
			if r.members[key.player] == 0 {
				all = append(all, key.rule(hides))
			}
		}
		slices.SortFunc(all, page.CompareRules)
		f(e, all, veiled)
	})
}

func (r *Rules) remember(key playerRule, hides bool) {
	addTo(r.byPlayer, key.player, key, hides)
	addTo(r.byEntity, key.entity, key, hides)
	if r.publisher.replicas.Get(key.entity) == nil {
		r.unchecked = append(r.unchecked, key.entity)
	}
}

func (r *Rules) forget(key playerRule) {
	removeFrom(r.byPlayer, key.player, key)
	removeFrom(r.byEntity, key.entity, key)
}

func (r *Rules) forgetEntity(e ecs.Entity) {
	for key := range r.byEntity[e] {
		r.forget(key)
	}
}

func addTo[K comparable](index map[K]map[playerRule]bool, under K, key playerRule, hides bool) {
	if index[under] == nil {
		index[under] = map[playerRule]bool{}
	}
	index[under][key] = hides
}

func removeFrom[K comparable](index map[K]map[playerRule]bool, under K, key playerRule) {
	delete(index[under], key)
	if len(index[under]) == 0 {
		delete(index, under)
	}
}
