package fetch

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/disk/atomicfile"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// sumSuffix names the file beside a folder of the cache that holds the sum of its contents.
// The digest in the folder's name is that of a commit or an archive, which is not kept.
const sumSuffix = ".sum"

// dropDamaged removes the pinned entries that have changed, so that they are fetched again.
func (c *client) dropDamaged() {
	for key, pin := range c.store.Pins {
		c.hasIntact(key.Kind, pin.Digest)
	}
}

// hasIntact reports whether the cache has some content undamaged. It removes an entry that is damaged.
func (c *client) hasIntact(kind remote.Kind, digest string) bool {
	entry := c.store.Entry(kind, digest)
	if !exists(entry) {
		return false
	}
	isIntact := c.store.Intact(disk.FS{}, kind, digest) && matchesItsSum(entry)
	if !isIntact {
		_ = os.RemoveAll(entry) // If it stays, the download cannot take its place, and says so.
	}
	return isIntact
}

// matchesItsSum is true for an entry that has none: a file, or a folder from an older release of schedlint.
func matchesItsSum(entry string) bool {
	recorded, err := os.ReadFile(entry + sumSuffix)
	if err != nil {
		return true
	}
	sum, err := sumOfFolder(entry)
	return err == nil && sum == string(recorded)
}

// recordSum saves the sum of a folder that is about to become an entry. A file needs none, as it has its digest.
func recordSum(made, entry string) error {
	if isFolder := (disk.FS{}).IsDir(made); !isFolder {
		return nil
	}
	sum, err := sumOfFolder(made)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(entry+sumSuffix, []byte(sum))
}

// sumOfFolder hashes the name of everything in a folder, and the contents of its regular files.
func sumOfFolder(dir string) (string, error) {
	files := os.DirFS(dir)
	sum := sha256.New()
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		var contents []byte
		if entry.Type().IsRegular() {
			contents, err = fs.ReadFile(files, name)
		}
		fmt.Fprintf(sum, "%q %x\n", name, sha256.Sum256(contents))
		return err
	})
	return hex.EncodeToString(sum.Sum(nil)), err
}
