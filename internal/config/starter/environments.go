package starter

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sharing"
	"github.com/schedlint/schedlint/loader"
)

// clusterEnvironments gives each cluster a short name of its own, and an inventory that has that name.
func (s *Survey) clusterEnvironments(clusters []loader.Environment) (named []config.Environment) {
	taken := map[string]bool{}
	for _, cluster := range clusters {
		name := clusterName(cluster, clusters)
		for taken[name] {
			name += "-" + strconv.Itoa(len(named)+1)
		}
		taken[name] = true
		cluster.Name = name
		hasName := func(file string) bool { return strings.Contains("-"+dashed(file)+"-", "-"+name+"-") }
		named = append(named, config.Environment{Environment: cluster, Nodes: s.firstInventory(hasName)})
	}
	return named
}

// tellingEnd gives as much of the end of a root's path as tells it from the others, and names something.
func tellingEnd(root string, clusters []loader.Environment) string {
	folders := strings.Split(root, "/")
	for start := len(folders) - 1; start > 0; start-- {
		end := path.Join(folders[start:]...)
		endsAlike := func(other loader.Environment) bool {
			return other.Name != root && strings.HasSuffix(other.Name, "/"+end)
		}
		if hasLetter(end) && end != "base" && !slices.ContainsFunc(clusters, endsAlike) {
			return end
		}
	}
	return root
}

// clusterName is made of the cluster's values file or folder, and of its destination. If all
// clusters have the same root, the destination is enough.
func clusterName(cluster loader.Environment, all []loader.Environment) string {
	if isOfHelmfiles := cluster.Sources[0].Environment != ""; isOfHelmfiles {
		return strings.ReplaceAll(cluster.Name, "@", "-")
	}
	haveOneRoot := lists.All(all, func(other loader.Environment) bool { return other.Name == cluster.Name })
	root := tellingEnd(cluster.Name, all)
	if values := cluster.Sources[0].Values; len(values) > 0 {
		root = withoutExtension(path.Base(values[0]))
	}
	words := lists.Without(sharing.Words(root), "values")
	host, _, _ := strings.Cut(strings.TrimPrefix(cluster.Destination, "https://"), ".")
	switch {
	case host != "" && haveOneRoot:
		return host
	case host != "":
		words = append(words, host)
	}
	return cmp.Or(strings.Join(words, "-"), "cluster")
}

// guessEnvironments makes one for each stage, such as prod, that a values file or an overlay is named after.
func (s *Survey) guessEnvironments() (guessed []config.Environment) {
	sources := map[string][]loader.Source{}
	for _, chart := range s.charts {
		isChart := func(other loader.Source) bool { return other.Path == chart }
		for _, file := range s.files {
			name := s.stageOfValues(file, chart)
			if name == "" {
				continue
			}
			// prod-eu and prod-us are two releases, not layers of one.
			if slices.ContainsFunc(sources[name], isChart) {
				name = dashed(withoutExtension(file))
			}
			sources[name] = append(sources[name], loader.Source{Path: chart, Values: []string{file}})
		}
	}
	for _, overlay := range s.overlays {
		if stage := sharing.StageOf(overlay); stage != "" && hasFolder(overlay, stage) {
			sources[stage] = append(sources[stage], loader.Source{Path: overlay})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		isOfStage := func(file string) bool { return sharing.StageOf(file) == sharing.StageOf(name) }
		environment := loader.Environment{Name: name, Sources: sources[name]}
		guessed = append(guessed, config.Environment{Environment: environment, Nodes: s.firstInventory(isOfStage)})
	}
	return guessed
}

// stageOfValues returns "" unless the file looks like one stage's values for the chart: it lies in
// the chart, or in a folder that is named after it, or there is no other chart.
func (s *Survey) stageOfValues(file, chart string) string {
	rest, isInside := strings.CutPrefix(file, chart+"/")
	isInside = isInside || chart == "."
	if !slices.Contains(sharing.Words(rest), "values") {
		return ""
	}
	if isInside {
		folder, _, _ := strings.Cut(rest, "/")
		if slices.Contains([]string{"templates", "charts", "ci"}, folder) {
			return ""
		}
		return sharing.StageOf(rest)
	}
	isNamedAfterChart := hasFolder(path.Dir(file), path.Base(chart)) && s.chartOf(file) == ""
	if isNamedAfterChart || len(s.charts) == 1 {
		return sharing.StageOf(file)
	}
	return ""
}

// chartOf gives the first chart that holds a file, or "".
func (s *Survey) chartOf(file string) string {
	return first(s.charts, func(chart string) bool { return strings.HasPrefix(file, chart+"/") })
}

func (s *Survey) firstInventory(matches func(file string) bool) config.Nodes {
	if file := first(s.inventories, matches); file != "" {
		return config.Nodes{{Path: file}}
	}
	return nil
}

// first gives "" if no path matches.
func first(paths []string, matches func(string) bool) string {
	if i := slices.IndexFunc(paths, matches); i >= 0 {
		return paths[i]
	}
	return ""
}

func hasFolder(dir, name string) bool { return slices.Contains(strings.Split(dir, "/"), name) }

// dashed joins the words of a path with dashes.
func dashed(file string) string { return strings.Join(sharing.Words(file), "-") }

func withoutExtension(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }
