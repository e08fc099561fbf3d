package fetch

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/loader/internal/remote"
)

// UsualCache is the folder that the environment names, else the user's own, else "".
func UsualCache() string {
	own, err := os.UserCacheDir()
	if named := os.Getenv("SCHEDLINT_CACHE"); named != "" || err != nil {
		return named
	}
	return filepath.Join(own, "schedlint")
}

// keep downloads into the cache, unless that has the content already, and gives
// its digest. Stated is the digest that the server announced, if any.
func (c *client) keep(
	kind remote.Kind,
	pin remote.Pin,
	stated string,
	open func() (io.ReadCloser, error),
) (string, error) {
	if known := cmp.Or(pin.Digest, stated); wellFormed.MatchString(known) && c.holds(kind, known) {
		return known, nil
	}
	var digest string
	err := c.addEntry(func(scratch string) (made, entry string, err error) {
		made = filepath.Join(scratch, "download")
		digest, err = save(made, open)
		if err != nil {
			return "", "", err
		}
		switch {
		case pin.Digest != "" && digest != pin.Digest:
			err = fmt.Errorf("%w: the digest is %s, not %s", errChanged, digest, pin.Digest)
		case stated != "" && digest != stated:
			err = fmt.Errorf("its digest is %s, but the repository states %s", digest, stated)
		case kind == remote.File:
			err = refuseWebPage(made)
		case kind == remote.Chart:
			err = checkChart(made)
		default:
			archive := made
			made = filepath.Join(scratch, "files")
			err = unpack(archive, made)
		}
		return made, c.store.Entry(kind, digest), err
	})
	return digest, err
}

var wellFormed = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// addEntry lets fill make something in a scratch folder, and moves it into place in one step.
func (c *client) addEntry(fill func(scratch string) (made, entry string, err error)) error {
	if err := os.MkdirAll(c.store.Cache, 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(c.store.Cache, ".partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // What stays behind is never read.
	made, entry, err := fill(scratch)
	if err != nil {
		return err
	}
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

func save(path string, open func() (io.ReadCloser, error)) (digest string, err error) {
	body, err := open()
	if err != nil {
		return "", err
	}
	defer body.Close()
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	err = errors.Join(copyAtMost(io.MultiWriter(file, hash), body, largestFile), file.Close())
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
	if start := bytes.TrimSpace(data); err == nil && strings.HasPrefix(http.DetectContentType(start), "text/html") {
		return errors.New("the server answers with a web page")
	}
	return err
}
