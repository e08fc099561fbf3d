// Package starter writes a first config from what a repository holds.
//
// survey.go looks at the repository, environments.go guesses its environments from the names of
// files and folders, nodes.go pairs them with the clusters of its infrastructure code, and write.go words the config.
package starter

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader"
)

// Survey is what was found below the working folder. Its paths start there, and have slashes.
type Survey struct {
	objects                       int
	charts, overlays, inventories []string
	// files are the other YAML and JSON files, and broken the paths that do not load.
	files, broken []string
	classes       []*schedulingv1.PriorityClass
	needsFetch    bool

	choices []clusterChoice

	environments []config.Environment
	// areClusters is set if the environments are what GitOps objects deploy to, and so no guess.
	areClusters bool
	// guessesLoad is unset if the guessed environments bring load errors of their own.
	guessesLoad bool
}

// Look surveys a folder.
func Look(ctx context.Context, dir disk.Dir, renderer *loader.Renderer) (*Survey, error) {
	options := loader.Options{Dir: string(dir), Paths: []string{"."}, Renderer: renderer}
	loaded, err := loader.LoadContext(ctx, options)
	if err != nil {
		return nil, err
	}
	s := &Survey{
		objects:    loaded.Objects,
		overlays:   overlaysAmong(dir, loaded.Units),
		classes:    priorityClassesIn(loaded.Units),
		broken:     brokenPaths(loaded),
		needsFetch: slices.ContainsFunc(slices.Concat(loaded.Problems, loaded.Unchecked), needsFetch),
	}
	if err := s.listFiles(dir); err != nil {
		return nil, err
	}
	files := disk.New(dir.ConfineToProjects("."), nil)
	s.findClusters(inventory.Loader{Files: files, Evaluate: renderer.Evaluator(ctx)}, loaded)

	s.areClusters = len(loaded.Clusters) > 0
	if s.areClusters {
		s.environments = s.clusterEnvironments(loaded.Clusters)
	} else {
		s.environments = s.guessEnvironments()
	}
	s.pairClusters()
	if err := s.tryGuesses(ctx, options); err != nil {
		return nil, err
	}
	return s, nil
}

// tryGuesses loads the folder again with the guessed environments, which may cure or cause load errors.
func (s *Survey) tryGuesses(ctx context.Context, options loader.Options) error {
	if len(s.environments) == 0 || s.areClusters {
		return nil
	}
	for _, e := range s.environments {
		options.Environments = append(options.Environments, e.Environment)
	}
	loaded, err := loader.LoadContext(ctx, options)
	if err != nil {
		return err
	}
	broken := brokenPaths(loaded)
	s.guessesLoad = lists.All(broken, func(path string) bool { return slices.Contains(s.broken, path) })
	if s.guessesLoad {
		s.broken = broken
	}
	return nil
}

// listFiles finds the charts, the inventories and the other files of YAML or JSON.
func (s *Survey) listFiles(dir disk.Dir) error {
	root := dir.Path(".")
	var charts []string
	err := filepath.WalkDir(root, func(file string, entry fs.DirEntry, unreadable error) error {
		if unreadable != nil || entry.IsDir() && file != root && isForeign(entry.Name()) {
			return fs.SkipDir
		}
		name := disk.Relative(root, file)
		if !entry.Type().IsRegular() || !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) {
			return nil
		}
		switch {
		case entry.Name() == "Chart.yaml":
			charts = append(charts, path.Dir(name))
		case isInventory(dir, name):
			s.inventories = append(s.inventories, name)
		default:
			s.files = append(s.files, name)
		}
		return nil
	})
	s.charts = lists.Filter(charts, func(chart string) bool {
		parent := path.Dir(chart)
		isDependency := path.Base(parent) == "charts" && slices.Contains(charts, path.Dir(parent))
		return !isDependency
	})
	return err
}

// isForeign reports whether a folder holds a tool's state, or the files of other projects.
func isForeign(name string) bool {
	return strings.HasPrefix(name, ".") || name == "node_modules" || name == "vendor"
}

func isInventory(dir disk.Dir, name string) bool {
	data, err := dir.ReadFile(name)
	if err != nil || !bytes.Contains(data, []byte("allocatable")) {
		return false
	}
	nodes, _ := inventory.Read(name, data)
	return nodes != nil
}

func overlaysAmong(dir disk.Dir, units []*manifest.Unit) (overlays []string) {
	for _, unit := range units {
		hasFile := func(name string) bool { return dir.IsFile(filepath.Join(unit.Name(), name)) }
		if slices.ContainsFunc([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, hasFile) {
			overlays = append(overlays, unit.Name())
		}
	}
	return overlays
}

// priorityClassesIn gives one class of each name, the highest first.
func priorityClassesIn(units []*manifest.Unit) []*schedulingv1.PriorityClass {
	classes := map[string]*schedulingv1.PriorityClass{}
	for _, unit := range units {
		for _, object := range unit.Objects {
			if class, ok := object.Value.(*schedulingv1.PriorityClass); ok && class.Name != "" {
				classes[class.Name] = class
			}
		}
	}
	return slices.SortedFunc(maps.Values(classes), func(a, b *schedulingv1.PriorityClass) int {
		return cmp.Or(cmp.Compare(b.Value, a.Value), strings.Compare(a.Name, b.Name))
	})
}

func brokenPaths(loaded loader.Result) []string {
	var paths []string
	for _, problem := range loaded.Problems {
		if problem.Rule == finding.LoadError && !needsFetch(problem) {
			paths = append(paths, problem.Location.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func needsFetch(f finding.Finding) bool { return strings.HasPrefix(f.Remedy, "run schedlint fetch") }
