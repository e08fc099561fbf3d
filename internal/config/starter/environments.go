package starter

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/sharing"
	"github.com/schedlint/schedlint/loader"
)

// environment is a guess at one, from the names of files and folders.
type environment struct {
	loader.Environment
	nodes string
}

// clusterEnvironments names each cluster after its values file or its folder, and its destination.
func (s *Survey) clusterEnvironments(clusters []loader.Environment) (named []environment) {
	for _, cluster := range clusters {
		root := path.Base(cluster.Name)
		if values := cluster.Sources[0].Values; len(values) > 0 {
			root = strings.TrimSuffix(path.Base(values[0]), path.Ext(values[0]))
		}
		parts := slices.DeleteFunc(sharing.Words(root), func(word string) bool { return word == "values" })
		if host, _, _ := strings.Cut(strings.TrimPrefix(cluster.Destination, "https://"), "."); host != "" {
			if !slices.ContainsFunc(
				clusters,
				func(other loader.Environment) bool { return other.Name != cluster.Name },
			) {
				parts = nil
			}
			parts = append(parts, host)
		}
		name := cmp.Or(strings.Join(parts, "-"), "cluster")
		isTaken := func(e environment) bool { return e.Name == cluster.Name }
		for cluster.Name = name; slices.ContainsFunc(named, isTaken); {
			cluster.Name = name + "-" + strconv.Itoa(len(named)+1)
			name = cluster.Name
		}
		e := environment{Environment: cluster}
		if i := slices.IndexFunc(s.inventories, func(file string) bool {
			return strings.Contains("-"+strings.Join(sharing.Words(file), "-")+"-", "-"+name+"-")
		}); i >= 0 {
			e.nodes = s.inventories[i]
		}
		named = append(named, e)
	}
	return named
}

func (s *Survey) guessEnvironments() []environment {
	sources := map[string][]loader.Source{}
	for _, chart := range s.charts {
		for _, file := range s.files {
			if stage := s.stageOfValues(file, chart); stage != "" {
				// prod-eu and prod-us are two releases, not layers of one.
				name := stage
				if slices.ContainsFunc(sources[name], func(other loader.Source) bool { return other.Path == chart }) {
					name = strings.Join(sharing.Words(strings.TrimSuffix(file, path.Ext(file))), "-")
				}
				sources[name] = append(sources[name], loader.Source{Path: chart, Values: []string{file}})
			}
		}
	}
	for _, overlay := range s.overlays {
		if stage := sharing.StageOf(overlay); stage != "" && slices.Contains(strings.Split(overlay, "/"), stage) {
			sources[stage] = append(sources[stage], loader.Source{Path: overlay})
		}
	}
	var guessed []environment
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		e := environment{Environment: loader.Environment{Name: name, Sources: sources[name]}}
		if i := slices.IndexFunc(
			s.inventories,
			func(file string) bool { return sharing.StageOf(file) == sharing.StageOf(name) },
		); i >= 0 {
			e.nodes = s.inventories[i]
		}
		guessed = append(guessed, e)
	}
	return guessed
}

// stageOfValues returns "" unless the file looks like one stage's values for
// the chart: it lies in the chart, is named after it, or has no other to serve.
func (s *Survey) stageOfValues(file, chart string) string {
	within, inside := strings.CutPrefix("./"+file, "./"+strings.TrimPrefix(chart+"/", "./"))
	folder, _, _ := strings.Cut(within, "/")
	switch {
	case !slices.Contains(sharing.Words(within), "values"),
		inside && slices.Contains([]string{"templates", "charts", "ci"}, folder):
		return ""
	case inside,
		len(s.charts) == 1,
		slices.Contains(strings.Split(path.Dir(file), "/"), path.Base(chart)) && !s.inChart(file):
		return sharing.StageOf(within)
	}
	return ""
}

func (s *Survey) inChart(file string) bool {
	return slices.ContainsFunc(s.charts, func(chart string) bool { return strings.HasPrefix(file, chart+"/") })
}
