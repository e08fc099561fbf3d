package fetch

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gofrs/flock"

	"github.com/schedlint/schedlint/internal/disk/atomicfile"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// DefaultCache is the folder that the environment names, else the user's own, else "".
func DefaultCache() string {
	if named := os.Getenv("SCHEDLINT_CACHE"); named != "" {
		return named
	}
	own, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(own, "schedlint")
}

// blob is one file to download: a plain file, or the archive of a chart or an artifact.
type blob struct {
	kind remote.Kind
	// pinnedDigest is the lock's, and statedDigest the one that the server announced. Either may be empty.
	pinnedDigest, statedDigest string
	open                       func() (io.ReadCloser, error)
}

var wellFormedDigest = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// ensureCached downloads into the cache, unless that has the content already, and gives its digest.
func (c *client) ensureCached(wanted blob) (digest string, err error) {
	expected := cmp.Or(wanted.pinnedDigest, wanted.statedDigest)
	if wellFormedDigest.MatchString(expected) && c.hasIntact(wanted.kind, expected) {
		return expected, nil
	}
	scratch, cleanUp, err := c.newScratch()
	if err != nil {
		return "", err
	}
	defer cleanUp()
	downloaded := filepath.Join(scratch, "download")
	digest, err = wanted.save(downloaded)
	if err != nil {
		return "", err
	}
	if err := wanted.checkDigest(digest); err != nil {
		return "", err
	}
	made := downloaded
	switch wanted.kind {
	case remote.File:
		err = refuseWebPage(downloaded)
	case remote.Chart:
		err = checkChart(downloaded)
	default:
		made = filepath.Join(scratch, "files")
		err = unpack(downloaded, made)
	}
	if err != nil {
		return "", err
	}
	return digest, moveIntoCache(made, c.store.Entry(wanted.kind, digest))
}

func (b blob) checkDigest(digest string) error {
	switch {
	case b.pinnedDigest != "" && digest != b.pinnedDigest:
		return fmt.Errorf("%w: the digest is %s, not %s", errChanged, digest, b.pinnedDigest)
	case b.statedDigest != "" && digest != b.statedDigest:
		return fmt.Errorf("its digest is %s, but the repository states %s", digest, b.statedDigest)
	}
	return nil
}

const scratchPrefix = ".partial-"

// scratchLock is held, shared, by every download that has a scratch folder.
func scratchLock(cache string) *flock.Flock {
	return flock.New(filepath.Join(cache, "downloading.lock"))
}

// newScratch makes a folder in the cache, in which an entry is prepared.
func (c *client) newScratch() (dir string, cleanUp func(), err error) {
	if err := os.MkdirAll(c.store.Cache, 0o755); err != nil {
		return "", nil, err
	}
	inUse := scratchLock(c.store.Cache)
	if err := inUse.RLock(); err != nil {
		return "", nil, err
	}
	dir, remove, err := atomicfile.Scratch(c.store.Cache, scratchPrefix)
	if err != nil {
		return "", nil, errors.Join(err, inUse.Close())
	}
	cleanUp = func() {
		remove()
		_ = inUse.Close() // The lock ends with the process at the latest.
	}
	return dir, cleanUp, nil
}

// removeAbandonedScratch clears up after a fetch that was killed, unless another is at work.
func removeAbandonedScratch(cache string) {
	abandoned, _ := fs.Glob(os.DirFS(cache), scratchPrefix+"*") // The pattern is valid.
	if len(abandoned) == 0 {
		return
	}
	inUse := scratchLock(cache)
	defer inUse.Close()
	if isFree, _ := inUse.TryLock(); isFree {
		for _, name := range abandoned {
			_ = os.RemoveAll(filepath.Join(cache, name)) // What stays behind is never read.
		}
	}
}

// moveIntoCache makes an entry of a file or a folder in one step, so that nobody sees half of it.
func moveIntoCache(made, entry string) error {
	if err := recordSum(made, entry); err != nil {
		return err
	}
	// If another fetch was first, it has put the same content there.
	if err := os.Rename(made, entry); err != nil && !exists(entry) {
		return err
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (b blob) save(path string) (digest string, err error) {
	body, err := b.open()
	if err != nil {
		return "", err
	}
	defer body.Close()
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	err = copyAtMost(io.MultiWriter(file, hash), body, maxFileSize)
	err = errors.Join(err, file.Close())
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), err
}

func copyAtMost(to io.Writer, from io.Reader, limit int64) error {
	copied, err := io.Copy(to, io.LimitReader(from, limit+1))
	if copied > limit {
		return fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	return err
}

// refuseWebPage keeps a login page or a forge's front page from being pinned.
func refuseWebPage(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if contentType := http.DetectContentType(bytes.TrimSpace(data)); strings.HasPrefix(contentType, "text/html") {
		return errors.New("the server answers with a web page")
	}
	return nil
}
