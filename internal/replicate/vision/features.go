package vision

import (
	"cmp"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
)

// feature is something that a game has put on the level, or that a team believes to be there.
type feature struct {
	nav.Secret
	box   box
	cells []int32
	// area has the middles of its cells. It never changes, so memories share it.
	area []geom.Vec2
	// told are the teams that know it as it is, and touching those that had a unit beside it at the last update.
	told, touching audience.Teams
	seenBy         audience.Teams
}

// features keeps the level's changes on the terrain, and tells each team of those that it sees.
type features struct {
	terrain *terrain
	secrets *nav.Secrets
	// all are in order of id.
	all []*feature
	// buckets list those that are in or near each square of bucketSide cells.
	buckets [][]*feature
	columns int
	// changed are the boxes in which the terrain has changed since the last update.
	changed []box
	begun   bool
}

// touchCells is how far a unit looks for what it touches, and for a cell to stand in.
const bucketSide, touchCells = 8, 2

func newFeatures(t *terrain, level *nav.Map) features {
	columns, rows := t.width/bucketSide+1, t.height/bucketSide+1
	return features{terrain: t, secrets: level.Secrets(), columns: columns, buckets: make([][]*feature, columns*rows)}
}

// near returns the features whose boxes may be within touchCells of a cell of the grid.
func (fs *features) near(x, y int) []*feature {
	return fs.buckets[y/bucketSide*fs.columns+x/bucketSide]
}

func (fs *features) eachBucket(f *feature, change func([]*feature) []*feature) {
	b := fs.terrain.clipped(f.box.grown(touchCells))
	for y := b.bottom / bucketSide; y <= b.top/bucketSide && b.left <= b.right && b.bottom <= b.top; y++ {
		for x := b.left / bucketSide; x <= b.right/bucketSide; x++ {
			bucket := &fs.buckets[y*fs.columns+x]
			*bucket = change(*bucket)
		}
	}
}

// follow takes in what the game has changed.
func (fs *features) follow() {
	fs.changed = fs.changed[:0]
	for _, id := range fs.secrets.Changed() {
		at, had := slices.BinarySearchFunc(fs.all, id, func(f *feature, id uint64) int { return cmp.Compare(f.ID, id) })
		secret, found := fs.secrets.Find(id)
		if had && (!found || !slices.Equal(secret.Shape, fs.all[at].Shape) || secret.Ends != fs.all[at].Ends) {
			fs.remove(at)
			had = false
		}
		if !found {
			continue
		}
		if !had {
			f := fs.terrain.featureOf(secret)
			fs.all = slices.Insert(fs.all, at, f)
			fs.eachBucket(f, func(bucket []*feature) []*feature { return append(bucket, f) })
		}
		f := fs.all[at]
		f.told = audience.Teams{}
		fs.setOpaque(f, secret.Opaque)
		// Roads and ladders that a game lays while it sets up are part of its level.
		if !fs.begun && !secret.Built && !fs.secrets.Restored() {
			fs.secrets.TellAll(id)
		}
	}
	fs.begun = true
}

func (fs *features) remove(at int) {
	f := fs.all[at]
	fs.setOpaque(f, false)
	fs.eachBucket(f, func(bucket []*feature) []*feature {
		return slices.DeleteFunc(bucket, func(other *feature) bool { return other == f })
	})
	fs.all = slices.Delete(fs.all, at, at+1)
}

func (fs *features) setOpaque(f *feature, opaque bool) {
	if f.Opaque == opaque {
		return
	}
	t := fs.terrain
	f.Opaque, fs.changed = opaque, append(fs.changed, f.box)
	t.markRound(t.awkward, f.box)
	for _, cell := range f.cells {
		t.tops[cell] = t.ground[cell]
		covers := func(other *feature) bool { return other.Opaque && other.has(cell) }
		if opaque || slices.ContainsFunc(fs.near(int(cell)%t.width, int(cell)/t.width), covers) {
			t.tops[cell] = wall
			t.raised.add(int(cell))
		}
	}
}

func (f *feature) has(cell int32) bool {
	_, found := slices.BinarySearch(f.cells, cell)
	return found
}

// around returns the opaque feature that a place in a cell of the grid is inside, or nil.
func (fs *features) around(at geom.Vec2, x, y int) *feature {
	for _, f := range fs.near(x, y) {
		if f.Opaque && f.box.meets(box{x, y, x, y}) && encloses(f.Shape, at) {
			return f
		}
	}
	return nil
}

// part reports whether an opaque feature is between a place in a cell of the grid and another near it.
func (fs *features) part(from, to geom.Vec2, x, y int) bool {
	return slices.ContainsFunc(fs.near(x, y), func(f *feature) bool { return f.Opaque && crosses(f.Shape, from, to) })
}

// touch notes that a team has a unit at a place, in a cell of the grid.
func (fs *features) touch(at geom.Vec3, x, y int, team audience.Team) {
	const arm = 2
	for _, f := range fs.near(x, y) {
		if f.touching.Has(team) || !f.box.meets(box{x, y, x, y}.grown(touchCells)) {
			continue
		}
		nearest := f.nearest(at.XY())
		if nearest == at.XY() || nearest.Dist(at.XY()) <= arm && fs.reaches(at, at.XY().Lerp(nearest, 0.99), x, y) {
			f.touching.Add(team)
		}
	}
}

func (f *feature) nearest(at geom.Vec2) geom.Vec2 {
	switch {
	case f.Shape == nil && f.Ends[0].Dist(at) < f.Ends[1].Dist(at):
		return f.Ends[0]
	case f.Shape == nil:
		return f.Ends[1]
	case encloses(f.Shape, at):
		return at
	}
	return nearestOn(f.Shape, at)
}

// reaches reports whether there is no wall between a place in a cell of the grid and another near it.
func (fs *features) reaches(at geom.Vec3, to geom.Vec2, x, y int) bool {
	return fs.terrain.clear(at, to) && !fs.part(at.XY(), to, x, y)
}

// tellTouching lets those who were beside a feature at the last update know it as it is now, even if they have gone with it.
func (fs *features) tellTouching() {
	for _, f := range fs.all {
		fs.tell(f, f.touching)
		f.touching = audience.Teams{}
	}
}

// tellSeeing works out who sees each feature, and lets them know.
func (fs *features) tellSeeing(c *coverage) {
	for i := len(fs.all) - 1; i >= 0; i-- {
		f := fs.all[i]
		f.seenBy = audience.Teams{}
		for _, cell := range f.cells {
			c.addTeams(int(cell), &f.seenBy)
		}
		if !fs.tell(f, f.seenBy.Or(f.touching)) {
			continue
		}
		if _, believed := fs.secrets.Find(f.ID); !believed {
			fs.remove(i)
		}
	}
}

// tell reports whether it was news to any.
func (fs *features) tell(f *feature, teams audience.Teams) bool {
	news := teams.Without(f.told)
	if news == (audience.Teams{}) {
		return false
	}
	for team := range news.All() {
		fs.secrets.Tell(f.ID, team)
	}
	f.told = f.told.Or(news)
	return true
}
