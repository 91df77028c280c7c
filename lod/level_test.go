package lod_test

import (
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/lod"
)

func TestSetLeavesOneTag(t *testing.T) {
	w := ecs.NewWorld(nil)
	tags := lod.NewTags(w)
	if got := tags.Of(w.Spawn(nil)); got != lod.LevelOff {
		t.Errorf("an entity without a tag is %v", got)
	}
	e := w.Spawn(nil, lod.Medium{}, lod.Off{})
	for level, name := range []string{"High", "Medium", "Low", "Off"} {
		tags.Set(e, lod.Level(level))
		var want [4]bool
		want[level] = true
		has := [4]bool{ecs.Has[lod.High](w, e), ecs.Has[lod.Medium](w, e), ecs.Has[lod.Low](w, e), ecs.Has[lod.Off](w, e)}
		if got := tags.Of(e).String(); has != want || got != name {
			t.Errorf("set to %s, it has the tags %v and is %s", name, has, got)
		}
	}
}
