package manifest

import (
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

var (
	// defaultedVariable is ${VAR:=default}, also with :-, = or -.
	defaultedVariable = lazyRegexp(`\$\{\w+:?[=-]([^{}]*)\}`)
	// variableStart is the start of ${VAR}, $(VAR) or $VAR.
	variableStart = lazyRegexp(`\$[{(A-Za-z_]`)
)

// withDefaults replaces each placeholder that has a default with that default.
func withDefaults(text string) string {
	// A default may itself be a placeholder with a default.
	const deepest = 3
	for i := 0; i < deepest && strings.Contains(text, "${"); i++ {
		text = defaultedVariable().ReplaceAllString(text, "$1")
	}
	return text
}

// hasPlaceholder reports whether some tool has yet to fill in a part of a text, or to decrypt it.
func (d *decoder) hasPlaceholder(text string) bool {
	hasVariable := strings.Contains(text, "$") && variableStart().MatchString(text)
	hasTemplateAction := !d.options.Rendered && strings.Contains(text, "{{")
	return hasVariable || hasTemplateAction || strings.HasPrefix(text, source.SOPSValue)
}

// fillPlaceholders returns a scalar with the defaults of its placeholders. It returns
// false if that leaves nothing to decode. A placeholder is never a fault.
func (d *decoder) fillPlaceholders(node *yaml.Node, want reflect.Type) (*yaml.Node, bool) {
	// A text that a recipe has made has no line. A placeholder in it is that of a name, which is kept as text.
	if !d.hasPlaceholder(node.Value) || node.Line == 0 {
		return node, true
	}
	wantsString := pointee(want).Kind() == reflect.String
	affectsScheduling := d.affectsScheduling()
	text := withDefaults(node.Value)
	if d.hasPlaceholder(text) {
		d.markUnknown(affectsScheduling)
		// Other strings keep their placeholder as text, but that is no valid value for a label.
		isLabel := slices.Contains(d.path, "labels")
		return node, wantsString && !affectsScheduling && !isLabel
	}
	// Quotes round a placeholder, or in its default, do not tell which type it ends up with, so the field decides.
	if unquoted := strings.Trim(text, `"'`); len(unquoted) == len(text)-2 {
		text = unquoted
	}
	filled := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if wantsString {
		filled.Style = yaml.DoubleQuotedStyle
		return filled, true
	}
	if !canDecode(filled, pointee(want)) {
		d.markUnknown(affectsScheduling)
		return node, false
	}
	return filled, true
}

// canDecode tries a scalar on a type, without recording anything.
func canDecode(scalar *yaml.Node, want reflect.Type) bool {
	dryRun := decoder{object: &Object{}, options: &Options{}}
	got := source.TypeOf(scalar)
	return got == source.Null || dryRun.decodeByType(scalar, got, reflect.New(want).Elem())
}

// fillKey is fillPlaceholders for the key of a map.
func (d *decoder) fillKey(key string) (string, bool) {
	if d.options.Live || !d.hasPlaceholder(key) {
		return key, true
	}
	if filled := withDefaults(key); !d.hasPlaceholder(filled) {
		return filled, true
	}
	d.path = append(d.path, key)
	d.markUnknown(d.affectsScheduling())
	d.path = d.path.Parent()
	return key, false
}

// markUnknown records that the value of the current field is not known.
func (d *decoder) markUnknown(affectsScheduling bool) {
	if len(d.path) == 0 {
		return
	}
	field := slices.Clone(d.path)
	d.object.unknown = append(d.object.unknown, field)
	if affectsScheduling {
		d.object.Unchecked = append(d.object.Unchecked, field)
	}
}
