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

	"github.com/schedlint/schedlint/internal/lists"
)

// encode writes the objects as YAML that is short enough to read.
func encode(objects []runtime.Object) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	for _, object := range objects {
		document, err := documentOf(object)
		if err != nil {
			return nil, err
		}
		if err := encoder.Encode(document); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return text.Bytes(), err
}

func documentOf(object runtime.Object) (*yaml.Node, error) {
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
	unwanted := []string{"nodeInfo", "daemonEndpoints"}
	if !hasStatus(object) {
		unwanted = append(unwanted, "status")
	}
	tidy(document.Content[0], unwanted)
	return &document, nil
}

func hasStatus(object runtime.Object) bool {
	switch object := object.(type) {
	case *corev1.Node, *corev1.Pod:
		return true
	case *corev1.PersistentVolume:
		return object.Status.Phase != ""
	}
	return false
}

// tidy drops the unwanted fields and the empty ones, so a case cannot have an empty
// selector. It puts each collection of scalars on one line.
func tidy(node *yaml.Node, unwanted []string) {
	for _, child := range node.Content {
		tidy(child, unwanted)
	}
	if node.Kind == yaml.MappingNode {
		var kept []*yaml.Node
		for field := range slices.Chunk(node.Content, 2) {
			key := field[0]
			value := field[1]
			hasValue := value.Value != "" || len(value.Content) > 0
			if hasValue && !slices.Contains(unwanted, key.Value) {
				kept = append(kept, key, value)
			}
		}
		node.Content = kept
	}
	node.Style = 0 // This drops the quotes and braces of JSON.
	if !isScalar(node) && lists.All(node.Content, isScalar) {
		node.Style = yaml.FlowStyle
	}
}

func isScalar(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode }
