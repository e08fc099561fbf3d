package disk

import (
	"crypto/sha256"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/parallel"
)

// maxMemoBytes bounds the contents that a memo holds.
const maxMemoBytes = 32 << 20

// Memoized returns the same disk, which asks the operating system about each path once. It is for
// one load, during which many releases read the same charts. Its Confinement must not change.
func (f FS) Memoized() FS {
	f.View = views.Add(1)
	f.memo = newMemo()
	return f
}

// Resumed gives an FS that was sent to a renderer the memo of an earlier one, if both are the same view.
func (f FS) Resumed(earlier FS) FS {
	f.memo = earlier.memo
	if f.memo == nil || f.View != earlier.View {
		f.memo = newMemo()
	}
	return f
}

// memo holds what the real disk has answered, before any edits. A nil memo asks every time.
type memo struct {
	targets  parallel.Memo[string, string]
	refusals parallel.Memo[string, error]
	infos    parallel.Memo[string, outcome[fs.FileInfo]]
	listings parallel.Memo[string, outcome[[]fs.DirEntry]]
	files    parallel.Cache[string, contents]
}

func newMemo() *memo { return &memo{files: parallel.Cache[string, contents]{MaxBytes: maxMemoBytes}} }

type outcome[T any] struct {
	value T
	err   error
}

func outcomeOf[T any](value T, err error) outcome[T] { return outcome[T]{value: value, err: err} }

// contents are what reading a file has given.
type contents struct {
	data []byte
	err  error
	// digest is worked out when a Log first needs it.
	digest func() [sha256.Size]byte
}

func contentsOf(data []byte, err error) contents {
	digest := func() [sha256.Size]byte { return sha256.Sum256(data) }
	// Without spare capacity, one reader's append cannot overwrite another's.
	return contents{data: slices.Clip(data), err: err, digest: sync.OnceValue(digest)}
}

func (m *memo) real(path string) string {
	resolve := func() string {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
		return filepath.Clean(path)
	}
	if m == nil {
		return resolve()
	}
	return m.targets.Get(path, resolve)
}

func (m *memo) check(within Confinement, path string) error {
	if m == nil {
		return within.Check(path)
	}
	return m.refusals.Get(path, func() error { return within.Check(path) })
}

func (m *memo) stat(path string) (fs.FileInfo, error) {
	if m == nil {
		return os.Stat(path)
	}
	known := m.infos.Get(path, func() outcome[fs.FileInfo] { return outcomeOf(os.Stat(path)) })
	return known.value, known.err
}

// readDir gives a list that the caller may change.
func (m *memo) readDir(within Confinement, dir string) ([]fs.DirEntry, error) {
	if m == nil {
		return within.readDir(dir)
	}
	known := m.listings.Get(dir, func() outcome[[]fs.DirEntry] { return outcomeOf(within.readDir(dir)) })
	return slices.Clone(known.value), known.err
}

func (m *memo) readFile(within Confinement, path string) contents {
	if m == nil {
		return contentsOf(within.ReadFile(path))
	}
	file, isKnown := m.files.Get(path)
	if !isKnown {
		file = contentsOf(within.ReadFile(path))
		m.files.Put(path, file, len(file.data))
	}
	return file
}
