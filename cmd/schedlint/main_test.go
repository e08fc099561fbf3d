package main

import (
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader"
)

var update = flag.Bool("update", false, "rewrite the expected output in docs and scripts")

func TestMain(m *testing.M) {
	if loader.ServeRenderer() {
		return
	}
	if os.Getenv("SCHEDLINT_CACHE") == "" {
		_ = os.Setenv("SCHEDLINT_CACHE", os.DevNull) // The tests keep out of the user's own cache.
	}
	testscript.Main(m, map[string]func(){"schedlint": main, "kubectl-schedlint": main})
}

// runIn runs a command line within this process, and gives what it prints.
func runIn(t *testing.T, dir disk.Dir, stdin string, args ...string) (stdout, stderr string) {
	var out, errs strings.Builder
	a := &app{
		ctx:    t.Context(),
		dir:    dir,
		name:   "schedlint",
		stdin:  strings.NewReader(stdin),
		stdout: &out,
		stderr: &errs,
	}
	a.execute(args)
	return out.String(), errs.String()
}

// folderWith writes some files into a new folder.
func folderWith(t *testing.T, files map[string]string) disk.Dir {
	t.Helper()
	dir := disk.Dir(t.TempDir())
	for name, text := range files {
		write(t, dir.Path(name), text)
	}
	return dir
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

// Each script starts with the files of testdata/fixtures in $FIXTURES.
func TestScripts(t *testing.T) {
	fixtures, err := filepath.Abs("../../testdata/fixtures")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "../../testdata/script", UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("FIXTURES", fixtures)
			env.Setenv("EXAMPLES", filepath.Join(fixtures, "../../examples"))
			env.Setenv("NODES", filepath.Join(fixtures, "nodes.yaml"))
			// No config from above the script's folder may be found.
			return os.Mkdir(filepath.Join(env.WorkDir, ".git"), 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "replace": replace, "mode": mode},
	})
}

// exits STATUS ARGS... runs schedlint, and demands an exact exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec("schedlint", args[1:]...); err != nil {
		exited, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = exited.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// replace FILE OLD NEW edits a file; \n and \r stand for those characters.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	unescape := strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace
	text := ts.ReadFile(args[0])
	old := unescape(args[1])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, old, unescape(args[2]))), 0o644))
}

// mode FILE PREFIX checks the start of a mode, as ls prints it.
func mode(ts *testscript.TestScript, _ bool, args []string) {
	info, err := os.Lstat(ts.MkAbs(args[0]))
	ts.Check(err)
	if !strings.HasPrefix(info.Mode().String(), args[1]) {
		ts.Fatalf("%s has the mode %s", args[0], info.Mode())
	}
}
