package remote

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/disk"
)

func FuzzLock(f *testing.F) {
	source := Source{URL: "https://charts.example.com", Kind: "helm", Chart: "redis", Version: ">=1.0 <2"}
	f.Add(Lock{source.Key(): {Version: "1.30", Digest: "sha256:" + strings.Repeat("0", 64)}}.Text())
	f.Add([]byte("version: 1\nsources:\n<<<<<<< ours\n"))
	read := func(data []byte) (Lock, bool) {
		lock, broken := ReadLock(disk.FS{Edits: disk.Edits{Replace: map[string][]byte{LockFile: data}}}, LockFile)
		return lock, broken == nil
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if lock, whole := read(data); whole {
			if again, whole := read(lock.Text()); !whole || !maps.Equal(lock, again) {
				t.Errorf("%q is written as %q, which reads otherwise", data, lock.Text())
			}
		}
	})
}

func TestTheLocksOfReleasesKeepEveryPin(t *testing.T) {
	paths, _ := filepath.Glob("../../../testdata/released/*/" + LockFile)
	if len(paths) == 0 {
		t.Fatal("no release has a lock")
	}
	for _, path := range paths {
		stored, err := os.ReadFile(path)
		lock, broken := ReadLock(disk.FS{}, path)
		if err != nil || broken != nil || len(lock) != strings.Count(string(stored), "digest:") {
			t.Errorf("%s gives %v, %v, %v", path, lock, err, broken)
		}
		for key, pin := range lock {
			if pin.Version == "" || pin.Digest == "" {
				t.Errorf("%s pins %v as %+v", path, key, pin)
			}
		}
	}
}
