package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// stage holds the screened copy of an overlay. Each of its add methods rewrites a
// part of a kustomization so that it names only what has been screened.
type stage struct {
	files       disk.FS
	request     Request
	renderChart ChartRenderer

	// staged holds the files that Kustomize sees in place of the user's, by path.
	staged map[string][]byte
	// origins gives the line that each made-up file stands for, by its name.
	origins map[string]position
	// visited holds the kustomizations by folder.
	visited map[string]*kustomization
	// inProgress holds the folders that are being staged, outermost first.
	inProgress []string
	// edits are the patches and replica counts, which can fail to apply. Only
	// the first editLimit of them are staged.
	edits     []position
	editLimit int
	// customSchema is set if a kustomization brings its own OpenAPI schema.
	customSchema bool

	// These become the fields of Output.
	steps             []Step
	charts            []Chart
	withDuplicateKeys []string
	uses              []remote.Use
	missing           []*problem.Problem
}

// position is a line of a user's file, or the whole file if the line is 0.
type position struct {
	path string
	line int
}

func (p position) problem(format string, args ...any) *problem.Problem {
	return problem.At(p.path, p.line, format, args...)
}

// at gives the line of k that holds a text, such as a reference.
func (k *kustomization) at(text string) position {
	return position{path: k.path, line: k.lineOfText(text)}
}

func newStage(files disk.FS, request Request, renderChart ChartRenderer) *stage {
	return &stage{
		files:       files,
		request:     request,
		renderChart: renderChart,
		staged:      map[string][]byte{},
		origins:     map[string]position{},
		visited:     map[string]*kustomization{},
		editLimit:   math.MaxInt,
	}
}

// addRoot stages the whole of the request.
func (s *stage) addRoot() error {
	k, failure := s.rootKustomization()
	if failure != nil {
		return failure
	}
	additions, err := s.mergeAdditions(k)
	if err != nil {
		return err
	}
	return s.addKustomization(k, additions, "")
}

// rootKustomization reads that of the request's folder, or makes one up.
func (s *stage) rootKustomization() (*kustomization, *problem.Problem) {
	if path, found := Find(s.files, s.request.Dir); found && s.request.Chart == nil {
		return readKustomization(s.files, path)
	}
	k := &kustomization{dir: s.request.Dir, path: s.request.FileToBlame}
	k.Resources = slices.Clone(s.request.Resources)
	return k, nil
}

// addFolder stages the kustomization that a reference of k names, and returns
// a reference to it that cannot be taken for an address.
func (s *stage) addFolder(k *kustomization, reference, dir, namespace string) (string, error) {
	if slices.Contains(s.inProgress, dir) {
		return "", k.at(reference).problem("kustomizations include each other in a cycle: %s", s.cycleThrough(dir)).
			Fix("remove one of these references")
	}
	relative := "./" + disk.Relative(k.dir, dir)
	if s.visited[dir] != nil {
		return relative, nil
	}
	path, found := Find(s.files, dir)
	if !found {
		return "", k.at(reference).problem("the kustomization names %q, which has no kustomization.yaml", reference).
			Fix("add one, or name the files")
	}
	included, failure := readKustomization(s.files, path)
	if failure != nil {
		return "", failure
	}
	if err := s.addKustomization(included, nil, namespace); err != nil {
		return "", err
	}
	return relative, nil
}

// cycleThrough writes the way from a folder that is in progress back to itself.
func (s *stage) cycleThrough(dir string) string {
	var names []string
	for _, member := range s.inProgress[slices.Index(s.inProgress, dir):] {
		names = append(names, s.files.Show(member))
	}
	return strings.Join(append(names, s.files.Show(dir)), " -> ")
}

// addKustomization stages k in the order in which Kustomize works through it. The
// namespace is that of the kustomizations above, which charts inherit.
func (s *stage) addKustomization(k *kustomization, additions []addition, namespace string) error {
	s.visited[k.dir] = k
	s.inProgress = append(s.inProgress, k.dir)
	defer func() { s.inProgress = s.inProgress[:len(s.inProgress)-1] }()

	namespace = cmp.Or(k.Namespace, namespace)
	if err := s.addResources(k, namespace); err != nil {
		return err
	}
	if err := s.addCharts(k, namespace); err != nil {
		return err
	}
	if err := s.addComponents(k, namespace); err != nil {
		return err
	}
	if err := s.addPlugins(k); err != nil {
		return err
	}
	if err := s.addEdits(k, additions); err != nil {
		return err
	}
	return s.stageRewritten(k)
}

// stageRewritten stages the file of k itself, once all its parts have been rewritten.
func (s *stage) stageRewritten(k *kustomization) error {
	if len(k.Resources) == 0 {
		// Kustomize refuses a kustomization with no fields at all.
		k.Resources = []string{s.stageFile(k, nil, 0)}
	}
	if len(k.OpenAPI) > 0 {
		s.customSchema = true
	}
	text, err := json.Marshal(k.Kustomization)
	if err != nil {
		return err
	}
	text, err = s.localize(k, text, k.dataFiles())
	if err != nil {
		return err
	}
	s.staged[filepath.Join(k.dir, konfig.DefaultKustomizationFileName())] = text
	return nil
}

// stageFile makes up a file beside k that stands for one of its lines, and returns the reference to it.
func (s *stage) stageFile(k *kustomization, data []byte, line int) string {
	name := fmt.Sprintf(".schedlint-%d.yaml", len(s.origins))
	s.staged[filepath.Join(k.dir, name)] = data
	s.origins[name] = position{path: k.path, line: line}
	return name
}
