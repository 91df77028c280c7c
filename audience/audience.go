// Package audience names who may see an entity, a field or an event.
//
// A player belongs to a changeable set of audiences. An entity is public unless it
// has [Secret] or [Seen]; its own side, which is its [Owner] and its [Team], always
// sees it. docs/reference/secrecy.md gives the rules. All types are plain values.
package audience

import (
	"iter"
	"math/bits"
)

// Audience is a set of players: an [Owner], a [Team], a [Group], a [Player],
// [Everyone] or [Spectators]. Audiences can be compared with ==.
type Audience interface{ isAudience() }

// Owner is an id that the game chooses. It outlives sessions, and need not have a
// player at all. As a component, it says whose entity this is.
type Owner uint64

// Team is a side. As a component, it says which one an entity is on. A player who
// is in several teams, as allies are, sees what each of them sees.
type Team uint8

// Group is any set of players that the game names. Its members get the fields
// that are declared with to= and that name.
type Group string

// Player is one session, for as long as it lasts. It is the player's ID.
type Player uint64

type builtIn uint8

const (
	// Everyone holds every player.
	Everyone builtIn = iota
	// Spectators see every entity and field in their view.
	Spectators
)

func (Owner) isAudience()   {}
func (Team) isAudience()    {}
func (Group) isAudience()   {}
func (Player) isAudience()  {}
func (builtIn) isAudience() {}

// Secret is a tag for entities that only their own side sees.
type Secret struct{}

// Seen is a component that makes an entity secret from all but its own side and
// these teams. Package fog keeps it up to date; a game with other rules of sight
// writes it itself.
type Seen struct{ By Teams }

// Teams is a set of teams. The zero value is empty.
type Teams [4]uint64

// Add puts a team in the set.
func (s *Teams) Add(t Team) { s[t/64] |= 1 << (t % 64) }

// Has reports whether a team is in the set.
func (s Teams) Has(t Team) bool { return s[t/64]&(1<<(t%64)) != 0 }

// Or returns the teams that are in either set.
func (s Teams) Or(o Teams) Teams { return Teams{s[0] | o[0], s[1] | o[1], s[2] | o[2], s[3] | o[3]} }

// And returns the teams that are in both sets.
func (s Teams) And(o Teams) Teams { return Teams{s[0] & o[0], s[1] & o[1], s[2] & o[2], s[3] & o[3]} }

// Without returns the teams that are not in another set.
func (s Teams) Without(o Teams) Teams {
	return Teams{s[0] &^ o[0], s[1] &^ o[1], s[2] &^ o[2], s[3] &^ o[3]}
}

// All yields the teams in order.
func (s Teams) All() iter.Seq[Team] {
	return func(yield func(Team) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(Team(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
