package kustomize

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// stage holds the screened copy of an overlay.
type stage struct {
	files       disk.FS
	request     Request
	renderChart ChartRenderer

	staged map[string][]byte
	// visited holds the kustomizations by folder, and open those being staged.
	visited map[string]*kustomization
	open    []string
	// entries gives the line that each staged file or folder stands for.
	entries map[string]position
	steps   []Step
	// edits are the patches and replica counts, which can fail to apply. Only
	// the first editLimit are staged, if that is not negative.
	edits             []position
	editLimit         int
	charts            []Chart
	customSchema      bool
	withDuplicateKeys []string
	uses              []remote.Use
	missing           []*problem.Problem
}

type position struct {
	path string
	line int
}

func newStage(files disk.FS, request Request, renderChart ChartRenderer) *stage {
	return &stage{
		files: files, request: request, renderChart: renderChart, editLimit: -1,
		staged: map[string][]byte{}, visited: map[string]*kustomization{}, entries: map[string]position{},
	}
}

func (s *stage) addRoot() error {
	k := &kustomization{dir: s.request.Dir, path: s.request.Anchor}
	k.Resources = slices.Clone(s.request.Resources)
	if path, found := Find(s.files, k.dir); found && s.request.Chart == nil {
		var failure *problem.Problem
		k, failure = read(s.files, path)
		if failure != nil {
			return failure
		}
	}
	additions, err := s.readAdditions(k)
	if err != nil {
		return err
	}
	return s.add(k, additions, "")
}

// addFolder stages the kustomization that a reference of k names, and returns
// a reference to it that cannot be taken for an address.
func (s *stage) addFolder(k *kustomization, reference, dir, namespace string) (string, error) {
	line := k.lineOfText(reference)
	if slices.Contains(s.open, dir) {
		var names []string
		for _, member := range append(slices.Clone(s.open[slices.Index(s.open, dir):]), dir) {
			names = append(names, s.files.Show(member))
		}
		return "", problem.At(
			k.path,
			line,
			"kustomizations include each other in a cycle: %s",
			strings.Join(names, " -> "),
		).
			Fix(
				"remove one of these references",
			)
	}
	if s.visited[dir] == nil {
		path, found := Find(s.files, dir)
		if !found {
			return "", problem.At(
				k.path,
				line,
				"the kustomization names %q, which has no kustomization.yaml",
				reference,
			).
				Fix(
					"add one, or name the files",
				)
		}
		included, failure := read(s.files, path)
		if failure != nil {
			return "", failure
		}
		if err := s.add(included, nil, namespace); err != nil {
			return "", err
		}
	}
	return "./" + disk.Relative(k.dir, dir), nil
}

// add stages k in the order in which Kustomize works through it. The namespace
// is that of the kustomizations above, which charts inherit.
func (s *stage) add(k *kustomization, additions []addition, namespace string) error {
	s.visited[k.dir] = k
	s.open = append(s.open, k.dir)
	defer func() { s.open = s.open[:len(s.open)-1] }()
	namespace = cmp.Or(k.Namespace, namespace)
	for _, step := range []func() error{
		func() error { return s.addResources(k, namespace) },
		func() error { return s.addCharts(k, namespace) },
		func() error { return s.addComponents(k, namespace) },
		func() error { return s.addPlugins(k) },
		func() error { return s.addEdits(k, additions) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	if len(k.Resources) == 0 {
		// Kustomize refuses a kustomization with no fields at all.
		k.Resources = []string{s.put(k, nil, 0)}
	}
	s.customSchema = s.customSchema || len(k.OpenAPI) > 0
	text, err := json.Marshal(k.Kustomization)
	if err == nil {
		s.staged[filepath.Join(k.dir, konfig.DefaultKustomizationFileName())], err = s.localize(k, text, k.dataFiles())
	}
	return err
}

const stagedPrefix = ".schedlint-"

// put stages a file for a line of k, and returns the reference to it.
func (s *stage) put(k *kustomization, data []byte, line int) string {
	name := fmt.Sprintf("%s%d.yaml", stagedPrefix, len(s.entries))
	s.staged[filepath.Join(k.dir, name)] = data
	s.entries[name] = position{k.path, line}
	return name
}

// record adds a step and returns its stamp.
func (s *stage) record(step Step) string {
	s.steps = append(s.steps, step)
	return stampOf(len(s.steps) - 1)
}

func (s *stage) addComponents(k *kustomization, namespace string) (err error) {
	k.Components, err = s.addAll(
		k,
		k.Components,
		func(reference, dir string) (string, error) { return s.addFolder(k, reference, dir, namespace) },
	)
	return err
}

// addAll stages what some references name, but for what has not been fetched.
func (s *stage) addAll(
	k *kustomization,
	references []string,
	add func(reference, path string) (string, error),
) ([]string, error) {
	var staged []string
	for _, reference := range references {
		path, err := s.resolve(k, reference)
		if errors.Is(err, errNotFetched) {
			continue
		} else if err == nil {
			reference, err = add(reference, path)
		}
		if err != nil {
			return nil, err
		}
		staged = append(staged, reference)
	}
	return staged, nil
}
