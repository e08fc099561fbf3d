package kustomize

import (
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// editList is a list of patches or replica counts, as the place of its steps.
type editList struct {
	// path is that of the kustomization. It is empty for a list in an addition.
	path  string
	field source.Field
}

func (k *kustomization) list(key string) editList {
	return editList{path: k.path, field: source.Field{key}}
}

func (a addition) list(key string) editList { return editList{field: a.field.Key(key)} }

// addEdits stages what k does to its objects, in Kustomize's order.
func (s *stage) addEdits(k *kustomization, additions []addition) (err error) {
	deprecated := deprecatedIn(&k.Kustomization)
	*deprecated.mergePatches, err = s.addMergePatches(k, *deprecated.mergePatches, k.list("patchesStrategicMerge"))
	if err != nil {
		return err
	}
	k.Patches, err = s.addPatches(k, k.Patches, k.list("patches"))
	if err != nil {
		return err
	}
	for _, added := range additions {
		patches, err := s.addPatches(k, added.Patches, added.list("patches"))
		if err != nil {
			return err
		}
		k.Patches = append(k.Patches, patches...)
	}
	if k.root != nil && k.hasSettings() {
		s.stampAll(k, Step{Kind: Settings, Path: k.path})
	}
	*deprecated.jsonPatches, err = s.addPatches(k, *deprecated.jsonPatches, k.list("patchesJson6902"))
	if err != nil {
		return err
	}
	k.Replicas = s.addReplicas(k, k.Replicas, k.list("replicas"))
	for _, added := range additions {
		k.Replicas = append(k.Replicas, s.addReplicas(k, added.Replicas, added.list("replicas"))...)
	}
	return nil
}

// hasSettings reports whether k is a step of the kind Settings.
func (k *kustomization) hasSettings() bool {
	maySetAnyField := len(k.Replacements) > 0 || len(k.Transformers) > 0
	return k.Namespace != "" || len(k.Labels) > 0 || maySetAnyField
}

// countEdit notes where an entry of a list is, and reports whether it is within the editLimit.
func (s *stage) countEdit(k *kustomization, list editList, index int) (at position, withinLimit bool) {
	at = position{path: s.request.FileToBlame}
	if list.path != "" {
		at = position{path: k.path, line: k.lineOfField(list.field.Index(index))}
	}
	s.edits = append(s.edits, at)
	return at, len(s.edits) <= s.editLimit
}

// addMergePatches stages patchesStrategicMerge, whose entries are paths or inline patches.
func (s *stage) addMergePatches(
	k *kustomization,
	entries []types.PatchStrategicMerge,
	list editList,
) ([]types.PatchStrategicMerge, error) {
	var staged []types.PatchStrategicMerge
	for i, entry := range entries {
		at, withinLimit := s.countEdit(k, list, i)
		if !withinLimit {
			continue
		}
		patch := types.Patch{Path: string(entry)}
		if isInline(string(entry)) {
			patch = types.Patch{Patch: string(entry)}
		}
		ifInline := Step{Path: list.path, Field: list.field.Index(i), Inline: true}
		name, err := s.addPatch(k, patch, at, ifInline)
		if err != nil {
			return nil, err
		}
		staged = append(staged, types.PatchStrategicMerge(name))
	}
	return staged, nil
}

func (s *stage) addPatches(k *kustomization, patches []types.Patch, list editList) ([]types.Patch, error) {
	var staged []types.Patch
	for i, patch := range patches {
		at, withinLimit := s.countEdit(k, list, i)
		if !withinLimit {
			continue
		}
		ifInline := Step{Path: list.path, Field: list.field.Index(i).Key("patch"), Inline: true}
		name, err := s.addPatch(k, patch, at, ifInline)
		if err != nil {
			return nil, err
		}
		patch.Path = name
		patch.Patch = ""
		staged = append(staged, patch)
	}
	return staged, nil
}

// addPatch stages a patch with its stamps, as a file, and returns the reference to that.
func (s *stage) addPatch(k *kustomization, patch types.Patch, at position, ifInline Step) (string, error) {
	hasPath := patch.Path != ""
	hasText := patch.Patch != ""
	if hasPath == hasText {
		return "", at.problem("a patch needs either a path or its text")
	}
	if hasText {
		documents, err := tree.Parse([]byte(patch.Patch))
		if err != nil {
			return "", at.problem("this inline patch does not parse: at its line %d, %v", tree.Line(err), err)
		}
		return s.stagePatch(k, documents, ifInline, at.line), nil
	}
	path, err := s.resolve(k, patch.Path)
	if err != nil {
		return "", err
	}
	documents, err := s.parseFile(path)
	if err != nil {
		return "", err
	}
	return s.stagePatch(k, documents, Step{Path: path}, at.line), nil
}

func (s *stage) stagePatch(k *kustomization, documents []*yaml.Node, step Step, line int) string {
	var text []byte
	for i, document := range documents {
		step.Document = i
		text = appendDocument(text, s.stampPatch(document, step))
	}
	return s.stageFile(k, text, line)
}

func (s *stage) addReplicas(k *kustomization, entries []types.Replica, list editList) []types.Replica {
	var staged []types.Replica
	for i, entry := range entries {
		if _, withinLimit := s.countEdit(k, list, i); withinLimit {
			s.stampReplicaTarget(k, entry, Step{Kind: Replicas, Path: list.path, Field: list.field.Index(i)})
			staged = append(staged, entry)
		}
	}
	return staged
}
