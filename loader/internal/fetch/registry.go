package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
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

// chartLayers are the media types of a chart's archive.
var chartLayers = []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}

const provenanceLayer = "application/vnd.cncf.helm.chart.provenance.v1.prov"

// tagOf spells a version as Helm does in a registry, whose tags cannot hold a plus sign.
func tagOf(version string) string { return strings.ReplaceAll(version, "+", "_") }

func versionOf(tag string) string { return strings.ReplaceAll(tag, "_", "+") }

// ociSource is a source, with the repository of a registry that holds it.
type ociSource struct {
	remote.Source
	repository *registry.Repository
}

// getFromRegistry gets a chart or an artifact from an OCI registry.
func (c *client) getFromRegistry(ctx context.Context, source remote.Source, pin remote.Pin) (remote.Pin, error) {
	name := path.Join(strings.TrimPrefix(source.Address(), "oci://"), source.Chart)
	repository, err := registry.NewRepository(name)
	if err != nil {
		return pin, err
	}
	logins, err := c.registryLogins()
	if err != nil {
		return pin, err
	}
	repository.Client = &auth.Client{
		Client:     &http.Client{Transport: patient{next: c.transport, notBefore: &c.notBefore}},
		Cache:      auth.NewCache(),
		Credential: credentials.Credential(logins),
	}
	inRegistry := ociSource{Source: source, repository: repository}
	pulled, err := c.pull(ctx, inRegistry, pin)
	// Docker, too, talks to a registry on this machine without TLS.
	allowsHTTP := source.Insecure || isLoopback(withoutPort(repository.Reference.Registry))
	if errors.Is(err, http.ErrSchemeMismatch) && allowsHTTP {
		repository.PlainHTTP = true
		return c.pull(ctx, inRegistry, pin)
	}
	return pulled, err
}

func (c *client) pull(ctx context.Context, source ociSource, pin remote.Pin) (_ remote.Pin, err error) {
	if pin.Version == "" {
		pin.Version, err = source.chooseVersion(ctx)
		if err != nil {
			return pin, err
		}
	}
	layer, err := source.findLayer(ctx, pin)
	if err != nil {
		return pin, err
	}
	pin.Digest, err = c.ensureCached(blob{
		kind:         source.Kind,
		pinnedDigest: pin.Digest,
		statedDigest: layer.Digest.String(),
		open:         func() (io.ReadCloser, error) { return source.repository.Blobs().Fetch(ctx, layer) },
	})
	return pin, err
}

// chooseVersion lists the tags only if it must, since not every registry allows it.
func (s ociSource) chooseVersion(ctx context.Context) (string, error) {
	wanted, isExactTag := strings.CutPrefix(s.Version, remote.ExactTag)
	if isExactTag || !remote.IsRange(wanted) {
		return wanted, nil
	}
	_, err := semver.StrictNewVersion(wanted)
	isOneVersion := err == nil
	if isOneVersion && s.Filter == "" {
		if _, err := s.repository.Resolve(ctx, tagOf(wanted)); statusOf(err) != http.StatusNotFound {
			return wanted, err
		}
	}
	versions, err := s.listVersions(ctx)
	if err != nil {
		return "", err
	}
	if version, found := remote.Choose(wanted, versions); found {
		return version, nil
	}
	return "", noVersion(wanted, versions)
}

func (s ociSource) listVersions(ctx context.Context) ([]string, error) {
	filter, err := regexp.Compile(s.Filter)
	if err != nil {
		return nil, err
	}
	var versions []string
	addPage := func(tags []string) error {
		for _, tag := range tags {
			if filter.MatchString(tag) {
				versions = append(versions, versionOf(tag))
			}
		}
		return nil
	}
	err = s.repository.Tags(ctx, "", addPage)
	return versions, err
}

// findLayer finds the layer that holds the pinned version of the source.
func (s ociSource) findLayer(ctx context.Context, pin remote.Pin) (ocispec.Descriptor, error) {
	// A tag that is no version, such as latest, moves on, so a pin's digest is used in its place.
	_, err := semver.NewVersion(pin.Version)
	tagMayMove := err != nil
	if tagMayMove && pin.Digest != "" {
		return s.repository.Blobs().Resolve(ctx, pin.Digest)
	}
	_, data, err := oras.FetchBytes(ctx, s.repository, tagOf(pin.Version), oras.DefaultFetchBytesOptions)
	if err != nil {
		return ocispec.Descriptor{}, err
	}
	var manifest ocispec.Manifest
	err = json.Unmarshal(data, &manifest)
	// The layers may have been decoded in spite of an error elsewhere. A chart's signature may come before it.
	manifest.Layers = slices.DeleteFunc(manifest.Layers, func(layer ocispec.Descriptor) bool {
		return layer.MediaType == provenanceLayer
	})
	if i := slices.IndexFunc(manifest.Layers, s.wantsLayer); i >= 0 {
		return manifest.Layers[i], nil
	}
	if err != nil {
		return ocispec.Descriptor{}, err
	}
	return ocispec.Descriptor{}, fmt.Errorf("it has no layer of the type %s", cmp.Or(s.Layer, chartLayers[0]))
}

func (s ociSource) wantsLayer(layer ocispec.Descriptor) bool {
	switch {
	case layer.MediaType == s.Layer:
		return true
	case s.Layer != "":
		return false
	}
	return s.Kind != remote.Chart || slices.Contains(chartLayers, layer.MediaType)
}
