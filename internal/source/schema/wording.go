package schema

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// wording turns the validator's failures into messages.
type wording struct {
	tree   *source.Tree
	schema *yaml.Node
}

// violation is one keyword of the schema that one value fails.
type violation struct {
	field   source.Field
	value   *yaml.Node
	keyword string
	// schema is the subschema that holds the keyword.
	schema *yaml.Node
	// ofKey is set when it is the field's key that fails, not its value.
	ofKey bool
}

func (w wording) violationOf(failure *jsonschema.ValidationError) violation {
	v := violation{
		field: parsePointer(failure.InstanceLocation),
		ofKey: strings.Contains(failure.KeywordLocation, "/propertyNames"),
	}
	_, fragment, _ := strings.Cut(failure.AbsoluteKeywordLocation, "#")
	if path := parsePointer(fragment); len(path) > 0 {
		v.keyword = path.Last()
		v.schema = source.Get(w.schema, path.Parent()...)
	}
	v.value = source.Get(w.tree.Root, v.field...)
	if v.ofKey && len(v.field) > 0 {
		v.value = &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: v.field.Last()}
	}
	return v
}

var pointerUnescaper = strings.NewReplacer("~1", "/", "~0", "~")

// parsePointer splits a JSON Pointer as the validator writes it.
func parsePointer(pointer string) source.Field {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		if unescaped, err := url.PathUnescape(step); err == nil {
			step = unescaped
		}
		steps[i] = pointerUnescaper.Replace(step)
	}
	return steps
}

// subject names the value at the start of a message.
func (v violation) subject() string {
	switch {
	case len(v.field) == 0:
		return "the document"
	case v.ofKey:
		return "a key of " + cmp.Or(v.field.Parent().String(), "the document")
	}
	return source.Clip(v.field.String())
}

// mistakes words the leaves of a tree of failures.
func (w wording) mistakes(failure *jsonschema.ValidationError) []*source.Error {
	v := w.violationOf(failure)
	if len(failure.Causes) == 0 {
		switch v.keyword {
		case "additionalProperties":
			return w.unknownKeys(v)
		case "required":
			return w.missingKeys(v)
		}
		return []*source.Error{w.wrongValue(v, failure.Message)}
	}
	if v.keyword == "oneOf" || v.keyword == "anyOf" {
		return w.mistakes(w.likeliest(failure.Causes))
	}
	var mistakes []*source.Error
	for _, cause := range failure.Causes {
		mistakes = append(mistakes, w.mistakes(cause)...)
	}
	return mistakes
}

// likeliest picks, of several alternatives, the first whose type the value has.
func (w wording) likeliest(alternatives []*jsonschema.ValidationError) *jsonschema.ValidationError {
	for _, alternative := range alternatives {
		leaf := alternative
		for len(leaf.Causes) > 0 {
			leaf = leaf.Causes[0]
		}
		hasOtherType := w.violationOf(leaf).keyword == "type" && leaf.InstanceLocation == alternative.InstanceLocation
		if !hasOtherType {
			return alternative
		}
	}
	return alternatives[0]
}

func (w wording) errorAt(field source.Field, message, remedy string) *source.Error {
	return &source.Error{Location: w.tree.Locate(field), Message: message, Remedy: remedy}
}

func (w wording) unknownKeys(v violation) []*source.Error {
	known := v.knownKeys()
	var mistakes []*source.Error
	for _, key := range keys(v.value) {
		if slices.Contains(known, key) {
			continue
		}
		message := fmt.Sprintf("%s has the unknown key %s", v.subject(), source.Quote(key))
		remedy := "remove it; the keys here are " + strings.Join(known, ", ")
		if meant, ok := text.Closest(key, known); ok {
			message += "; did you mean " + meant + "?"
			remedy = "rename it to " + meant
		}
		mistakes = append(mistakes, w.errorAt(v.field.Key(key), message, remedy))
	}
	return mistakes
}

func (v violation) knownKeys() []string { return keys(source.Get(v.schema, "properties")) }

func (w wording) missingKeys(v violation) []*source.Error {
	var mistakes []*source.Error
	for _, key := range texts(source.Get(v.schema, "required")) {
		if source.Has(v.value, key) || v.isReportedAsMisspelt(key) {
			continue
		}
		message := fmt.Sprintf("%s lacks %s", v.subject(), key)
		remedy := "add " + key + hint(source.Get(v.schema, "properties", key))
		mistakes = append(mistakes, w.errorAt(v.field.Key(key), message, remedy))
	}
	return mistakes
}

// isReportedAsMisspelt reports whether unknownKeys suggests a required key in place of another.
func (v violation) isReportedAsMisspelt(required string) bool {
	if source.GetString(v.schema, "additionalProperties") != "false" {
		return false
	}
	known := v.knownKeys()
	return slices.ContainsFunc(keys(v.value), func(key string) bool {
		meant, _ := text.Closest(key, known)
		return key != required && meant == required && source.Has(v.value, key)
	})
}

// hint ends a remedy with the only value that a property may have, or else with its description.
func hint(property *yaml.Node) string {
	if constant := source.GetString(property, "const"); constant != "" {
		return ": " + constant
	}
	if description := source.GetString(property, "description"); description != "" {
		return ": " + strings.ToLower(description[:1]) + strings.TrimSuffix(description[1:], ".")
	}
	return ""
}

func (w wording) wrongValue(v violation, validatorMessage string) *source.Error {
	expected, ok := v.expected()
	if !ok {
		message := fmt.Sprintf("%s is not valid: %s", v.subject(), source.Clip(validatorMessage))
		return w.errorAt(v.field, message, "correct the value")
	}
	message := fmt.Sprintf("%s is %s, but must be %s", v.subject(), source.Describe(v.value), expected)
	if v.keyword == "enum" && v.value != nil {
		allowed := texts(source.Get(v.schema, "enum"))
		if meant, ok := text.Closest(v.value.Value, allowed); ok {
			return w.errorAt(v.field, message+"; did you mean "+meant+"?", "write "+meant)
		}
	}
	return w.errorAt(v.field, message, "make it "+expected)
}

var typeNames = map[string]string{
	"object":  "a mapping",
	"array":   "a list",
	"string":  "a string",
	"integer": "a whole number",
	"number":  "a number",
	"boolean": "true or false",
	"null":    "empty",
}

// expected says what the value must be. It is false for a keyword that has no wording here.
func (v violation) expected() (string, bool) {
	limit := source.GetString(v.schema, v.keyword)
	switch v.keyword {
	case "type":
		names := texts(source.Get(v.schema, "type"))
		for i, name := range names {
			names[i] = typeNames[name]
		}
		return strings.Join(names, " or "), true
	case "enum":
		return "one of " + strings.Join(texts(source.Get(v.schema, "enum")), ", "), true
	case "const":
		return limit, true
	case "pattern":
		return cmp.Or(source.GetString(v.schema, "patternErrorMessage"), "text that matches "+limit), true
	case "minimum":
		return "at least " + limit, true
	case "maximum":
		return "at most " + limit, true
	case "minLength":
		return "text of length " + limit + " or more", true
	case "maxLength":
		return "text of length " + limit + " or less", true
	case "minItems", "minProperties":
		return "one with " + limit + " or more entries", true
	}
	return "", false
}

func keys(mapping *yaml.Node) []string {
	var names []string
	for key := range source.Pairs(mapping) {
		names = append(names, key.Value)
	}
	return names
}

// texts returns the items of a list, or a lone scalar as a list.
func texts(node *yaml.Node) []string {
	if node != nil && node.Kind == yaml.ScalarNode {
		return []string{node.Value}
	}
	var values []string
	for _, item := range source.Elements(node) {
		values = append(values, item.Value)
	}
	return values
}
