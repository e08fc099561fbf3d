package helmfile

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// addValues adds the release's layers, in ascending precedence.
func (r *release) addValues() error {
	adders := []struct {
		key string
		add func(key string, entry *yaml.Node) error
	}{
		{"valuesTemplate", r.addValuesEntry},
		{"values", r.addValuesEntry},
		{"secrets", r.addValuesEntry},
		{"setTemplate", r.addSet},
		{"set", r.addSet},
		{"setString", r.addSet},
	}
	for _, adder := range adders {
		for _, entry := range source.Elements(r.get(adder.key)) {
			if err := adder.add(adder.key, entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *release) addValuesEntry(key string, entry *yaml.Node) error {
	file, err := r.readEntry(entry, key == "valuesTemplate")
	if err != nil {
		return err
	}
	isSecret := key == "secrets"
	if file.asWritten != nil {
		values := helm.Values{Path: file.path, YAML: file.asWritten, Secret: isSecret}
		r.result.Values = append(r.result.Values, plan.Layer{Values: values})
		return nil
	}
	for _, root := range file.roots {
		r.pointAtStateValues(root)
		layers, err := r.LayersOf(root, r.unknowns)
		if err != nil {
			return err
		}
		for _, layer := range layers {
			layer.Secret = isSecret
			r.result.Values = append(r.result.Values, layer)
		}
	}
	if file.doubt != "" {
		r.result.Values = append(r.result.Values, plan.Unread(file.doubt, ""))
	}
	return nil
}

// readEntry reads an entry of values or of patches, which names a file or holds its content.
func (r *release) readEntry(entry *yaml.Node, isTemplate bool) (valuesFile, error) {
	if entry.Kind != yaml.ScalarNode {
		return r.readInline(entry, isTemplate)
	}
	name, err := r.renderText(entry)
	if err != nil || name == "" {
		return valuesFile{}, err
	}
	ref := reference{dir: r.state.dir, at: r.PlaceOf(entry), isOptional: isOptional(r.spec, r.state.root)}
	ref.name = source.GetString(r.spec, "valuesPathPrefix") + name
	paths, unknown, err := r.find(&r.result, ref)
	switch {
	case len(paths) == 0:
		return valuesFile{doubt: unknown}, err
	case len(paths) > 1:
		const message = "%s matches several files, which helmfile refuses"
		return valuesFile{}, ref.at.Problem(message, source.Quote(name)).Fix("name each file")
	}
	return r.readValues(paths[0], ref.at, r.state.environment.lacks, func() templateData { return r.data })
}

func (r *release) readInline(entry *yaml.Node, isTemplate bool) (valuesFile, error) {
	root := yaml.CopyYNode(entry)
	var file valuesFile
	for node := range tree.Walk(root) {
		if r.mayRestOnLack(node) {
			file.doubt = r.state.environment.lacks
		}
		if isTemplate && strings.Contains(node.Value, "{{") {
			text, err := r.renderText(node)
			if err != nil {
				return file, err
			}
			node.Value = text
			node.Style = yaml.DoubleQuotedStyle
		}
		// To helmfile, yes and on are words, and it writes them for Helm in quotes.
		if node.Tag == yaml.NodeTagString && source.TypeOf(node) == source.Bool {
			node.Style = yaml.DoubleQuotedStyle
		}
	}
	file.roots = []*yaml.Node{r.withUnknownsMarked(root, "")}
	return file, nil
}

// mayRestOnLack reports whether a template wrote a node while some state values were not known.
func (r *release) mayRestOnLack(node *yaml.Node) bool {
	return r.state.environment.lacks != "" && strings.Contains(r.lineAt(r.PlaceOf(node)), "{{")
}

var setEscaper = strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`)

func (r *release) addSet(key string, entry *yaml.Node) error {
	var failure error
	text := func(node *yaml.Node) string {
		if key != "setTemplate" {
			return r.withoutReferences(source.GetString(node))
		}
		value, err := r.renderText(node)
		failure = cmp.Or(failure, err)
		return r.withoutReferences(value)
	}
	name := setEscaper.Replace(text(source.Get(entry, "name")))
	set := helm.Values{AsString: key == "setString"}
	written := source.Get(entry, "value")
	switch value := text(written); {
	case value != "":
		set.Set = name + "=" + setEscaper.Replace(value)
	case source.Has(entry, "file"):
		written = source.Get(entry, "file")
		contents, err := r.contentsOf(r.state.dir, text(written))
		if err != nil {
			return r.PlaceOf(written).Problem("%v", err).Fix("correct the path")
		}
		set = helm.Values{Set: name + "=" + contents, Literal: true}
	case len(source.Elements(source.Get(entry, "values"))) > 0:
		written = source.Get(entry, "values")
		var items []string
		for _, item := range written.Content {
			items = append(items, setEscaper.Replace(text(item)))
		}
		set.Set = name + "={" + strings.Join(items, ",") + "}"
	default:
		return failure
	}
	mayRestOnLack := r.mayRestOnLack(written)
	written = yaml.CopyYNode(written)
	r.pointAtStateValues(written)
	layers := r.SetLayers(set, written, r.unknowns)
	if mayRestOnLack && !slices.ContainsFunc(layers, func(layer plan.Layer) bool { return layer.Unread }) {
		layers = append(layers, plan.Unread(r.state.environment.lacks, name))
	}
	r.result.Values = append(r.result.Values, layers...)
	return failure
}
