package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	registry "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/schedlint/schedlint/loader/internal/remote"
)

var chartLayers = []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}

// pull gets a chart or an artifact from an OCI registry.
func (c *client) pull(ctx context.Context, source remote.Source, pin remote.Pin) (remote.Pin, error) {
	repository, err := registry.NewRepository(path.Join(strings.TrimPrefix(source.Address(), "oci://"), source.Chart))
	if err != nil {
		return pin, err
	}
	logins, err := c.registries()
	if err != nil {
		return pin, err
	}
	repository.Client = &auth.Client{
		Client:     &http.Client{Transport: c.transport},
		Cache:      auth.NewCache(),
		Credential: credentials.Credential(logins),
	}
	got, err := c.pullFrom(ctx, repository, source, pin)
	// Docker, too, talks to a registry on this machine without TLS.
	host := (&url.URL{Host: repository.Reference.Registry}).Hostname()
	if errors.Is(err, http.ErrSchemeMismatch) && (source.Insecure || isLoopback(host)) {
		repository.PlainHTTP = true
		return c.pullFrom(ctx, repository, source, pin)
	}
	return got, err
}

func (c *client) pullFrom(
	ctx context.Context,
	repository *registry.Repository,
	source remote.Source,
	pin remote.Pin,
) (remote.Pin, error) {
	var layer ocispec.Descriptor
	var err error
	if pin.Version == "" {
		pin.Version, err = chooseTag(ctx, repository, source)
		if err != nil {
			return pin, err
		}
	}
	// A tag such as latest moves on, and the pin still names what it was.
	if _, moves := semver.NewVersion(pin.Version); moves != nil && pin.Digest != "" {
		layer, err = repository.Blobs().Resolve(ctx, pin.Digest)
	} else {
		layer, err = layerOf(ctx, repository, source, strings.ReplaceAll(pin.Version, "+", "_"))
	}
	if err != nil {
		return pin, err
	}
	pin.Digest, err = c.keep(
		source.Kind,
		pin,
		layer.Digest.String(),
		func() (io.ReadCloser, error) { return repository.Blobs().Fetch(ctx, layer) },
	)
	return pin, err
}

// chooseTag lists the tags only for a range, since not every registry allows it.
func chooseTag(ctx context.Context, repository *registry.Repository, source remote.Source) (string, error) {
	tag, exact := strings.CutPrefix(source.Version, remote.ExactTag)
	if exact || !remote.IsRange(tag) {
		return tag, nil
	}
	if _, err := semver.StrictNewVersion(tag); err == nil && source.Filter == "" {
		if _, err := repository.Resolve(ctx, strings.ReplaceAll(tag, "+", "_")); statusOf(err) != http.StatusNotFound {
			return tag, err
		}
	}
	filter, err := regexp.Compile(source.Filter)
	if err != nil {
		return "", err
	}
	var versions []string
	err = repository.Tags(ctx, "", func(tags []string) error {
		for _, tag := range tags {
			if filter.MatchString(tag) {
				versions = append(versions, strings.ReplaceAll(tag, "_", "+"))
			}
		}
		return nil
	})
	if version, found := remote.Choose(tag, versions); found || err != nil {
		return version, err
	}
	return "", noVersion(tag, versions)
}

func layerOf(
	ctx context.Context,
	repository *registry.Repository,
	source remote.Source,
	reference string,
) (ocispec.Descriptor, error) {
	var manifest ocispec.Manifest
	_, data, err := oras.FetchBytes(ctx, repository, reference, oras.DefaultFetchBytesOptions)
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	for _, layer := range manifest.Layers {
		if layer.MediaType == source.Layer ||
			source.Layer == "" && (source.Kind != remote.Chart || slices.Contains(chartLayers, layer.MediaType)) {
			return layer, nil
		}
	}
	return ocispec.Descriptor{}, cmp.Or(
		err,
		fmt.Errorf("it has no layer of the type %s", cmp.Or(source.Layer, chartLayers[0])),
	)
}
