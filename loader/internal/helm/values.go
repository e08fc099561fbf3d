package helm

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/parallel"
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
	// Field is where the layer lies within an object, such as a HelmRelease, if
	// it is part of one. InString is set when that field holds it as text.
	Field    source.Field
	InString bool
	// Generated is set if a tool has made the layer from the file at Path, whose lines are therefore not its own.
	Generated bool
	// Secret is set for a layer that a Secret holds.
	Secret bool
	// Unread is set for a layer that cannot be read, and so has no text. Target is its one key, if it has only one.
	Unread bool
	Target string
}

// IsWholeFile reports whether the layer is all of the file at Path, as that is written.
func (v Values) IsWholeFile() bool { return v.Path != "" && v.Field == nil && !v.Generated }

// CheckSet reports whether text is something that --set takes.
func CheckSet(text string) error {
	err := strvals.ParseInto(text, map[string]any{})
	return Values{Set: text}.withoutSecret(err)
}

// withoutSecret rewords an error of --set, which quotes a part of the value, if that may be secret.
func (v Values) withoutSecret(err error) error {
	if err == nil {
		return nil
	}
	key, _, hasValue := strings.Cut(v.Set, "=")
	mayBeSecret := v.Secret || source.LooksSecret(v.Set)
	if hasValue && mayBeSecret {
		return fmt.Errorf(`the value of %s does not parse; put \ before each comma in it`, key)
	}
	return err
}

func mergeValues(request Request, anchor string) (map[string]any, error) {
	merged := map[string]any{}
	for _, layer := range request.Values {
		if err := layer.mergeInto(merged); err != nil {
			return nil, layer.failure(layer.withoutSecret(err), anchor)
		}
	}
	return merged, nil
}

func (v Values) failure(err error, anchor string) *problem.Problem {
	if v.Path == "" {
		return problem.At(anchor, 0, "cannot apply --set: %v", err)
	}
	line := tree.Line(err)
	if !v.IsWholeFile() {
		line = 0 // The error counts the lines of the layer, not those of the file.
	}
	return problem.At(v.Path, line, "cannot use these values: %v", err)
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
	values, isParsed := parsedLayers.Get(string(v.YAML))
	if !isParsed {
		var err error
		if values, err = parseValues(v.YAML); err != nil {
			return err
		}
		parsedLayers.Put(string(v.YAML), values, len(v.YAML))
	}
	mergeMaps(merged, cloneMap(values))
	return nil
}

// parsedLayers holds values by their text, as many releases share a file.
var parsedLayers = parallel.Cache[string, map[string]any]{MaxBytes: 8 << 20}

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
		if err := jsonyaml.Unmarshal(tree.Emit(document), &values); err != nil {
			return nil, errors.New("the file must hold a mapping of keys to values")
		}
		mergeMaps(merged, values)
	}
	return merged, nil
}

// singleDocument merges a file's documents into one, so that Helm reads them all.
// It rewrites JSON too, not all of which is YAML.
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
