package save_test

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
)

// A game is run three times, for five seconds each. Its ship gets one order, in the first run.
func Example() {
	folder := must(os.MkdirTemp("", "dunlin"))
	defer func() { _ = os.RemoveAll(folder) }()
	for range 3 {
		if err := play(filepath.Join(folder, "world.save")); err != nil {
			log.Print(err)
		}
	}
	// Output:
	// at 5 s the ship is at 34
	// at 10 s the ship is at 74
	// at 15 s the ship is at 100
}

func play(path string) error {
	s := must(server.New(nil, nil))
	defer func() { _ = s.Close() }()
	steering := must(steer.New(s.World(), s.Systems(), nil))
	cutter := must(s.Define("cutter", steer.Ship{MaxSpeed: 8, Accel: 6, TurnRate: 2}))
	var flagship ecs.Entity
	save.Keep(s, "flagship", &flagship)

	if _, err := save.Restore(s, path, nil); errors.Is(err, fs.ErrNotExist) {
		flagship = s.Spawn(cutter, geom.V(0, 0))
		must(steering.Move([]ecs.Entity{flagship}, geom.Vec2{X: 100}, nil))
	} else if err != nil {
		return err
	}

	for range 100 {
		if err := s.Step(); err != nil {
			return err
		}
	}
	fmt.Printf("at %g s the ship is at %.0f\n", s.Time().Now, ecs.Get[motion.Position](s.World(), flagship).X)
	return save.Write(s, path)
}
