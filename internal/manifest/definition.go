package manifest

import (
	"cmp"
	"embed"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest/recipe"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/source"
)

// WorkloadMapping is an entry of the config's workloads, or a built-in one. It says which pods a kind makes:
// by a recipe, or in short by two paths.
type WorkloadMapping struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	// Replicas and Template are dotted paths, such as spec.template.
	Replicas string `json:"replicas"`
	Template string `json:"template"`

	recipe *recipe.Recipe
	// matchLabels narrows a common kind before any expression is compiled.
	matchLabels *yaml.Node
	// isConsulted is set for a kind from which other resources take settings, also across units.
	isConsulted bool
}

// ReadWorkloadMapping reads the entry at a node of a tree. Mistakes checks it.
func ReadWorkloadMapping(tree *source.Tree, entry *yaml.Node) WorkloadMapping {
	mapping := WorkloadMapping{
		Group:       source.GetString(entry, "group"),
		Kind:        source.GetString(entry, "kind"),
		Replicas:    source.GetString(entry, "replicas"),
		Template:    source.GetString(entry, "template"),
		matchLabels: source.Get(entry, "matchLabels"),
		isConsulted: source.GetString(entry, "consulted") == "true",
	}
	if source.Has(entry, "pods") {
		mapping.recipe = recipe.New(tree, entry)
	}
	return mapping
}

func (m *WorkloadMapping) isFor(ref finding.Object) bool {
	return m.Group == ref.Group && m.Kind == ref.Kind
}

func (m *WorkloadMapping) selects(resource *yaml.Node) bool {
	for key, value := range source.Pairs(m.matchLabels) {
		if source.GetString(resource, "metadata", "labels", key.Value) != value.Value {
			return false
		}
	}
	return m.recipe != nil || m.Template != ""
}

// pathOf reads a path of the short form, in which an index may also be in brackets.
func pathOf(text string) source.Field { return source.ParseField(strings.TrimPrefix(text, ".")) }

// kindFiles has a file for each API group, so that only the groups that occur are ever parsed.
//
//go:embed kinds/*.yaml
var kindFiles embed.FS

// groupFiles names the files of the groups that do not have their own.
var groupFiles = map[string]string{"": "core", "opensearch.opster.io": "opensearch.org"}

var builtInMappings parallel.Memo[string, []WorkloadMapping]

func mappingsOfGroup(group string) []WorkloadMapping {
	return builtInMappings.Get(group, func() []WorkloadMapping { return readGroup(group) })
}

// readGroup returns nothing for a group without a file. In a file, an entry's kind may be a list.
func readGroup(group string) (mappings []WorkloadMapping) {
	name := cmp.Or(groupFiles[group], group) + ".yaml"
	data, err := kindFiles.ReadFile("kinds/" + name)
	if err != nil {
		return nil
	}
	tree, _ := source.ParseOne("the built-in "+name, data) // A test parses them all.
	for _, entry := range source.Elements(tree.Root) {
		mapping := ReadWorkloadMapping(tree, entry)
		mapping.Group = group
		if mapping.Kind != "" {
			mappings = append(mappings, mapping)
		}
		for _, kind := range source.Elements(source.Get(entry, "kind")) {
			mapping.Kind = kind.Value
			mappings = append(mappings, mapping)
		}
	}
	return mappings
}

func mappingsFor(ref finding.Object, all []WorkloadMapping) []WorkloadMapping {
	return lists.Filter(all, func(mapping WorkloadMapping) bool { return mapping.isFor(ref) })
}

// IsConsulted reports whether custom resources, in whichever unit, may take settings from an object.
func IsConsulted(object *Object) bool {
	if object.Value == nil {
		return false
	}
	isConsulted := func(mapping WorkloadMapping) bool { return mapping.isConsulted && mapping.isFor(object.Ref) }
	return object.Ref.Group == KueueGroup || slices.ContainsFunc(mappingsOfGroup(object.Ref.Group), isConsulted)
}
