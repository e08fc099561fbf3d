package helmfile

import (
	"cmp"
	"path/filepath"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// environment holds the state values, which only templates and conditions see.
type environment struct {
	name, context string
	// The layers, the weakest first: the top-level values, the environment's own, and those handed to the file.
	defaults, values, overrides *yaml.Node
	// lacks, if set, is something unknown that may hold any further value.
	lacks string
}

func (env environment) merged() *yaml.Node {
	return mergeValues(env.defaults, env.values, env.overrides)
}

// templateData is what a template sees.
type templateData struct {
	Environment struct {
		Name, KubeContext string
		Values            map[string]any
	}
	Values, StateValues           map[string]any
	Namespace, KubeContext, Chart string
	// Release is nil but in the templates of a release.
	Release *releaseData
}

type releaseData struct {
	Name, Namespace, Chart, ChartVersion, KubeContext string
	Labels                                            map[string]string
}

func (env environment) data() templateData {
	data := templateData{Values: decodeValues(env.merged())}
	data.StateValues = data.Values
	data.Environment.Name = env.name
	data.Environment.KubeContext = env.context
	data.Environment.Values = decodeValues(mergeValues(env.values, env.overrides))
	return data
}

func decodeValues(mapping *yaml.Node) map[string]any {
	values := map[string]any{}
	for key, value := range source.Pairs(mapping) {
		values[key.Value] = decode(value)
	}
	return values
}

// decode reads scalars as YAML 1.2, as helmfile does.
func decode(node *yaml.Node) (value any) {
	switch node.Kind {
	case yaml.MappingNode:
		return decodeValues(node)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = decode(item)
		}
		return items
	}
	if node.Decode(&value) != nil {
		return node.Value
	}
	return value
}

// addStateValuesFiles hands a top-level helmfile the files of the settings.
func (e *evaluation) addStateValuesFiles(s *state) (err error) {
	entries := tree.List()
	for _, name := range e.StateValues {
		entries.Content = append(entries.Content, tree.Text(e.Files.Abs(name)))
	}
	s.environment.overrides, err = e.stateValues(s, entries, nil)
	return err
}

// addEnvironment adds the state values that one part declares.
func (e *evaluation) addEnvironment(s *state, part *yaml.Node) error {
	declared := source.Get(part, "environments", s.environment.name)
	var layers [4]*yaml.Node
	lists := []*yaml.Node{
		source.Get(part, "values"),
		source.Get(declared, "defaults"),
		source.Get(declared, "values"),
		source.Get(declared, "secrets"),
	}
	for i, entries := range lists {
		var err error
		layers[i], err = e.stateValues(s, entries, declared)
		if err != nil {
			return err
		}
	}
	env := &s.environment
	env.defaults = mergeValues(env.defaults, layers[0], layers[1])
	env.values = mergeValues(env.values, layers[2], layers[3])
	env.context = cmp.Or(env.context, source.GetString(declared, "kubeContext"))
	return nil
}

// stateValues merges a list of files and inline values. The section has the settings for that.
func (e *evaluation) stateValues(s *state, entries, section *yaml.Node) (merged *yaml.Node, err error) {
	firstWins := source.GetString(section, "mergeStrategy") == "fallback"
	var hclFiles []string
	add := func(values *yaml.Node) {
		switch {
		case source.TypeOf(values) == source.Null:
		case firstWins:
			merged = mergeKeys(values, merged, overriding)
		default:
			merged = mergeKeys(merged, values, overriding)
		}
	}
	for _, entry := range source.Elements(entries) {
		if entry.Kind != yaml.ScalarNode {
			add(e.withUnknownsMarked(entry, ""))
			continue
		}
		ref := reference{name: entry.Value, dir: s.dir, isOptional: isOptional(section, s.root)}
		ref.at = cmp.Or(e.PlaceOf(entry), plan.Place{Path: s.path})
		paths, unknown, err := e.find(&s.notes, ref)
		if err != nil {
			return nil, err
		}
		s.environment.lacks = cmp.Or(s.environment.lacks, unknown)
		for _, path := range paths {
			if filepath.Ext(path) == ".hcl" {
				hclFiles = append(hclFiles, path)
				continue
			}
			seen := s.environment
			if firstWins {
				seen.values = mergeValues(merged, seen.values)
			}
			file, err := e.readValues(path, ref.at, seen.lacks, seen.data)
			if err != nil {
				return nil, err
			}
			s.environment.lacks = cmp.Or(s.environment.lacks, file.doubt)
			add(mergeValues(file.roots...))
		}
	}
	fromHCL, err := e.readHCL(hclFiles)
	add(fromHCL)
	return merged, err
}
