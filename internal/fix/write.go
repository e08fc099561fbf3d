package fix

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/disk"
)

// originals remembers each file as it was when first read.
type originals struct {
	mutex sync.Mutex
	files map[string][]byte
}

func (d *originals) read(dir disk.Dir, path string) ([]byte, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if data, known := d.files[path]; known {
		return data, nil
	}
	// Reading a pipe a second time would wait for ever.
	if info, err := dir.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	data, err := dir.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if d.files == nil {
		d.files = map[string][]byte{}
	}
	d.files[path] = data
	return data, nil
}

// Change is a file before and after its fixes.
type Change struct {
	Path          string
	Before, After []byte
}

// Changes lists the files that differ in this state, by path.
func (f *Fixer) Changes() []Change {
	var changes []Change
	for _, path := range slices.Sorted(maps.Keys(f.files)) {
		before, _ := f.disk.read(f.Dir, path) // the change was made from it
		changes = append(changes, Change{path, before, f.files[path]})
	}
	return changes
}

// Write saves the changes, each atomically. They were verified together, so
// if any file has changed meanwhile, none is written.
func Write(dir disk.Dir, changes []Change) error {
	for _, change := range changes {
		if now, err := dir.ReadFile(change.Path); err != nil || !bytes.Equal(now, change.Before) {
			return fmt.Errorf(
				"%s changed while the fixes were being verified, so none was written; run again",
				change.Path,
			)
		}
	}
	var written []string
	for _, change := range changes {
		if err := dir.WriteFile(change.Path, change.After); err != nil {
			return fmt.Errorf(
				"%w; the files that were fixed before it: %s",
				err,
				cmp.Or(strings.Join(written, ", "), "none"),
			)
		}
		written = append(written, change.Path)
	}
	return nil
}
