package mapfile_test

import (
	"fmt"
	"testing/fstest"

	"github.com/dunlin-net/dunlin/nav/mapfile"
)

func ExampleLoadFS() {
	files := fstest.MapFS{"yard.tmx": {Data: []byte(`
<map orientation="orthogonal" width="3" height="1" tilewidth="16" tileheight="16">
 <layer id="1" name="Walls"><data encoding="csv">0,7,0</data></layer>
</map>`)}}

	level, err := mapfile.LoadFS(files, "yard.tmx", &mapfile.Options{Blocked: []string{"Walls"}})
	if err != nil {
		panic(err)
	}
	fmt.Println(level.Grid.Blocked)

	_, err = mapfile.LoadFS(files, "yard.tmx", &mapfile.Options{Blocked: []string{"Water"}})
	fmt.Println(err)
	// Output:
	// [false true false]
	// yard.tmx: there is no layer "Water"; the layers are "Walls" (tiles, #1)
}
