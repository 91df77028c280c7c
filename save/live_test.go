package save_test

import (
	"errors"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
)

func TestWriteLiveReturnsWhenTheServerCloses(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world")
	synctest.Test(t, func(t *testing.T) {
		s, _ := newServer(nil)
		result := make(chan error)
		go func() { result <- save.WriteLive(t.Context(), s, path) }()
		synctest.Wait() // until it waits for a step
		check(t, s.Close())
		for _, err := range []error{<-result, save.WriteLive(t.Context(), s, path)} {
			if !errors.Is(err, server.ErrClosed) {
				t.Errorf("got %v", err)
			}
		}
	})
}
