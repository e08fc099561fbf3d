package kustomize

import (
	"encoding/json"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// holder is a kustomization, or an addition, as the place of its steps.
type holder struct {
	path  string
	field source.Field
}

// addEdits stages what k does to its objects, in Kustomize's order.
func (s *stage) addEdits(k *kustomization, additions []addition) error {
	own := holder{path: k.path}
	err := s.addLegacyPatches(k)
	if err != nil {
		return err
	}
	k.Patches, err = s.addPatches(k, k.Patches, own, "patches")
	if err != nil {
		return err
	}
	for _, added := range additions {
		patches, err := s.addPatches(k, added.Patches, holder{field: added.field}, "patches")
		if err != nil {
			return err
		}
		k.Patches = append(k.Patches, patches...)
	}
	if k.root != nil && (k.Namespace != "" || len(k.Labels)+len(k.Replacements)+len(k.Transformers) > 0) {
		s.stampAll(k, Step{Kind: Settings, Path: k.path})
	}
	old := legacyOf(&k.Kustomization).jsonPatches
	*old, err = s.addPatches(k, *old, own, "patchesJson6902")
	if err != nil {
		return err
	}
	k.Replicas = s.addReplicas(k, k.Replicas, own)
	for _, added := range additions {
		k.Replicas = append(k.Replicas, s.addReplicas(k, added.Replicas, holder{field: added.field})...)
	}
	return nil
}

// admit counts an edit, and reports whether it is to be staged.
func (s *stage) admit(k *kustomization, in holder, field source.Field) bool {
	at := position{path: s.request.Anchor}
	if in.path != "" {
		at = position{k.path, k.lineOfField(field)}
	}
	s.edits = append(s.edits, at)
	return s.editLimit < 0 || len(s.edits) <= s.editLimit
}

func (s *stage) addLegacyPatches(k *kustomization) error {
	var staged []types.PatchStrategicMerge
	entries := legacyOf(&k.Kustomization).mergePatches
	for i, entry := range *entries {
		field := source.Field{"patchesStrategicMerge"}.Index(i)
		patch := types.Patch{Path: string(entry)}
		if isInline(string(entry)) {
			patch = types.Patch{Patch: string(entry)}
		}
		if !s.admit(k, holder{path: k.path}, field) {
			continue
		}
		name, err := s.addPatch(k, patch, Step{Path: k.path, Field: field, Inline: true})
		if err != nil {
			return err
		}
		staged = append(staged, types.PatchStrategicMerge(name))
	}
	*entries = staged
	return nil
}

func (s *stage) addPatches(k *kustomization, patches []types.Patch, in holder, key string) ([]types.Patch, error) {
	var staged []types.Patch
	for i, patch := range patches {
		field := in.field.Key(key).Index(i)
		if !s.admit(k, in, field) {
			continue
		}
		name, err := s.addPatch(k, patch, Step{Path: in.path, Field: field.Key("patch"), Inline: true})
		if err != nil {
			return nil, err
		}
		patch.Path, patch.Patch = name, ""
		staged = append(staged, patch)
	}
	return staged, nil
}

// addPatch stages a patch with its stamps. The step says where an inline one is.
func (s *stage) addPatch(k *kustomization, patch types.Patch, step Step) (string, error) {
	at := s.edits[len(s.edits)-1]
	documents, err := tree.Parse([]byte(patch.Patch))
	switch {
	case (patch.Path == "") == (patch.Patch == ""):
		return "", problem.At(at.path, at.line, "a patch needs either a path or its text")
	case err != nil:
		return "", problem.At(
			at.path,
			at.line,
			"this inline patch does not parse: at its line %d, %v",
			tree.Line(err),
			err,
		)
	case patch.Path != "":
		step = Step{}
		step.Path, err = s.resolve(k, patch.Path)
		if err != nil {
			return "", err
		}
		documents, err = s.parseFile(step.Path)
		if err != nil {
			return "", err
		}
	}
	var text []byte
	for i, document := range documents {
		step.Document = i
		text = appendDocument(text, s.stampPatch(document, step))
	}
	return s.put(k, text, at.line), nil
}

func (s *stage) stampPatch(patch *yaml.Node, step Step) *yaml.Node {
	switch patch.Kind {
	case yaml.MappingNode:
		step.Kind = MergePatch
		return stamped(patch, s.record(step))
	case yaml.SequenceNode:
		step.Kind = JSONPatch
		operation := yaml.NewMapRNode(&map[string]string{"op": "add", "path": "/" + s.record(step), "value": "x"})
		return &yaml.Node{Kind: yaml.SequenceNode, Content: append(slices.Clone(patch.Content), operation.YNode())}
	}
	return patch
}

// addReplicas stamps what each entry names through the transformer that
// Kustomize uses itself, which knows an object by its earlier names too.
func (s *stage) addReplicas(k *kustomization, entries []types.Replica, in holder) []types.Replica {
	var staged []types.Replica
	for i, entry := range entries {
		field := in.field.Key("replicas").Index(i)
		if s.admit(k, in, field) {
			s.addStamper(
				k,
				stamper{Kind: "ReplicaCountTransformer", Replica: &entry},
				Step{Kind: Replicas, Path: in.path, Field: field},
			)
			staged = append(staged, entry)
		}
	}
	return staged
}

// stampAll stamps every object that passes through k.
func (s *stage) stampAll(k *kustomization, step Step) {
	s.addStamper(k, stamper{Kind: "LabelTransformer", Labels: map[string]string{"x": "x"}}, step)
}

// stamper configures a built-in transformer to write to a stamp.
type stamper struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Metadata   types.ObjectMeta  `json:"metadata"`
	Replica    *types.Replica    `json:"replica,omitempty"`
	Labels     map[string]string `json:"labels,omitempty"`
	FieldSpecs []types.FieldSpec `json:"fieldSpecs"`
}

func (s *stage) addStamper(k *kustomization, config stamper, step Step) {
	config.APIVersion, config.Metadata.Name = "builtin", s.record(step)
	config.FieldSpecs = []types.FieldSpec{{Path: config.Metadata.Name, CreateIfNotPresent: true}}
	text, _ := json.Marshal(config) // Nothing in it can fail to encode.
	// It goes first, as one of the user's may rename or delete the object.
	k.Transformers = slices.Insert(k.Transformers, 0, s.put(k, text, 0))
}
