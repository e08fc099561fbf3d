package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/loader/internal/remote"
)

// getFromIndex gets a chart from a Helm repository.
func (c *client) getFromIndex(
	ctx context.Context,
	repository helmRepository,
	source remote.Source,
	pin remote.Pin,
) (remote.Pin, error) {
	l, err := c.loginToRepository(repository)
	if err != nil {
		return pin, err
	}
	listed, err := c.indexOf(ctx, l)
	if err != nil {
		return pin, err
	}
	entry, err := chooseEntry(listed.entriesOf(source.Chart), cmp.Or(pin.Version, source.Version))
	if err != nil {
		return pin, err
	}
	if strings.HasPrefix(entry.URLs[0], "oci://") {
		inRegistry := remote.ChartAt(entry.URLs[0], entry.Version)
		inRegistry.Version = remote.ExactTag + inRegistry.Version
		pin, err = c.getFromRegistry(ctx, inRegistry, remote.Pin{Digest: pin.Digest})
		return remote.Pin{Version: entry.Version, Digest: pin.Digest}, err
	}
	// The address may be relative to the repository.
	address, err := l.origin.JoinPath("/").Parse(entry.URLs[0])
	if err != nil {
		return pin, errors.New("the index gives no address for it")
	}
	// The repository's query may be a token, which Helm sends for such an address too.
	if written, _ := url.Parse(entry.URLs[0]); !written.IsAbs() && l.origin.RawQuery != "" && written.Host == "" {
		address.RawQuery = l.origin.RawQuery
	}
	digest, err := c.ensureCached(blob{
		kind:         source.Kind,
		pinnedDigest: pin.Digest,
		statedDigest: entry.digest(),
		open:         func() (io.ReadCloser, error) { return l.open(ctx, address.String()) },
	})
	return remote.Pin{Version: entry.Version, Digest: digest}, err
}

// chooseEntry finds the best of a chart's versions that can be downloaded.
func chooseEntry(entries []indexEntry, wanted string) (indexEntry, error) {
	const unavailable = "-" // No range allows this version.
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
		if len(entry.URLs) == 0 {
			versions[i] = unavailable
		}
	}
	version, found := remote.Choose(wanted, versions)
	if !found {
		return indexEntry{}, noVersion(wanted, versions)
	}
	return entries[slices.Index(versions, version)], nil
}

func noVersion(wanted string, versions []string) error {
	if len(versions) == 0 {
		return errors.New("the repository does not have it")
	}
	if newest, found := remote.Choose("", versions); found {
		return fmt.Errorf("no version matches %s; the newest is %s", cmp.Or(wanted, "*"), newest)
	}
	return fmt.Errorf("no version matches %s", cmp.Or(wanted, "*"))
}

// indexOf downloads an index once, however many charts are taken from it. A failure is not remembered.
func (c *client) indexOf(ctx context.Context, l login) (*index, error) {
	address := l.origin.JoinPath("index.yaml").String()
	listed, err, _ := c.indexDownloads.Do(address, func() (any, error) {
		if listed, known := c.indexes.Load(address); known {
			return listed, nil
		}
		listed, err := downloadIndex(ctx, l, address)
		if err != nil {
			return nil, err
		}
		c.indexes.Store(address, listed)
		return listed, nil
	})
	if err != nil {
		return nil, err
	}
	return listed.(*index), nil
}

func downloadIndex(ctx context.Context, l login, address string) (*index, error) {
	body, err := l.open(ctx, address)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	var text strings.Builder
	if err := copyAtMost(&text, body, maxIndexSize); err != nil {
		return nil, err
	}
	return parseIndex(text.String())
}
