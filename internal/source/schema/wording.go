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
	tree     *source.Tree
	keywords *yaml.Node
}

// breach is one keyword that one value fails.
type breach struct {
	field   source.Field
	value   *yaml.Node
	keyword string
	// rules is the part of the schema that holds the keyword.
	rules *yaml.Node
	// ofKey is set when it is the field's key that fails, not its value.
	ofKey bool
}

func (w wording) breach(failure *jsonschema.ValidationError) breach {
	_, fragment, _ := strings.Cut(failure.AbsoluteKeywordLocation, "#")
	b := breach{
		field: pointer(failure.InstanceLocation),
		ofKey: strings.Contains(failure.KeywordLocation, "/propertyNames"),
	}
	if path := pointer(fragment); len(path) > 0 {
		b.keyword, b.rules = path[len(path)-1], source.Get(w.keywords, path[:len(path)-1]...)
	}
	b.value = source.Get(w.tree.Root, b.field...)
	if b.ofKey && len(b.field) > 0 {
		b.value = &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: b.field[len(b.field)-1]}
	}
	return b
}

// pointer splits a JSON Pointer as the validator writes it.
func pointer(text string) source.Field {
	steps := strings.Split(text, "/")[1:]
	for i, step := range steps {
		if unescaped, err := url.PathUnescape(step); err == nil {
			step = unescaped
		}
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return steps
}

func (b breach) subject() string {
	switch {
	case len(b.field) == 0:
		return "the document"
	case b.ofKey:
		return "a key of " + cmp.Or(b.field[:len(b.field)-1].String(), "the document")
	}
	return source.Clip(b.field.String())
}

func (w wording) mistakes(failure *jsonschema.ValidationError) []*source.Error {
	b := w.breach(failure)
	causes := failure.Causes
	switch {
	case len(causes) > 0 && (b.keyword == "oneOf" || b.keyword == "anyOf"):
		causes = []*jsonschema.ValidationError{w.likeliest(causes)}
	case len(causes) > 0:
	case b.keyword == "additionalProperties":
		return w.unknownKeys(b)
	case b.keyword == "required":
		return w.missingKeys(b)
	default:
		return []*source.Error{w.wrongValue(b, failure.Message)}
	}
	var mistakes []*source.Error
	for _, cause := range causes {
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
		if w.breach(leaf).keyword != "type" || leaf.InstanceLocation != alternative.InstanceLocation {
			return alternative
		}
	}
	return alternatives[0]
}

func (w wording) at(field source.Field, message, remedy string) *source.Error {
	return &source.Error{Location: w.tree.Locate(field), Message: message, Remedy: remedy}
}

func (w wording) unknownKeys(b breach) []*source.Error {
	known := keys(source.Get(b.rules, "properties"))
	var mistakes []*source.Error
	for _, key := range keys(b.value) {
		if slices.Contains(known, key) {
			continue
		}
		message := fmt.Sprintf("%s has the unknown key %s", b.subject(), source.Quote(key))
		remedy := "remove it; the keys here are " + strings.Join(known, ", ")
		if meant, ok := text.Closest(key, known); ok {
			message = message + "; did you mean " + meant + "?"
			remedy = "rename it to " + meant
		}
		mistakes = append(mistakes, w.at(b.field.Key(key), message, remedy))
	}
	return mistakes
}

// missingKeys leaves a key that is only misspelt to unknownKeys.
func (w wording) missingKeys(b breach) []*source.Error {
	known := keys(source.Get(b.rules, "properties"))
	misspelt := func(required string) bool {
		return slices.ContainsFunc(keys(b.value), func(key string) bool {
			meant, _ := text.Closest(key, known)
			return key != required && meant == required &&
				source.GetString(b.rules, "additionalProperties") == "false" &&
				source.TypeOf(source.Get(b.value, key)) != source.Null
		})
	}
	var mistakes []*source.Error
	for _, key := range texts(source.Get(b.rules, "required")) {
		if source.TypeOf(source.Get(b.value, key)) != source.Null || misspelt(key) {
			continue
		}
		remedy := "add " + key
		if constant := source.GetString(b.rules, "properties", key, "const"); constant != "" {
			remedy += ": " + constant
		} else if description := source.GetString(b.rules, "properties", key, "description"); description != "" {
			remedy += ": " + strings.ToLower(description[:1]) + strings.TrimSuffix(description[1:], ".")
		}
		mistakes = append(mistakes, w.at(b.field.Key(key), fmt.Sprintf("%s lacks %s", b.subject(), key), remedy))
	}
	return mistakes
}

func (w wording) wrongValue(b breach, validatorSays string) *source.Error {
	expected, ok := b.expected()
	if !ok {
		return w.at(
			b.field,
			fmt.Sprintf("%s is not valid: %s", b.subject(), source.Clip(validatorSays)),
			"correct the value",
		)
	}
	message := fmt.Sprintf("%s is %s, but must be %s", b.subject(), source.Describe(b.value), expected)
	if b.keyword == "enum" && b.value != nil {
		if meant, ok := text.Closest(b.value.Value, texts(source.Get(b.rules, "enum"))); ok {
			return w.at(b.field, message+"; did you mean "+meant+"?", "write "+meant)
		}
	}
	return w.at(b.field, message, "make it "+expected)
}

var typeNames = map[string]string{
	"object": "a mapping", "array": "a list", "string": "a string", "integer": "a whole number",
	"number": "a number", "boolean": "true or false", "null": "empty",
}

func (b breach) expected() (string, bool) {
	limit := source.GetString(b.rules, b.keyword)
	switch b.keyword {
	case "type":
		names := texts(source.Get(b.rules, "type"))
		for i, name := range names {
			names[i] = typeNames[name]
		}
		return strings.Join(names, " or "), true
	case "enum":
		return "one of " + strings.Join(texts(source.Get(b.rules, "enum")), ", "), true
	case "const":
		return limit, true
	case "pattern":
		return cmp.Or(source.GetString(b.rules, "patternErrorMessage"), "text that matches "+limit), true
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
