package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/loader/internal/remote"
)

// index is a Helm repository's index.yaml.
type index struct {
	// Entries holds the versions of each chart.
	Entries map[string][]indexEntry `json:"entries"`
}

type indexEntry struct {
	Version string   `json:"version"`
	URLs    []string `json:"urls"`
	Digest  string   `json:"digest"`
}

// digest writes the entry's digest, if it has one, as the lock does.
func (e indexEntry) digest() string {
	if e.Digest == "" {
		return ""
	}
	return "sha256:" + strings.ToLower(strings.TrimPrefix(e.Digest, "sha256:"))
}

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
	entry, err := chooseEntry(listed.Entries[source.Chart], cmp.Or(pin.Version, source.Version))
	if err != nil {
		return pin, err
	}
	// The address may be relative to the repository.
	address, err := l.origin.JoinPath("/").Parse(entry.URLs[0])
	if err != nil {
		return pin, errors.New("the index gives no address for it")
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
	var data bytes.Buffer
	if err := copyAtMost(&data, body, maxIndexSize); err != nil {
		return nil, err
	}
	listed := &index{}
	err = yaml.Unmarshal(data.Bytes(), listed)
	// An entry of the wrong shape is an error, but the others are still decoded.
	hasCharts := len(listed.Entries) > 0
	isEmptyIndex := err == nil && listed.Entries != nil
	if hasCharts || isEmptyIndex {
		return listed, nil
	}
	return nil, errors.New("its index.yaml is not the index of a Helm repository")
}
