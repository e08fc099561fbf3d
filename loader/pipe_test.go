//go:build unix

package loader_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/schedlint/schedlint/loader"
)

func TestPipeIsReadOnlyWhenNamed(t *testing.T) {
	dir := repository(t, umbrella)
	for _, path := range []string{"pipe.yaml", "values.pipe", "web/templates/pipe.yaml"} {
		if err := syscall.Mkfifo(filepath.Join(dir, path), 0o600); err != nil {
			t.Skipf("cannot make a pipe: %v", err)
		}
	}
	expect(t, load(t, dir, loader.Options{}), "shop: db=1 web=5")

	feed := func(path, text string) {
		if err := os.WriteFile(filepath.Join(dir, path), []byte(text), 0o600); err != nil {
			t.Error(err)
		}
	}
	go feed("pipe.yaml", expand("@deployment api 2"))
	go feed("values.pipe", "replicas: 3")
	options := loader.Options{Paths: []string{"pipe.yaml", "web"}, Values: []string{"values.pipe"}}
	expect(t, load(t, dir, options), "pipe.yaml: api=2", "web: web=3")
}
