package store

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func keyOf(number int) Key { return sha256.Sum256(fmt.Append(nil, number)) }

func TestParallelRunsGetAWholeValueOrNone(t *testing.T) {
	dir := t.TempDir()
	want := strings.Repeat("value", 10_000)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			s := Open(dir)
			defer s.Close()
			for i := range 200 {
				var got string
				if s.Get(keyOf(i%3), &got) && got != want {
					t.Errorf("got %d bytes of %d", len(got), len(want))
				}
				s.Put(keyOf(i%3), want)
			}
		})
	}
	runs.Wait()
}

func TestAnotherBuildFindsNothing(t *testing.T) {
	dir := t.TempDir()
	writer := Open(dir)
	writer.Put(keyOf(1), "value")
	reader := Open(dir)
	var got string
	if !reader.Get(keyOf(1), &got) || got != "value" {
		t.Fatalf("the same build got %q", got)
	}
	reader.build = []byte("another")
	if reader.Get(keyOf(1), &got) {
		t.Error("another build has found it")
	}
}

func TestAFolderStaysWithinItsSize(t *testing.T) {
	const room = 8
	dir := t.TempDir()
	s := Open(dir)
	// In a folder so small, every entry draws the lot.
	s.medium.(*folder).maxBytes = room * blockBytes
	if err := os.WriteFile(filepath.Join(dir, "notes.txt"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for i := range 5 * room {
		s.Put(keyOf(i), i)
	}
	left, _ := os.ReadDir(dir)
	if len(left) != room+1 || left[room].Name() != "notes.txt" {
		t.Errorf("the folder holds %v", left)
	}
}

func TestAFolderThatCannotBeMadeGivesWayToMemory(t *testing.T) {
	s := Open(filepath.Join(os.DevNull, "rendered"))
	s.Put(keyOf(1), "value")
	var got string
	if !s.Get(keyOf(1), &got) || got != "value" {
		t.Errorf("got %q", got)
	}
}
