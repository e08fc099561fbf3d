package gitops

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Variables are those of a Kustomization's postBuild.
type Variables struct {
	Values map[string]string
	// Secret holds the names whose values must not reach a report.
	Secret []string
	// Unread, if set, is an object that may set any other.
	Unread string
	// Always substitutes even if there is no variable.
	Always bool
}

func (r *resolver) variables() *Variables {
	v := &Variables{Values: map[string]string{}, Always: r.text(spec("postBuild", "substituteStrategy")) == "Always"}
	set := func(name, value string) { v.Values[name] = strings.ReplaceAll(value, "\n", "") }
	for _, item := range r.items(spec("postBuild", "substituteFrom")) {
		kind := r.text(item.Key("kind"))
		name := r.text(item.Key("name"))
		holder := r.find(kind, r.object.Ref.Namespace, name)
		if holder == nil {
			v.Unread = source.Clip(kind) + " " + source.Clip(name)
			continue
		}
		root := holder.Node()
		for key, value := range source.Pairs(tree.Merge(source.Get(root, "data"), source.Get(root, "stringData"))) {
			set(key.Value, value.Value)
			if kind == "Secret" || source.Get(root, "sops") != nil {
				delete(v.Values, key.Value)
				v.Secret = append(v.Secret, key.Value)
			}
		}
	}
	for key, value := range source.Pairs(r.get(spec("postBuild", "substitute"))) {
		set(key.Value, value.Value)
	}
	return v
}

// variable matches ${name}, ${name:=default} and their kin, and $${escaped}.
var variable = regexp.MustCompile(`\$?\$\{([A-Za-z_]\w*)((?:[^{}\n]|\{[^{}\n]*\})*)\}`)

var defaulted = regexp.MustCompile(`^:?[=-]`)

// Substitute fills in the variables of one built object as Flux does: in its text,
// so that a value may become a number. Unknown ones are left in place. If a
// default is in doubt, certain is the text without it.
func (v *Variables) Substitute(text string) (filled, certain, assumption string) {
	if v == nil || !strings.Contains(text, "${") || optsOut(text) {
		return text, "", ""
	}
	doubt := ""
	if v.Unread != "" {
		doubt = v.Unread + ", which cannot be read here, does not set "
	} else if len(v.Values)+len(v.Secret) == 0 && !v.Always {
		doubt = "Flux, which substitutes nothing where there is no variable, is given one, and takes the default of "
	}
	fill := func(withDoubtful bool) string {
		return variable.ReplaceAllStringFunc(text, func(reference string) string {
			match := variable.FindStringSubmatch(reference)
			_, known := v.Values[match[1]]
			switch {
			case strings.HasPrefix(reference, "$$") || !known && !defaulted.MatchString(match[2]):
				return reference
			case !known && (slices.Contains(v.Secret, match[1]) || doubt != "" && !withDoubtful):
				return "${" + match[1] + "}"
			case !known && doubt != "":
				assumption = cmp.Or(assumption, doubt+match[1])
			}
			return v.evaluate(reference)
		})
	}
	filled = fill(true)
	if assumption != "" {
		certain = fill(false)
	}
	return filled, certain, assumption
}

// evaluate leaves in place what does not parse, or needs an unknown variable.
func (v *Variables) evaluate(reference string) string {
	value, err := envsubst.Eval(reference, func(name string) (string, bool) {
		value, known := v.Values[name]
		return value, known
	})
	if err != nil {
		return reference
	}
	return value
}

func optsOut(text string) bool {
	const key = "kustomize.toolkit.fluxcd.io/substitute"
	if !strings.Contains(text, key) {
		return false
	}
	documents, _ := tree.Parse([]byte(text))
	return len(documents) == 1 && (source.GetString(documents[0], "metadata", "labels", key) == "disabled" ||
		source.GetString(documents[0], "metadata", "annotations", key) == "disabled")
}
