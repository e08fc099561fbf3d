//go:build install

package integration

import (
	"debug/elf"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const module = "github.com/schedlint/schedlint"

// clone copies what is committed to a repository whose branch is main.
func clone(t *testing.T) string {
	need(t, "git")
	folder := t.TempDir()
	git(t, folder, "clone", root, ".")
	git(t, folder, "checkout", "-B", "main")
	return folder
}

// runsAlone lints in a new folder, with no variable set and so with no Go.
func runsAlone(t *testing.T, binary string) {
	folder := newFolder(t, chart("chart", "5"), map[string]string{"nodes.yaml": threeNodes})
	got := run(t, folder, nil, "env", "-i", "PATH=", binary, "--nodes", "nodes.yaml", "chart")
	got.want(t, 1, "anti-affinity-exceeds-domains")
}

func TestGoInstallFromAGitURL(t *testing.T) {
	bin := t.TempDir()
	// Git reads the module's address from the clone.
	environment := []string{
		"GOBIN=" + bin,
		"GOPRIVATE=" + module,
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + clone(t) + ".insteadOf",
		"GIT_CONFIG_VALUE_0=https://" + module,
	}
	environment = append(environment, gitEnvironment...)
	run(t, t.TempDir(), environment, "go", "install", module+"/cmd/schedlint@main").want(t, 0)
	runsAlone(t, filepath.Join(bin, "schedlint"))
}

func TestHookThatPreCommitBuilds(t *testing.T) {
	need(t, "pre-commit")
	// pre-commit sets its own GOPATH, and would fetch every module again.
	modules := strings.TrimSpace(run(t, root, nil, "go", "env", "GOMODCACHE").output)
	tryHook(t, clone(t), "schedlint", "GOMODCACHE="+modules)
}

func TestActionBuildsItsOwnBinary(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "new folder", "schedlint")
	runScript(t, root, "scripts/action.sh build", "INPUT_BINARY="+binary).want(t, 0)
	runsAlone(t, binary)
}

func TestReleasedBinaryRunsAlone(t *testing.T) {
	need(t, "bash", "tar")
	dist := t.TempDir()
	run(t, root, []string{"DIST=" + dist}, "scripts/release.sh", "v1.2.3", runtime.GOOS+"/"+runtime.GOARCH).want(t, 0)
	run(t, dist, nil, "tar", "-xzf", "schedlint_1.2.3_"+runtime.GOOS+"_"+runtime.GOARCH+".tar.gz").want(t, 0)
	binary := filepath.Join(dist, "schedlint")
	run(t, dist, nil, binary, "version").want(t, 0, "v1.2.3")
	runsAlone(t, binary)
	if runtime.GOOS != "linux" {
		return
	}
	file, err := elf.Open(binary)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if file.Section(".interp") != nil || file.Section(".symtab") != nil {
		t.Error("the binary is not both static and stripped")
	}
}
