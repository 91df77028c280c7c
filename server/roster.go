package server

import (
	"iter"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/replicate/publish"
)

// FormerAudiences returns those that a player was in when it left, or when the restored world was saved, or
// is in if it is still there. Its ID is the first. A player who joins them is in the same alliances, and
// has the same things hidden and revealed. The result is nil for an id that no player has had.
//
// From its first call on, the server remembers every player who leaves. Until then it remembers those who
// were there when it closed or was saved, and of the others only the latest, and what is hidden from them.
func (s *Server) FormerAudiences(id audience.Player) []audience.Audience { return s.roster.recall(id) }

// roster keeps the audiences of players, present and absent, so that one who returns can be given them back.
type roster struct {
	rules   *publish.Rules
	lastID  audience.Player
	entries map[audience.Player]*rosterEntry
	// mentions counts the entries that have each id among their audiences.
	mentions map[audience.Player]int

	// keepsAll says that the game gives audiences back. Until it does, visitors are the absent
	// players who may be forgotten, oldest first, and visitorWeight is the sum of their weights.
	keepsAll      bool
	visitors      []*rosterEntry
	visitorWeight int
}

// rosterEntry is one session's.
type rosterEntry struct {
	id audience.Player
	// player is nil once it has left, and audiences are then those that it was in.
	player    *Player
	audiences []audience.Audience
	// earlier are the ids of the sessions that this one carries on, oldest first.
	earlier []audience.Player
	// recalled says that the game has asked for its audiences, so whoever joins its id carries it on.
	recalled bool
	// weight is not zero for a visitor.
	weight int
}

// A visitor weighs entryWeight, and one more for each audience and rule. That keeps the visitors to a few megabytes.
const (
	entryWeight      = 8
	maxVisitorWeight = 16 << 10
)

func newRoster(rules *publish.Rules) *roster {
	return &roster{
		rules:    rules,
		entries:  map[audience.Player]*rosterEntry{},
		mentions: map[audience.Player]int{},
	}
}

func (e *rosterEntry) currentAudiences() []audience.Audience {
	if e.player != nil {
		return e.player.session.Viewer.Audiences()
	}
	return e.audiences
}

// arrive enters a new player, in the audience of its own id.
func (r *roster) arrive(p *Player) {
	r.entries[p.id] = &rosterEntry{id: p.id, player: p}
	r.setMember(p, p.id, true)
}

// setMember puts a player in an audience or takes it out, unless it has left.
func (r *roster) setMember(p *Player, a audience.Audience, member bool) {
	entry := r.entries[p.id]
	if entry == nil || entry.player == nil || p.In(a) == member {
		return
	}
	p.session.SetMember(a, member)
	id, ok := a.(audience.Player)
	if !ok {
		return
	}
	if !member {
		r.rules.RemoveMember(id)
		r.unmention(id)
		return
	}
	r.rules.AddMember(id)
	r.mentions[id]++
	if before := r.entries[id]; before != nil && before.recalled && id < p.id && entry.earlier == nil {
		entry.earlier = append(slices.Clone(before.earlier), id)
	}
}

// depart keeps the audiences of a player who has left. One who had no choice, since the server closed, is no visitor.
func (r *roster) depart(p *Player, visitor bool) {
	entry := r.entries[p.id]
	entry.audiences = slices.Clone(entry.currentAudiences())
	entry.player = nil
	for id := range playerIDs(entry.audiences) {
		r.rules.RemoveMember(id)
	}
	switch {
	case len(entry.audiences) == 1 && r.rules.Count(p.id) == 0:
		r.remove(entry) // recall needs no entry to give an id alone
	case visitor:
		r.addVisitor(entry)
	}
}

// restore enters a player of an earlier run, after the rules of that run.
func (r *roster) restore(entry *rosterEntry, visitor bool) {
	r.entries[entry.id] = entry
	for id := range playerIDs(entry.audiences) {
		r.mentions[id]++
	}
	if visitor {
		r.addVisitor(entry)
	}
}

// addVisitor also forgets the oldest visitors, if there are too many.
func (r *roster) addVisitor(entry *rosterEntry) {
	if r.keepsAll {
		return
	}
	for r.visitorWeight > maxVisitorWeight {
		oldest := r.visitors[0]
		r.visitors[0] = nil
		r.visitors = r.visitors[1:]
		r.visitorWeight -= oldest.weight
		for _, id := range r.remove(oldest) {
			r.rules.DropAllButHides(id)
		}
	}
	entry.weight = entryWeight + len(entry.audiences) + r.rules.Count(entry.id)
	r.visitors = append(r.visitors, entry)
	r.visitorWeight += entry.weight
}

// remove forgets an absent player's entry, and returns the ids that no other entry mentions.
func (r *roster) remove(entry *rosterEntry) (unmentioned []audience.Player) {
	delete(r.entries, entry.id)
	for id := range playerIDs(entry.audiences) {
		if r.unmention(id) {
			unmentioned = append(unmentioned, id)
		}
	}
	return unmentioned
}

// unmention reports whether that was the last mention of an id.
func (r *roster) unmention(id audience.Player) bool {
	r.mentions[id]--
	if r.mentions[id] > 0 {
		return false
	}
	delete(r.mentions, id)
	return true
}

func (r *roster) keepAll() {
	for _, entry := range r.visitors {
		entry.weight = 0
	}
	r.keepsAll = true
	r.visitors = nil
}

func (r *roster) recall(id audience.Player) []audience.Audience {
	r.keepAll()
	entry := r.entries[id]
	switch {
	case entry != nil:
		entry.recalled = true
		r.shorten(entry)
		return slices.Clone(entry.currentAudiences())
	case id == 0 || id > r.lastID:
		return nil
	}
	return []audience.Audience{id}
}

// shorten keeps a player who returns again and again from gathering ids and entries. The game has asked for
// this session, so it is done with those before. Their entries go, and so does each id whose rules add
// nothing to those of later ones. The first session stays whole, since a game may know the player by it.
func (r *roster) shorten(entry *rosterEntry) {
	joined := map[audience.Player]bool{}
	for id := range playerIDs(entry.currentAudiences()) {
		joined[id] = true
	}
	later := map[audience.Player]bool{entry.id: true}
	for i := len(entry.earlier) - 1; i > 0; i-- {
		id := entry.earlier[i]
		before := r.entries[id]
		if before != nil && before.player != nil {
			continue // its session has yet to end
		}
		if before != nil {
			r.remove(before)
		}
		switch {
		case !joined[id]:
		case r.rules.Repeated(id, later):
			r.leaveEarlier(entry, id)
		default:
			later[id] = true
			continue
		}
		entry.earlier = slices.Delete(entry.earlier, i, i+1)
	}
}

// leaveEarlier takes an entry out of an earlier session's id, whose rules go with its last mention.
func (r *roster) leaveEarlier(entry *rosterEntry, id audience.Player) {
	if entry.player != nil {
		r.setMember(entry.player, id, false)
	} else {
		entry.audiences = slices.DeleteFunc(entry.audiences, func(a audience.Audience) bool { return a == id })
		r.unmention(id)
	}
	if r.mentions[id] == 0 {
		r.rules.Drop(id)
	}
}

// playerIDs yields those of some audiences that are players' ids.
func playerIDs(audiences []audience.Audience) iter.Seq[audience.Player] {
	return func(yield func(audience.Player) bool) {
		for _, a := range audiences {
			if id, ok := a.(audience.Player); ok && !yield(id) {
				return
			}
		}
	}
}
