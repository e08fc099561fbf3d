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

// originals remembers each file as it was when first read. It is safe for concurrent use.
type originals struct {
	mutex sync.Mutex
	files map[string][]byte
}

func (o *originals) read(dir disk.Dir, path string) ([]byte, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if data, known := o.files[path]; known {
		return data, nil
	}
	// The loader has drained a pipe, so reading it again would wait for ever.
	if info, err := dir.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	data, err := dir.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if o.files == nil {
		o.files = map[string][]byte{}
	}
	o.files[path] = data
	return data, nil
}

// read gives a file as the fixes so far have left it.
func (f *Fixer) read(path string) ([]byte, error) {
	if data, isEdited := f.files[path]; isEdited {
		return data, nil
	}
	if data, isUnsaved := f.Unsaved[f.Dir.Target(path)]; isUnsaved {
		return data, nil
	}
	data, err := f.originals.read(f.Dir, path)
	if err != nil {
		return nil, fmt.Errorf("the file cannot be read: %w", err)
	}
	return data, nil
}

// Change is a file before and after its fixes.
type Change struct {
	Path          string
	Before, After []byte
}

// Changes lists the files that the fixes have changed, in the order of their paths.
func (f *Fixer) Changes() []Change {
	var changes []Change
	for _, path := range slices.Sorted(maps.Keys(f.files)) {
		before, _ := f.originals.read(f.Dir, path) // open has read it without an error.
		changes = append(changes, Change{Path: path, Before: before, After: f.files[path]})
	}
	return changes
}

// Write saves the changes, each atomically. They were verified together, so
// if any file has changed meanwhile, none is written.
func Write(dir disk.Dir, changes []Change) error {
	for _, change := range changes {
		current, err := dir.ReadFile(change.Path)
		if err != nil || !bytes.Equal(current, change.Before) {
			const message = "%s changed while the fixes were being verified, so none was written; run again"
			return fmt.Errorf(message, change.Path)
		}
	}
	var written []string
	for _, change := range changes {
		if err := dir.WriteFile(change.Path, change.After); err != nil {
			fixed := cmp.Or(strings.Join(written, ", "), "none")
			return fmt.Errorf("%w; the files that were fixed before it: %s", err, fixed)
		}
		written = append(written, change.Path)
	}
	return nil
}
