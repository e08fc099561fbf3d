// Package atomicfile writes files so that a reader, or a crash, finds either the old contents or
// the new. It writes a temporary file beside the target, and renames it. All paths are absolute.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// maxLinks ends a loop of symbolic links, at the depth where Linux does.
const maxLinks = 40

var (
	// writing is held for reading while a temporary file exists, so that Halt can wait for all.
	writing sync.RWMutex
	// replaced holds the name of each file that has been written.
	replaced sync.Map
)

// Halt waits for the writes under way, lets no other begin, and gives the names of the files that
// have been written. It is for a program about to die.
func Halt() (names []string) {
	writing.Lock()
	for dir := range scratchFolders.Range {
		removeScratch(dir.(string))
	}
	for name := range replaced.Range {
		names = append(names, name.(string))
	}
	slices.Sort(names)
	return names
}

// IsReadOnly reports whether a file is not to be written. Renaming over it would succeed all the same.
func IsReadOnly(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	// The mode counts even for root, who can open anything.
	const writeBits = 0o222
	return info.Mode().Perm()&writeBits == 0 || !mayWrite(path)
}

// WriteBytes is Write for contents that are at hand, and a file that is known by its path.
func WriteBytes(path string, contents []byte) error { return Write(path, path, Bytes(contents)) }

// Bytes returns a function for Write that writes these contents.
func Bytes(contents []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(contents)
		return err
	}
}

// Write replaces the file at path with what fill writes, unless fill fails. Errors and Halt call
// the file by name. An existing file keeps its mode, and a symbolic link stays a link. A device, a
// pipe or an open stream cannot be replaced, and is written in place.
func Write(path, name string, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = replace(path, name, nil, fill)
	case err != nil:
		return named(err, name)
	case !old.Mode().IsRegular() || isOpenStream(path):
		err = writeInPlace(path, fill)
	case IsReadOnly(path):
		return fmt.Errorf("%s is read-only", name)
	default:
		err = replace(path, name, old, fill)
	}
	return named(err, name)
}

// named hides the name of the temporary file, which would only puzzle the user.
func named(err error, name string) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: "write", Path: name, Err: cause.Err}
	}
	return err
}

// isOpenStream reports whether path names a file descriptor. Replacing the file
// behind it would cut off whatever else is written there.
func isOpenStream(path string) bool {
	isStandard := path == "/dev/stdout" || path == "/dev/stderr"
	return isStandard || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/")
}

// replace takes a nil old for a file that does not exist yet.
func replace(path, name string, old fs.FileInfo, fill func(io.Writer) error) error {
	writing.RLock()
	defer writing.RUnlock()
	target := Target(path)
	temporary := filepath.Join(filepath.Dir(target), ".schedlint-"+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	defer file.Close()
	if old != nil {
		keepOwner(file, old)
		if err := file.Chmod(old.Mode()); err != nil {
			return err
		}
	}
	if err := fill(file); err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(temporary, target); err != nil {
		return err
	}
	replaced.Store(name, true)
	return nil
}

func writeInPlace(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}

// Target gives the path, free of links, of the file that a write to path would replace.
// Neither it nor its folders need exist.
func Target(path string) string {
	linksLeft := maxLinks
	return follow(path, &linksLeft)
}

// follow also follows a link that leads nowhere, which filepath.EvalSymlinks refuses.
func follow(path string, linksLeft *int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	folder := follow(filepath.Dir(path), linksLeft)
	path = filepath.Join(folder, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || *linksLeft == 0 {
		return path
	}
	*linksLeft--
	if !filepath.IsAbs(target) {
		target = filepath.Join(folder, target)
	}
	return follow(target, linksLeft)
}
