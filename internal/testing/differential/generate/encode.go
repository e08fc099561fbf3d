//go:build differential

package generate

import (
	"bytes"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// encode writes the objects as YAML that is short enough to read.
func encode(objects []runtime.Object) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	for _, object := range objects {
		kinds, _, err := scheme.Scheme.ObjectKinds(object)
		if err != nil {
			return nil, err
		}
		object.GetObjectKind().SetGroupVersionKind(kinds[0])
		data, err := json.Marshal(object)
		if err != nil {
			return nil, err
		}
		var document yaml.Node
		if err := yaml.Unmarshal(data, &document); err != nil {
			return nil, err
		}
		noise := []string{"nodeInfo", "daemonEndpoints"}
		if !hasStatus(object) {
			noise = append(noise, "status")
		}
		tidy(document.Content[0], noise)
		if err := encoder.Encode(&document); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return text.Bytes(), err
}

func hasStatus(object runtime.Object) bool {
	switch object.(type) {
	case *corev1.Node, *corev1.Pod:
		return true
	}
	return false
}

// tidy drops the noise and what is empty, so it cannot write a selector that
// matches everything. It keeps a collection of scalars on one line.
func tidy(node *yaml.Node, noise []string) {
	for _, child := range node.Content {
		tidy(child, noise)
	}
	if node.Kind == yaml.MappingNode {
		var kept []*yaml.Node
		for field := range slices.Chunk(node.Content, 2) {
			if !slices.Contains(noise, field[0].Value) && (field[1].Value != "" || len(field[1].Content) > 0) {
				kept = append(kept, field...)
			}
		}
		node.Content = kept
	}
	node.Style = 0
	nested := slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return child.Kind != yaml.ScalarNode })
	if node.Kind != yaml.ScalarNode && !nested {
		node.Style = yaml.FlowStyle
	}
}
