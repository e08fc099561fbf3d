package integration

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

var (
	// root is the checkout.
	root string
	// binaries holds the schedlint that the tests share.
	binaries string
)

func TestMain(m *testing.M) {
	var err error
	root, err = filepath.Abs("../../..")
	if err == nil {
		binaries, err = os.MkdirTemp("", "schedlint")
	}
	if err == nil {
		err = os.Setenv("SCHEDLINT_CACHE", filepath.Join(binaries, "cache"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(binaries)
	m.Run()
}

var build = sync.OnceValues(func() ([]byte, error) {
	arguments := []string{"build", "-C", root, "-buildvcs=false", "-ldflags=-s -w", "-o", binaries, "./cmd/schedlint"}
	return exec.Command("go", arguments...).CombinedOutput()
})

// schedlint gives the path of the command, which it builds once.
func schedlint(t *testing.T) string {
	t.Helper()
	if output, err := build(); err != nil {
		t.Fatalf("building schedlint: %v\n%s", err, output)
	}
	return filepath.Join(binaries, "schedlint")
}

// need skips a test unless it has a Unix shell and the programs.
func need(t *testing.T, programs ...string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("this test needs a Unix shell")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("there is no %s on PATH", program)
		}
	}
}

// result is how a command ended.
type result struct {
	status int
	// output has both stdout and stderr.
	output string
}

// run starts a command in a folder, with more environment variables.
func run(t *testing.T, folder string, environment []string, command ...string) result {
	t.Helper()
	process := exec.Command(command[0], command[1:]...)
	process.Dir = folder
	process.Env = append(os.Environ(), environment...)
	output, err := process.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return result{status: process.ProcessState.ExitCode(), output: string(output)}
}

// want stops the test unless the command ended so, and printed these parts.
func (r result) want(t *testing.T, status int, parts ...string) {
	t.Helper()
	if r.status != status {
		t.Fatalf("exit status %d, want %d:\n%s", r.status, status, r.output)
	}
	wantText(t, r.output, parts...)
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%.4000s", part, got)
		}
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))
}

func decode[Document any](t *testing.T, text string) Document {
	t.Helper()
	var document Document
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return document
}

// write makes files, which may be run, under a folder, and returns the folder.
func write(t *testing.T, folder string, files map[string]string) string {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// newFolder makes a temporary folder with some sets of files.
func newFolder(t *testing.T, sets ...map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for _, files := range sets {
		write(t, folder, files)
	}
	return folder
}

// onPath gives the setting that puts a folder first on PATH.
func onPath(folder string) string {
	return "PATH=" + folder + string(os.PathListSeparator) + os.Getenv("PATH")
}

// recordingGo puts a stand-in for go on PATH. What it "builds" is a text that
// tells how it was called.
func recordingGo(t *testing.T) string {
	const script = `#!/bin/sh
[ "$1" = env ] && echo local && exit
call="CGO_ENABLED=$CGO_ENABLED GOOS=$GOOS GOARCH=$GOARCH go $*"
while [ "$1" != -o ]; do shift; done
mkdir -p "$(dirname "$2")" && echo "$call" >"$2"
`
	return onPath(newFolder(t, map[string]string{"go": script}))
}

// gitEnvironment keeps the user's settings and hooks out of a test.
var gitEnvironment = []string{
	"GIT_CONFIG_GLOBAL=/dev/null",
	"GIT_CONFIG_NOSYSTEM=1",
	"GIT_ALLOW_PROTOCOL=file",
	"GIT_AUTHOR_NAME=test",
	"GIT_AUTHOR_EMAIL=test@localhost",
	"GIT_COMMITTER_NAME=test",
	"GIT_COMMITTER_EMAIL=test@localhost",
}

func git(t *testing.T, folder string, arguments ...string) {
	t.Helper()
	run(t, folder, gitEnvironment, append([]string{"git"}, arguments...)...).want(t, 0)
}

// committed makes a repository of a folder.
func committed(t *testing.T, folder string) string {
	t.Helper()
	git(t, folder, "init", "--initial-branch=main")
	git(t, folder, "add", ".")
	git(t, folder, "commit", "--message=Start")
	return folder
}

const threeNodes = `apiVersion: schedlint/v1
kind: Inventory
pools:
  - {name: general, count: 3, zones: [a, b, c], allocatable: {cpu: 4, memory: 16Gi, pods: 58}}
`

// onePerNode is a Deployment that needs a node for each replica.
func onePerNode(replicas string) string {
	return `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: ` + replicas + `
  strategy: {type: Recreate}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {app: web}}
      containers:
        - name: web
          image: shop/web:1.0
          resources: {requests: {cpu: 100m, memory: 64Mi}}
`
}

// chart holds onePerNode, with the replicas taken from its values.
func chart(folder, replicas string) map[string]string {
	return map[string]string{
		folder + "/Chart.yaml":         "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
		folder + "/values.yaml":        "replicas: " + replicas + "\n",
		folder + "/templates/web.yaml": onePerNode("{{ .Values.replicas }}"),
	}
}
