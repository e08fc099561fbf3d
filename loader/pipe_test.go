//go:build unix

package loader_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/schedlint/schedlint/loader"
)

func TestPipeIsReadOnlyWhenNamed(t *testing.T) {
	enter(t, umbrella)
	for _, path := range []string{"pipe.yaml", "values.pipe", "web/templates/pipe.yaml"} {
		if err := syscall.Mkfifo(path, 0o600); err != nil {
			t.Skipf("cannot make a pipe: %v", err)
		}
	}
	expect(t, load(t, loader.Options{}), "shop: db=1 web=5")

	feed := func(path, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Error(err)
		}
	}
	go feed("pipe.yaml", expand("@deployment api 2"))
	go feed("values.pipe", "replicas: 3")
	expect(
		t,
		load(t, loader.Options{Paths: []string{"pipe.yaml", "web"}, Values: []string{"values.pipe"}}),
		"pipe.yaml: api=2",
		"web: web=3",
	)
}
