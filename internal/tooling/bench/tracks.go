package bench

import (
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/formats/track"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
)

var tracks = scenario{entities: 1000, clients: 1, seconds: 30, file: "a recording", start: startTracks}

func startTracks(s *server.Server, c Config) (*game, error) {
	recording, err := track.Load(c.File, c.Reading)
	if err != nil {
		return nil, err
	}
	copies, err := copiesFor(recording, c)
	if err != nil {
		return nil, err
	}
	mover, err := s.Define("mover", motion.Position{})
	if err != nil {
		return nil, err
	}

	const gap = 5
	pitch := recording.Max.Sub(recording.Min).Add(geom.V(gap, gap))
	columns := int(math.Ceil(math.Sqrt(float64(copies))))
	rows := (copies + columns - 1) / columns
	courses := map[ecs.Entity]course{}
	playbacks := make([]Playback, copies)
	for i := range playbacks {
		offset := geom.V(float64(i%columns)*pitch.X, float64(i/columns)*pitch.Y)
		playbacks[i] = Playback{
			World: s.World(), Recording: recording, Loop: true, Offset: offset,
			Skip: recording.Duration * float64(i) / float64(copies),
			Spawn: func(t *track.Track, origin float64) ecs.Entity {
				e := s.World().Spawn(mover)
				courses[e] = func(time float64) (geom.Vec3, bool) {
					time -= origin
					return t.At(time).Add(offset), time >= t.Start() && time <= t.End()
				}
				return e
			},
		}
	}

	farCorner := recording.Max.Add(geom.V(float64(columns-1)*pitch.X, float64(rows-1)*pitch.Y))
	all := server.View{Center: recording.Min.Lerp(farCorner, 0.5).XY(), Radius: math.Inf(1)}
	return &game{
		notes: recording.Notes,
		step: func(t ecs.Time) {
			for i := range playbacks {
				playbacks[i].Step(t)
			}
		},
		view: func(int) server.View { return all },
		course: func(e ecs.Entity) course {
			defer delete(courses, e)
			return courses[e]
		},
	}, nil
}

// copiesFor returns how many copies of a recording have about c.Entities alive, on average.
func copiesFor(r *track.Recording, c Config) (int, error) {
	// With fewer, nearly all the work would be that of empty copies.
	const leastAlive = 0.1
	lives := 0.0
	for i := range r.Tracks {
		lives += r.Tracks[i].End() - r.Tracks[i].Start()
	}
	alive := lives / (r.Duration + 1.0/tickRate)
	if alive < leastAlive {
		return 0, fmt.Errorf("%s: on average %.2g entities are alive, but a benchmark needs %g; ids need rows at several times", c.File, alive, leastAlive)
	}
	return max(1, int(math.Round(float64(c.Entities)/alive))), nil
}
