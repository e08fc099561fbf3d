package manifest

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// decodeObject builds the object of one mapping.
func decodeObject(node *yaml.Node, from *written) *Object {
	object := &Object{Origin: from, written: from, Ref: identify(node, from)}
	d := &decoder{object: object, root: node, options: from.options}
	if kind, ok := findBuiltIn(from.kind); ok {
		object.Ref.Group = kind.group()
		object.Value = d.builtIn(from.kind, kind)
	} else if fault, misspelt := misspeltKind(from.kind); misspelt {
		object.Faults = []Fault{fault}
	} else {
		object.Value = d.custom()
	}
	if isClusterScoped(object.Ref.Group, object.Ref.Kind) {
		object.Ref.Namespace = ""
	}
	if object.Value != nil {
		object.Value.SetName(object.Ref.Name)
		object.Value.SetNamespace(object.Ref.Namespace)
	}
	return object
}

// identify names an object. One with only a generateName goes by that prefix.
func identify(node *yaml.Node, from *written) finding.Object {
	metadata := source.Get(node, "metadata")
	text := func(key string) string { return withDefaults(source.GetString(metadata, key)) }
	return finding.Object{
		Group:     from.kind.group(),
		Kind:      from.kind.kind,
		Namespace: cmp.Or(text("namespace"), from.options.Namespace, corev1.NamespaceDefault),
		Name:      cmp.Or(text("name"), text("generateName")),
	}
}

func (d *decoder) builtIn(written typeMeta, kind builtIn) metav1.Object {
	d.strict = kind.strict && !d.options.Live
	if fault, unserved := unservedFault(written, kind); unserved && d.strict {
		// The fields of an older version are no further faults.
		d.object.Faults = append(d.object.Faults, fault)
		d.strict = false
	}
	if written == autoscalerV1 {
		return d.autoscalerV1()
	}
	value := kind.create()
	d.decode(nil, value)
	if strings.Contains(written.apiVersion, "beta") {
		defaultSelector(value)
	}
	return value
}
