package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func chartWith(t *testing.T, template string) string {
	t.Helper()
	return string(folderWith(t, chartOf("", template)))
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("gave up waiting for", what)
		}
	}
}

func TestARendererEndsWithItsParent(t *testing.T) {
	const endless = "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}"
	parent := exec.Command("schedlint", chartWith(t, endless))
	must(t, parent.Start())
	var child string
	await(t, "a renderer", func() bool {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent.Process.Pid))
		for _, thread := range threads {
			listed, _ := os.ReadFile(thread)
			child += strings.TrimSpace(string(listed))
		}
		return child != ""
	})
	must(t, parent.Process.Signal(syscall.SIGTERM))
	_ = parent.Wait()
	if parent.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
		t.Errorf("the parent ended with %s", parent.ProcessState)
	}
	await(t, "the renderer to end", func() bool {
		status, err := os.ReadFile("/proc/" + child + "/stat")
		return err != nil || strings.Contains(string(status), ") Z ")
	})
}

func TestOneAllocationCannotPassTheLimit(t *testing.T) {
	command := exec.Command("schedlint", chartWith(t, `{{ $x := repeat 4000000000 "a" }}`))
	output, _ := command.Output()
	peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss / 1024
	if peak > 1024 || !strings.Contains(string(output), "more memory than the limit") {
		t.Errorf("it took %d MiB, and said\n%s", peak, output)
	}
}

func TestAnInterruptedRunSaysWhichFilesItChanged(t *testing.T) {
	work := t.TempDir()
	manifest := filepath.Join(work, "web.yaml")
	pipe := filepath.Join(work, "report")
	must(t, os.WriteFile(manifest, []byte(container("tty: true")), 0o600))
	// Nobody reads the report, so the run waits once it has written its fixes.
	must(t, syscall.Mkfifo(pipe, 0o600))
	var stderr strings.Builder
	command := exec.Command("schedlint", "--fix", "web.yaml", "-o", "text=report")
	command.Dir = work
	command.Stderr = &stderr
	must(t, command.Start())
	await(t, "the fix", func() bool { return strings.Contains(string(read(t, manifest)), "resources:") })
	must(t, command.Process.Signal(syscall.SIGTERM))
	_ = command.Wait()
	if !strings.Contains(stderr.String(), "interrupted after changing web.yaml") {
		t.Errorf("it said %q", &stderr)
	}
}
