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
func decodeObject(node *yaml.Node, from *textOrigin) *Object {
	object := &Object{Ref: identify(node, from), Origin: from, readFrom: from}
	d := &decoder{object: object, root: node, options: from.options}
	if kind, ok := findBuiltIn(from.typeMeta); ok {
		object.Ref.Group = kind.group()
		object.Value = d.builtIn(from.typeMeta, kind)
	} else if fault, isMisspelt := misspeltKindFault(from.typeMeta); isMisspelt {
		d.addFault(fault)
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
func identify(node *yaml.Node, from *textOrigin) finding.Object {
	metadata := func(key string) string { return withDefaults(source.GetString(node, "metadata", key)) }
	return finding.Object{
		Group:     from.typeMeta.group(),
		Kind:      from.typeMeta.kind,
		Namespace: cmp.Or(metadata("namespace"), from.options.Namespace, corev1.NamespaceDefault),
		Name:      cmp.Or(metadata("name"), metadata("generateName")),
	}
}

func (d *decoder) builtIn(written typeMeta, kind builtIn) metav1.Object {
	d.strict = kind.strict && !d.options.Live
	if d.strict && !kind.isServedAs(written) {
		d.addFault(unservedFault(written, kind))
		// The fields of an older version would only repeat that fault.
		d.strict = false
	}
	if written == autoscalerV1 {
		return d.autoscalerV1()
	}
	if convert := olderDeviceKinds[written.kind]; convert != nil && HasOlderDeviceLayout(written.apiVersion) {
		return convert(d)
	}
	value := kind.create()
	d.decode(nil, value)
	if strings.Contains(written.apiVersion, "beta") {
		defaultSelector(value)
	}
	return value
}
