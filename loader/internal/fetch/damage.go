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
		c.holds(key.Kind, pin.Digest)
	}
}

// holds reports whether the cache has some content whole, and removes what is left of it if not.
func (c *client) holds(kind remote.Kind, digest string) bool {
	entry := c.store.Entry(kind, digest)
	if !exists(entry) {
		return false
	}
	whole := c.store.Intact(disk.FS{}, kind, digest) && keepsItsSum(entry)
	if !whole {
		_ = os.RemoveAll(entry) // If it stays, the download cannot take its place, and says so.
	}
	return whole
}

// keepsItsSum is true for an entry without one, which is a file or was fetched before sums were kept.
func keepsItsSum(entry string) bool {
	recorded, err := os.ReadFile(entry + sumSuffix)
	if err != nil {
		return true
	}
	sum, err := sumOfFolder(entry)
	return err == nil && sum == string(recorded)
}

// recordSum does nothing for a file, whose digest is its sum.
func recordSum(made, entry string) error {
	if made == entry || !(disk.FS{}).IsDir(made) {
		return nil
	}
	sum, err := sumOfFolder(made)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(entry+sumSuffix, []byte(sum))
}

func sumOfFolder(dir string) (string, error) {
	files, sum := os.DirFS(dir), sha256.New()
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		var contents []byte
		if err == nil && entry.Type().IsRegular() {
			contents, err = fs.ReadFile(files, name)
		}
		fmt.Fprintf(sum, "%q %x\n", name, sha256.Sum256(contents))
		return err
	})
	return hex.EncodeToString(sum.Sum(nil)), err
}
