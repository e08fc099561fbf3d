package fetch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/testing/fixture"
)

func TestAnArtifactStaysInItsFolder(t *testing.T) {
	dir := t.TempDir()
	archive := filepath.Join(dir, "artifact.tgz")
	if err := os.WriteFile(archive, fixture.Archive(map[string]string{"a/../../escaped": "x"}), 0o644); err != nil {
		t.Fatal(err)
	}
	err := unpack(archive, filepath.Join(dir, "files"))
	isRefused := err != nil && strings.Contains(err.Error(), "outside its folder")
	if !isRefused || exists(filepath.Join(dir, "escaped")) {
		t.Errorf("got %v", err)
	}
}

func TestALinkThatLeadsOutIsDropped(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "files")
	err := fillFolder(dir, func(f *folder) error {
		return errors.Join(
			f.addFile("own", 1, strings.NewReader("x")),
			f.addLink("inside", "own"),
			f.addLink("outside", ".."),
		)
	})
	if err != nil || !exists(filepath.Join(dir, "inside")) || exists(filepath.Join(dir, "outside")) {
		t.Errorf("got %v, or the wrong links", err)
	}
}

func TestAnArtifactStaysWithinItsLimit(t *testing.T) {
	addTooMuch := func(f *folder) error { return f.addFile("large", maxUnpackedSize+1, strings.NewReader("")) }
	err := fillFolder(filepath.Join(t.TempDir(), "files"), addTooMuch)
	if err == nil || !strings.Contains(err.Error(), "passes the limit") {
		t.Errorf("got %v", err)
	}
}
