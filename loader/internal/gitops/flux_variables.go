package gitops

import (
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
	// Unread, if set, names an object that was not found, and that may set any other variable.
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
		isSecret := kind == "Secret" || isEncrypted(root)
		data := tree.Merge(source.Get(root, "data"), source.Get(root, "stringData"))
		for key, value := range source.Pairs(data) {
			if isSecret {
				delete(v.Values, key.Value)
				v.Secret = append(v.Secret, key.Value)
			} else {
				set(key.Value, value.Value)
			}
		}
	}
	for key, value := range source.Pairs(r.get(spec("postBuild", "substitute"))) {
		set(key.Value, value.Value)
	}
	return v
}

var (
	// variable matches ${name}, ${name:=default}, the other forms with an operator, and $${escaped}.
	variable = regexp.MustCompile(`\$?\$\{([A-Za-z_]\w*)((?:[^{}\n]|\{[^{}\n]*\})*)\}`)
	// defaultOperator matches what follows the name of a variable that has a default.
	defaultOperator = regexp.MustCompile(`^:?[=-]`)
)

// Substitute fills in the variables of one built object as Flux does: in its text, so that a value
// may become a number. Unknown variables are left in place. If a default was used that may not
// apply in the cluster, assumption says so, and certain is the text without such defaults.
func (v *Variables) Substitute(text string) (filled, certain, assumption string) {
	if v == nil || !hasVariable(text) || optsOut(text) {
		return text, "", ""
	}
	condition := v.conditionForDefaults()
	filled, firstDefaulted := v.fill(text, true)
	if condition == "" || firstDefaulted == "" {
		return filled, "", ""
	}
	certain, _ = v.fill(text, false)
	return filled, certain, condition + firstDefaulted
}

// conditionForDefaults is empty if an unset variable is sure to get its default. Otherwise it is
// the start of an assumption, which the name of the variable completes.
func (v *Variables) conditionForDefaults() string {
	switch {
	case v.Unread != "":
		return v.Unread + ", which cannot be read here, does not set "
	case len(v.Values)+len(v.Secret) == 0 && !v.Always:
		return "Flux, which substitutes nothing where there is no variable, is given one, and takes the default of "
	}
	return ""
}

// fill also gives the name of the first variable that got its default.
func (v *Variables) fill(text string, useDefaults bool) (filled, firstDefaulted string) {
	filled = variable.ReplaceAllStringFunc(text, func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference
		}
		match := variable.FindStringSubmatch(reference)
		name := match[1]
		if _, known := v.Values[name]; known {
			return v.evaluate(reference)
		}
		if !defaultOperator.MatchString(match[2]) {
			return reference
		}
		if !useDefaults || slices.Contains(v.Secret, name) {
			return "${" + name + "}"
		}
		if firstDefaulted == "" {
			firstDefaulted = name
		}
		return v.evaluate(reference)
	})
	return filled, firstDefaulted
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

// optsOut reports whether an object has the label or annotation that switches substitution off.
func optsOut(text string) bool {
	const key = "kustomize.toolkit.fluxcd.io/substitute"
	if !strings.Contains(text, key) {
		return false
	}
	documents, _ := tree.Parse([]byte(text)) // What does not parse has no such label.
	if len(documents) != 1 {
		return false
	}
	metadata := source.Get(documents[0], "metadata")
	return source.GetString(metadata, "labels", key) == "disabled" ||
		source.GetString(metadata, "annotations", key) == "disabled"
}
