//go:build unix

package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContents(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestModeAndLinksStay(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(dir+"/real", 0o755))
	must(t, os.WriteFile(dir+"/real/file", []byte("old"), 0o750))
	must(t, os.Symlink("real/file", dir+"/link"))
	must(t, os.Symlink("real/new", dir+"/dangling"))
	must(t, WriteBytes(dir+"/link", []byte("one")))
	must(t, WriteBytes(dir+"/dangling", []byte("two")))
	wantContents(t, dir+"/real/file", "one")
	wantContents(t, dir+"/real/new", "two")
	if info, _ := os.Stat(dir + "/real/file"); info.Mode().Perm() != 0o750 {
		t.Errorf("the mode became %v", info.Mode())
	}
	if _, err := os.Readlink(dir + "/link"); err != nil {
		t.Errorf("the link was replaced: %v", err)
	}
}

func TestFailureLeavesTheOldFileAndNothingElse(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "report")
	must(t, WriteBytes(path, []byte("old")))
	broken := errors.New("broken")

	err := Write(path, "report", func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return broken
	})

	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	wantContents(t, path, "old")
	if entries, _ := os.ReadDir(folder); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestErrorNamesTheUsersPath(t *testing.T) {
	err := Write(filepath.Join(t.TempDir(), "absent/report"), "absent/report", Bytes(nil))
	if err == nil || !strings.HasPrefix(err.Error(), "write absent/report: ") {
		t.Errorf("got %v", err)
	}
}

func TestPipeIsWrittenInPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	written := make(chan error)
	go func() { written <- WriteBytes(path, []byte("through")) }()
	wantContents(t, path, "through")
	must(t, <-written)
}

func TestOpenStreamIsNotReplaced(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer file.Close()
	_, err = file.WriteString("earlier ")
	must(t, err)
	must(t, WriteBytes(fmt.Sprint("/dev/fd/", file.Fd()), []byte("report")))
	wantContents(t, file.Name(), "earlier report")
}

func TestHaltWaitsForAWrite(t *testing.T) {
	folder := t.TempDir()
	filling := make(chan struct{})
	left := make(chan []os.DirEntry)
	go func() {
		<-filling
		Halt()
		defer writing.Unlock()
		entries, _ := os.ReadDir(folder)
		left <- entries
	}()
	err := Write(filepath.Join(folder, "report"), "report", func(io.Writer) error {
		close(filling)
		runtime.Gosched()
		return nil
	})
	if entries := <-left; err != nil || len(entries) != 1 || entries[0].Name() != "report" {
		t.Errorf("got %v, and the files %v", err, entries)
	}
}
