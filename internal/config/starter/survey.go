// Package starter writes a first config from what a repository holds.
package starter

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader"
)

// Survey is what was found below the working folder.
type Survey struct {
	objects                       int
	charts, overlays, inventories []string
	// files are the YAML and JSON files, and broken the paths that do not load.
	files, broken []string
	classes       []*schedulingv1.PriorityClass
	environments  []environment
	// environmentsLoad is unset if the guessed environments bring load errors.
	environmentsLoad bool
	// areClusters is set if they are what GitOps objects deploy to, and so no guess.
	areClusters bool
	needsFetch  bool
}

// Look surveys the working folder.
func Look(renderer *loader.Renderer) (*Survey, error) {
	options := loader.Options{Paths: []string{"."}, Renderer: renderer}
	loaded, err := loader.Load(options)
	if err != nil {
		return nil, err
	}
	s := &Survey{objects: loaded.Objects}
	if err := filepath.WalkDir(".", s.visit); err != nil {
		return nil, err
	}
	s.readUnits(loaded)
	s.broken = brokenPaths(loaded)
	s.needsFetch = slices.ContainsFunc(slices.Concat(loaded.Problems, loaded.Unchecked), needsFetch)
	s.environments = s.clusterEnvironments(loaded.Clusters)
	if len(s.environments) > 0 {
		s.areClusters = true
		s.environmentsLoad = true
		return s, nil
	}
	s.environments = s.guessEnvironments()
	if len(s.environments) == 0 {
		return s, nil
	}
	for _, e := range s.environments {
		options.Environments = append(options.Environments, e.Environment)
	}
	loaded, err = loader.Load(options)
	if err != nil {
		return nil, err
	}
	broken := brokenPaths(loaded)
	s.environmentsLoad = !slices.ContainsFunc(broken, func(p string) bool { return !slices.Contains(s.broken, p) })
	if s.environmentsLoad {
		s.broken = broken
	}
	return s, nil
}

func (s *Survey) visit(name string, entry fs.DirEntry, unreadable error) error {
	name = filepath.ToSlash(name)
	switch base := path.Base(name); {
	case unreadable != nil,
		entry.IsDir() && name != "." && (strings.HasPrefix(base, ".") || base == "node_modules" || base == "vendor"):
		return fs.SkipDir
	case !entry.Type().IsRegular() || !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(base)):
	case base == "Chart.yaml":
		s.charts = append(s.charts, path.Dir(name))
	case isInventory(name):
		s.inventories = append(s.inventories, name)
	default:
		s.files = append(s.files, name)
	}
	return nil
}

func isInventory(name string) bool {
	data, err := source.ReadFile(name)
	if err != nil || !bytes.Contains(data, []byte("allocatable")) {
		return false
	}
	inventory, _ := loader.LoadInventory(name)
	return inventory != nil
}

func (s *Survey) readUnits(loaded loader.Result) {
	// A chart within another is one of its dependencies.
	all := slices.Clone(s.charts)
	s.charts = slices.DeleteFunc(s.charts, func(chart string) bool {
		return path.Base(path.Dir(chart)) == "charts" && slices.Contains(all, path.Dir(path.Dir(chart)))
	})
	classes := map[string]*schedulingv1.PriorityClass{}
	for _, unit := range loaded.Units {
		if slices.ContainsFunc(
			[]string{"kustomization.yaml", "kustomization.yml", "Kustomization"},
			func(file string) bool {
				_, err := os.Stat(filepath.Join(unit.Name(), file))
				return err == nil
			},
		) {
			s.overlays = append(s.overlays, unit.Name())
		}
		for _, object := range unit.Objects {
			if class, ok := object.Value.(*schedulingv1.PriorityClass); ok && class.Name != "" {
				classes[class.Name] = class
			}
		}
	}
	s.classes = slices.SortedFunc(maps.Values(classes), func(a, b *schedulingv1.PriorityClass) int {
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
