package kustomize

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// A stamp is a top-level key of an object, such as schedlintStep3, which says that a step touched it.
const (
	stampPrefix = "schedlintStep"
	stampValue  = "x"
)

// newStamp records a step, and returns its stamp.
func (s *stage) newStamp(step Step) string {
	s.steps = append(s.steps, step)
	return stampPrefix + strconv.Itoa(len(s.steps)-1)
}

// takeStamps removes an object's stamps and returns their steps.
func takeStamps(object *yaml.Node) []int {
	var steps []int
	var kept []*yaml.Node
	for pair := range slices.Chunk(object.Content, 2) {
		number, isStamp := strings.CutPrefix(pair[0].Value, stampPrefix)
		if step, err := strconv.Atoi(number); isStamp && err == nil {
			steps = append(steps, step)
		} else {
			kept = append(kept, pair...)
		}
	}
	object.Content = kept
	slices.Sort(steps)
	return steps
}

// withStamp returns a copy of a mapping with one more key.
func withStamp(mapping *yaml.Node, stamp string) *yaml.Node {
	key := yaml.NewStringRNode(stamp).YNode()
	value := yaml.NewStringRNode(stampValue).YNode()
	return &yaml.Node{Kind: yaml.MappingNode, Content: append(slices.Clone(mapping.Content), key, value)}
}

// stampObjects writes out the objects of some documents, each with a step of
// its own. It stops at one that lacks a kind or a name, and returns that.
func (s *stage) stampObjects(documents []*yaml.Node, step Step) (text []byte, nameless *yaml.Node) {
	for i, document := range documents {
		for field, object := range tree.Objects(document) {
			if source.GetString(object, "kind") == "" || source.GetString(object, "metadata", "name") == "" {
				return nil, object
			}
			step.Document = i
			step.Field = field
			text = appendDocument(text, withStamp(object, s.newStamp(step)))
		}
	}
	return text, nil
}

// stampPatch returns a copy of a patch that also stamps what it is applied to.
func (s *stage) stampPatch(patch *yaml.Node, step Step) *yaml.Node {
	switch patch.Kind {
	case yaml.MappingNode:
		step.Kind = MergePatch
		return withStamp(patch, s.newStamp(step))
	case yaml.SequenceNode:
		step.Kind = JSONPatch
		operation := map[string]string{"op": "add", "path": "/" + s.newStamp(step), "value": stampValue}
		operations := append(slices.Clone(patch.Content), yaml.NewMapRNode(&operation).YNode())
		return &yaml.Node{Kind: yaml.SequenceNode, Content: operations}
	}
	return patch
}

func appendDocument(text []byte, document *yaml.Node) []byte {
	text = append(text, "---\n"...)
	return append(text, tree.Emit(document)...)
}

// stampReplicaTarget stamps the object that an entry of replicas names. It uses the
// same transformer as Kustomize does, which knows an object by its earlier names too.
func (s *stage) stampReplicaTarget(k *kustomization, entry types.Replica, step Step) {
	s.addStamper(k, stamper{Kind: "ReplicaCountTransformer", Replica: &entry}, step)
}

// stampAll stamps every object that passes through k.
func (s *stage) stampAll(k *kustomization, step Step) {
	s.addStamper(k, stamper{Kind: "LabelTransformer", Labels: map[string]string{stampValue: stampValue}}, step)
}

// stamper configures a built-in transformer to write to a stamp, in place of its usual fields.
type stamper struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Metadata   types.ObjectMeta  `json:"metadata"`
	Replica    *types.Replica    `json:"replica,omitempty"`
	Labels     map[string]string `json:"labels,omitempty"`
	FieldSpecs []types.FieldSpec `json:"fieldSpecs"`
}

func (s *stage) addStamper(k *kustomization, config stamper, step Step) {
	stamp := s.newStamp(step)
	config.APIVersion = "builtin"
	config.Metadata.Name = stamp
	config.FieldSpecs = []types.FieldSpec{{Path: stamp, CreateIfNotPresent: true}}
	text, _ := json.Marshal(config) // Nothing in it can fail to encode.
	// It goes first, as one of the user's transformers may rename or delete the object.
	k.Transformers = slices.Insert(k.Transformers, 0, s.stageFile(k, text, 0))
}
