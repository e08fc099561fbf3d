// Package atomicfile writes files so that a reader, or a crash, finds either
// the old contents or the new.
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

// writing is held while a temporary file exists.
var writing sync.RWMutex

// replaced holds the path of each file that has been written.
var replaced sync.Map

// Halt waits for the writes under way, lets no other begin, and lists the files that
// have been written. It is for a program about to die.
func Halt() (paths []string) {
	writing.Lock()
	for path := range replaced.Range {
		paths = append(paths, path.(string))
	}
	slices.Sort(paths)
	return paths
}

// IsReadOnly reports whether a file is not to be written. Renaming over it would succeed all the same.
func IsReadOnly(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	// The mode counts even for root, who can open anything.
	return info.Mode().Perm()&0o222 == 0 || !mayWrite(path)
}

// WriteBytes is Write for contents that are at hand.
func WriteBytes(path string, contents []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(contents)
		return err
	})
}

// Write replaces the file at path with what fill writes, unless fill fails.
// An existing file keeps its mode, and a symbolic link stays a link. A device,
// a pipe or an open stream cannot be replaced, and is written in place.
func Write(path string, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = replace(path, nil, fill)
	case IsReadOnly(path) && !isOpenStream(path):
		return fmt.Errorf("%s is read-only", path)
	case err == nil && old.Mode().IsRegular() && !isOpenStream(path):
		err = replace(path, old, fill)
	case err == nil:
		err = writeInPlace(path, fill)
	}
	// The name of the temporary file would only puzzle the user.
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: "write", Path: path, Err: cause.Err}
	}
	return err
}

// isOpenStream reports whether path names a file descriptor. Replacing the file
// behind it would cut off whatever else is written there.
func isOpenStream(path string) bool {
	return path == "/dev/stdout" || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/") ||
		strings.HasPrefix(path, "/proc/")
}

func replace(path string, old fs.FileInfo, fill func(io.Writer) error) error {
	writing.RLock()
	defer writing.RUnlock()
	target := Target(path)
	name := filepath.Join(filepath.Dir(target), ".schedlint-"+rand.Text()+".tmp")
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(name)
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
	if err := os.Rename(name, target); err != nil {
		return err
	}
	replaced.Store(path, true)
	return nil
}

// Target gives the absolute path, free of links, of the file that a write to path
// would replace. Neither it nor its folders need exist.
func Target(path string) string {
	// The working folder may itself be reached through a link, which ".." does not lead back along.
	if !filepath.IsAbs(path) {
		working, _ := os.Getwd() // Without one, the path stays relative.
		resolved, _ := filepath.EvalSymlinks(working)
		path = filepath.Join(resolved, path)
	}
	links := maxLinks
	return follow(path, &links)
}

func follow(path string, links *int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if filepath.Dir(path) == path {
		return path
	}
	folder := follow(filepath.Dir(path), links)
	path = filepath.Join(folder, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || *links == 0 {
		return path
	}
	*links--
	if !filepath.IsAbs(target) {
		target = filepath.Join(folder, target)
	}
	return follow(target, links)
}

func writeInPlace(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}
