package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/schedlint/schedlint/internal/disk/atomicfile"
)

// Dir is the working folder of a run: the absolute path at which relative paths start. Its methods
// do what the functions of package os would do in a process that works there.
type Dir string

// NewDir makes a path absolute. An empty one is the working folder of the process.
func NewDir(path string) (Dir, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", fmt.Errorf("cannot find the working folder: %w", err)
	}
	return Dir(absolute), nil
}

// Abs makes a path absolute by its spelling alone, as filepath.Abs does. Use it to compare names.
func (d Dir) Abs(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(string(d), name)
}

// Path gives the path by which the operating system finds a file. It differs from Abs if the
// working folder is reached through a link, since ".." does not lead back along that link.
func (d Dir) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(FS{}.Real(string(d)), name)
}

// Target gives the absolute path, free of links, of the file that a name leads to. It need not exist.
func (d Dir) Target(name string) string { return atomicfile.Target(d.Path(name)) }

// Stat follows links.
func (d Dir) Stat(name string) (fs.FileInfo, error) { return os.Stat(d.Path(name)) }

// IsDir reports whether a name leads to a folder.
func (d Dir) IsDir(name string) bool { return name != "" && FS{}.IsDir(d.Path(name)) }

// IsFile reports whether a name leads to a regular file.
func (d Dir) IsFile(name string) bool { return FS{}.IsFile(d.Path(name)) }

// Has reports whether there is anything of this name, be it a link that leads nowhere.
func (d Dir) Has(name string) bool {
	_, err := os.Lstat(d.Path(name))
	return err == nil
}

// IsSame reports whether two names lead to the same file or folder.
func (d Dir) IsSame(a, b string) bool {
	first, firstErr := d.Stat(a)
	second, secondErr := d.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// ReadFile is that of package source, with no confinement.
func (d Dir) ReadFile(name string) ([]byte, error) { return Confinement{Dir: d}.ReadFile(name) }

// Write replaces a file whole or not at all, as atomicfile.Write does.
func (d Dir) Write(name string, fill func(io.Writer) error) error {
	return atomicfile.Write(d.Path(name), name, fill)
}

// WriteFile is Write for contents that are at hand.
func (d Dir) WriteFile(name string, contents []byte) error {
	return d.Write(name, atomicfile.Bytes(contents))
}

// AsNamed makes an error about the Path of a name show that name, as the user gave it.
func (d Dir) AsNamed(err error, name string) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == d.Path(name) {
		return &fs.PathError{Op: failure.Op, Path: name, Err: failure.Err}
	}
	return err
}
