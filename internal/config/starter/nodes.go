package starter

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/sharing"
	"github.com/schedlint/schedlint/loader"
)

// mostClusterChoices bounds the ways of reading the infrastructure code that are evaluated.
const mostClusterChoices = 200

// clusterChoice is one way of reading the infrastructure code that gives an inventory.
type clusterChoice struct {
	input config.NodeInput
	// words are those of its paths and of the cluster's name.
	words []string
}

// findClusters evaluates each piece of infrastructure code with each of its var files.
func (s *Survey) findClusters(nodes inventory.Loader, loaded loader.Result) {
	var inputs []config.NodeInput
	for _, code := range inventory.FindCode(nodes.Files, loaded.Terraform, loaded.Units) {
		if len(code.VarFiles) == 0 {
			inputs = append(inputs, config.NodeInput{Path: code.Path})
		}
		for _, file := range code.VarFiles {
			inputs = append(inputs, config.NodeInput{Path: code.Path, VarFiles: []string{file}})
		}
	}
	choices := make([][]clusterChoice, min(len(inputs), mostClusterChoices))
	parallel.Each(len(choices), nil, func(i int) { choices[i] = choicesOf(nodes, inputs[i]) })
	s.choices = slices.Concat(choices...)
}

func choicesOf(nodes inventory.Loader, input config.NodeInput) (choices []clusterChoice) {
	loaded, hasSeveral := nodes.Load(config.Nodes{input}.Inputs())
	if loaded.Inventory == nil && hasSeveral == nil {
		return nil
	}
	for _, name := range loaded.Clusters {
		if hasSeveral != nil {
			input.Cluster = name
		}
		names := slices.Concat([]string{input.Path, name}, input.VarFiles)
		choices = append(choices, clusterChoice{input: input, words: sharing.SignificantWords(path.Join(names...))})
	}
	return choices
}

// pairClusters gives an environment without nodes the only cluster that has all the words of its name. A number
// may be missing, since the clusters of one stage are often declared as one.
func (s *Survey) pairClusters() {
	for i, e := range s.environments {
		words := sharing.SignificantWords(e.Name)
		matching := s.choicesWith(words)
		if len(matching) == 0 {
			matching = s.choicesWith(lists.Filter(words, hasLetter))
		}
		if len(e.Nodes) == 0 && len(matching) == 1 {
			s.environments[i].Nodes = config.Nodes{matching[0].input}
		}
	}
}

func (s *Survey) choicesWith(words []string) []clusterChoice {
	return lists.Filter(s.choices, func(choice clusterChoice) bool {
		return len(words) > 0 && lists.All(words, func(word string) bool { return slices.Contains(choice.words, word) })
	})
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// spareNodes lists, as they are written in the config, the inventories and clusters that no environment has.
func (s *Survey) spareNodes() (spare []string) {
	for _, file := range s.inventories {
		spare = append(spare, scalar(file))
	}
	for _, choice := range s.choices {
		spare = append(spare, nodesText(choice.input))
	}
	for _, e := range s.environments {
		for _, input := range e.Nodes {
			spare = lists.Without(spare, nodesText(input))
		}
	}
	return spare
}

func nodesText(input config.NodeInput) string {
	var options string
	for _, file := range input.VarFiles {
		options += ", varFiles: [" + scalar(file) + "]"
	}
	if input.Cluster != "" {
		options += ", cluster: " + scalar(input.Cluster)
	}
	if options == "" {
		return scalar(input.Path)
	}
	return "{path: " + scalar(input.Path) + options + "}"
}
