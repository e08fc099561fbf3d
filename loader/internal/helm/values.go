package helm

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
	"sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Values is one layer of values: a YAML text, or what --set takes.
type Values struct {
	YAML []byte
	Set  string
	// AsString reads Set as --set-string does.
	AsString bool
	// Literal takes all after the first = of Set as one string.
	Literal bool
	// Path is the file that holds the layer, if one does.
	Path string
	// Field is where in a document of that file, for a layer that is part of
	// another object. InString is set when that field holds it as text.
	Field    source.Field
	InString bool
	// Secret is set for a layer that a Secret holds.
	Secret bool
}

// CheckSet reports whether text is something that --set takes.
func CheckSet(text string) error {
	return Values{Set: text}.discreet(strvals.ParseInto(text, map[string]any{}))
}

// discreet rewords an error of --set, which quotes a part of the value, if that may be secret.
func (v Values) discreet(err error) error {
	key, _, _ := strings.Cut(v.Set, "=")
	if err == nil || key == v.Set || !v.Secret && !source.LooksSecret(v.Set) {
		return err
	}
	return fmt.Errorf(`the value of %s does not parse; put \ before each comma in it`, key)
}

func mergeValues(request Request, anchor string) (map[string]any, error) {
	merged := map[string]any{}
	for _, layer := range request.Values {
		if err := layer.discreet(layer.mergeInto(merged)); err != nil {
			if layer.Path == "" {
				return nil, problem.At(anchor, 0, "cannot apply --set: %v", err)
			}
			line := tree.Line(err)
			if layer.Field != nil {
				line = 0
			}
			return nil, problem.At(layer.Path, line, "cannot use these values: %v", err)
		}
	}
	return merged, nil
}

func (v Values) mergeInto(merged map[string]any) error {
	switch {
	case v.Literal:
		return strvals.ParseLiteralInto(v.Set, merged)
	case v.Set != "" && v.AsString:
		return strvals.ParseIntoString(v.Set, merged)
	case v.Set != "":
		return strvals.ParseInto(v.Set, merged)
	}
	values, err := parseValues(v.YAML)
	mergeMaps(merged, values)
	return err
}

// parseValues merges a file's documents. Helm's own parser reads the scalars,
// so that `yes` and 0644 mean what they mean to Helm.
func parseValues(data []byte) (map[string]any, error) {
	documents, err := tree.Parse(data)
	if err != nil {
		return nil, err
	}
	merged := map[string]any{}
	for _, document := range documents {
		var values map[string]any
		if err := yaml.Unmarshal(tree.Emit(document), &values); err != nil {
			return nil, errors.New("the file must hold a mapping of keys to values")
		}
		mergeMaps(merged, values)
	}
	return merged, nil
}

// singleDocument gives a file in a form that Helm reads whole and rightly.
func singleDocument(data []byte) ([]byte, error) {
	documents := source.Split("", data)
	if len(documents) == 1 && !json.Valid([]byte(documents[0].Text)) {
		return []byte(documents[0].Text), nil
	}
	values, err := parseValues(data)
	if err != nil {
		return nil, err
	}
	return json.Marshal(values)
}

func mergeMaps(into, from map[string]any) {
	for key, value := range from {
		target, targetIsMap := into[key].(map[string]any)
		if nested, isMap := value.(map[string]any); isMap && targetIsMap {
			mergeMaps(target, nested)
		} else {
			into[key] = value
		}
	}
}

func clone(value any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, item := range value {
			copied[key] = clone(item)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = clone(item)
		}
		return copied
	}
	return value
}

// valueAt finds the value under a path of keys and indexes.
func valueAt(value any, key source.Field) (any, bool) {
	for _, step := range key {
		found := false
		switch parent := value.(type) {
		case map[string]any:
			value, found = parent[step]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(parent) {
				value, found = parent[i], true
			}
		}
		if !found {
			return nil, false
		}
	}
	return value, true
}

// setValue replaces the value under a key that valueAt finds.
func setValue(values map[string]any, key source.Field, value any) {
	last := len(key) - 1
	switch parent, _ := valueAt(values, key[:last]); parent := parent.(type) {
	case map[string]any:
		parent[key[last]] = value
	case []any:
		i, _ := strconv.Atoi(key[last])
		parent[i] = value
	}
}

// eachValue visits everything below value in a fixed order, parents first.
func eachValue(value any, key source.Field, visit func(source.Field, any)) {
	descend := func(key source.Field, child any) {
		visit(key, child)
		eachValue(child, key, visit)
	}
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			descend(key.Key(name), value[name])
		}
	case []any:
		for i, item := range value {
			descend(key.Index(i), item)
		}
	}
}

// scalarText writes a scalar as a template does, but large numbers in full.
func scalarText(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
