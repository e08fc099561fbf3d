package helmfile

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// valuesFile is a file of values, as far as it is known.
type valuesFile struct {
	path  string
	roots []*yaml.Node
	// asWritten is set if the file is no template, and all of it is known.
	asWritten []byte
	// doubt, if set, is something unknown with which the file may hold any other values.
	doubt string
}

// readValues renders the file if it is a template. The state values may lack something.
func (e *evaluation) readValues(
	path string, namedAt plan.Place, lacks string, data func() templateData,
) (valuesFile, error) {
	file := valuesFile{path: path}
	text, err := e.readText(path, namedAt)
	if err != nil {
		return file, err
	}
	if raw, _ := e.Files.Read(path); source.IsEncrypted(raw) {
		return valuesFile{doubt: e.Files.Show(path) + ", which is encrypted"}, nil
	}
	start := plan.Place{Path: path, Line: 1}
	output := rendered{Draft: plan.AsWritten(text, start)}
	isTemplate := filepath.Ext(path) == templateSuffix
	if isTemplate {
		output, err = e.render(templateText{text: text, start: start, dir: filepath.Dir(path), lacks: lacks}, data())
		if err != nil {
			return file, err
		}
		file.doubt = cmp.Or(output.branchedOn, output.mayLack)
	}
	documents, err := e.parse(output)
	for _, document := range documents {
		file.roots = append(file.roots, e.withUnknownsMarked(document.Root, path))
	}
	if !isTemplate && !strings.Contains(text, vaultPrefix) && !strings.Contains(text, source.SOPSValue) {
		file.asWritten = []byte(text)
	}
	return file, err
}

const (
	// vaultPrefix starts a reference to a value in a secret back end.
	vaultPrefix   = "ref+"
	secretBackEnd = "a value of a secret back end"
)

var vaultReference = regexp.MustCompile(`(?:secret)?ref\+\w+://[^+\n]*\+?`)

func (e *evaluation) withoutReferences(text string) string {
	if !strings.Contains(text, vaultPrefix) {
		return text
	}
	return vaultReference.ReplaceAllString(text, e.unknowns.Mark(secretBackEnd))
}

// withUnknownsMarked puts marks in place of encrypted values and of references. The path is that of the file, if any.
func (e *evaluation) withUnknownsMarked(root *yaml.Node, path string) *yaml.Node {
	if source.Has(root, "sops", "mac") {
		root = without(root, "sops")
	}
	for _, scalar := range tree.Scalars(root) {
		if strings.HasPrefix(scalar.Value, source.SOPSValue) {
			scalar.Value = e.unknowns.Mark("the encrypted values of %s", e.Files.Show(cmp.Or(path, e.Path)))
		}
		scalar.Value = e.withoutReferences(scalar.Value)
	}
	return root
}
