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
	Entries map[string][]struct {
		Version string   `json:"version"`
		URLs    []string `json:"urls"`
		Digest  string   `json:"digest"`
	} `json:"entries"`
}

func (c *client) chart(ctx context.Context, r repository, source remote.Source, pin remote.Pin) (remote.Pin, error) {
	l, err := c.loginToRepository(r)
	if err != nil {
		return pin, err
	}
	listed, err := c.indexOf(ctx, l)
	if err != nil {
		return pin, err
	}
	entries := listed.Entries[source.Chart]
	var versions []string
	for _, entry := range entries {
		if len(entry.URLs) == 0 {
			entry.Version = "-"
		}
		versions = append(versions, entry.Version)
	}
	version, found := remote.Choose(cmp.Or(pin.Version, source.Version), versions)
	if !found {
		return pin, noVersion(cmp.Or(pin.Version, source.Version), versions)
	}
	entry := entries[slices.Index(versions, version)]
	address, err := l.origin.JoinPath("/").Parse(entry.URLs[0])
	if err != nil {
		return pin, errors.New("the index gives no address for it")
	}
	if entry.Digest != "" {
		entry.Digest = "sha256:" + strings.ToLower(strings.TrimPrefix(entry.Digest, "sha256:"))
	}
	digest, err := c.keep(
		source.Kind,
		pin,
		entry.Digest,
		func() (io.ReadCloser, error) { return l.open(ctx, address.String()) },
	)
	return remote.Pin{Version: version, Digest: digest}, err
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

// indexOf downloads an index once, however many charts are taken from it.
func (c *client) indexOf(ctx context.Context, l login) (*index, error) {
	address := l.origin.JoinPath("index.yaml").String()
	listed, err, _ := c.indexes.Do(address, func() (any, error) {
		if listed, known := c.known.Load(address); known {
			return listed, nil
		}
		body, err := l.open(ctx, address)
		if err != nil {
			return nil, err
		}
		defer body.Close()
		var data bytes.Buffer
		if err := copyAtMost(&data, body, largestIndex); err != nil {
			return nil, err
		}
		listed := &index{}
		// An entry of the wrong shape is left empty, and the others are still decoded.
		if err := yaml.Unmarshal(
			data.Bytes(),
			listed,
		); len(listed.Entries) == 0 &&
			(err != nil || listed.Entries == nil) {
			return nil, errors.New("its index.yaml is not the index of a Helm repository")
		}
		c.known.Store(address, listed)
		return listed, nil
	})
	if err != nil {
		return nil, err
	}
	return listed.(*index), nil
}
