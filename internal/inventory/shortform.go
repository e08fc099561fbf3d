package inventory

import (
	"cmp"
	_ "embed" // for the schema
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/schema"
	"github.com/schedlint/schedlint/internal/text"
)

//go:embed inventory.schema.json
var schemaText string

var shortFormSchema = schema.New(schemaText)

// entry is a value of a short form that has passed the schema. It is read from
// its node, which keeps the text of 1.30 and of a label such as 007.
type entry struct {
	tree  *source.Tree
	field source.Field
	// node is nil for a value that is absent.
	node *yaml.Node
}

func (e entry) key(name string) entry { return e.at(source.Field{name}) }
func (e entry) at(field source.Field) entry {
	return entry{e.tree, e.field.Key(field...), source.Get(e.node, field...)}
}
func (e entry) text() string { return source.GetString(e.node) }
func (e entry) isSet() bool  { return source.TypeOf(e.node) != source.Null }
func (e entry) isTrue() bool { return e.isSet() && source.IsTrue(e.node) }

func (e entry) number() int32 {
	number, _ := source.Int(e.node)
	return int32(min(max(number, math.MinInt32), math.MaxInt32))
}

func (e entry) items() []entry {
	items := make([]entry, len(source.Elements(e.node)))
	for i := range items {
		items[i] = entry{e.tree, e.field.Index(i), e.node.Content[i]}
	}
	return items
}

// pairs yields every key, even one without a value.
func (e entry) pairs() iter.Seq2[string, entry] {
	return func(yield func(string, entry) bool) {
		for key, value := range source.Pairs(e.node) {
			if !yield(key.Value, entry{e.tree, e.field.Key(key.Value), value}) {
				return
			}
		}
	}
}

// texts reads a mapping of scalars. It is nil for an absent one.
func (e entry) texts() (texts map[string]string) {
	if e.isSet() {
		texts = map[string]string{}
	}
	for key, value := range e.pairs() {
		texts[key] = value.text()
	}
	return texts
}

// size counts the keys of a mapping.
func (e entry) size() int {
	if e.node == nil {
		return 0
	}
	return len(e.node.Content) / 2
}

// keys leaves out those without a value, as the schema's check does.
func (e entry) keys() []string {
	var keys []string
	for key, value := range source.Pairs(e.node) {
		if source.TypeOf(value) != source.Null {
			keys = append(keys, key.Value)
		}
	}
	return keys
}

// File and Locate make an entry the origin of the objects that it expands to.
func (e entry) File() string { return e.tree.Path }

func (e entry) Locate(field source.Field) (source.Location, []finding.Related) {
	if len(field) == 3 && field[1] == "labels" && field[2] == corev1.LabelTopologyZone && e.key("zones").isSet() {
		return e.tree.Locate(e.field.Key("zones")), nil
	}
	for i, step := range field {
		if step == "unschedulable" {
			step = "cordoned"
		}
		if e.key(step).isSet() {
			return e.tree.Locate(e.field.Key(step).Key(field[i+1:]...)), nil
		}
	}
	return e.tree.Locate(e.field), nil
}

// decodeStrictly refuses a key that the target does not have. It leaves the target alone for a nil node.
func decodeStrictly(node *yaml.Node, target any) error {
	err := jsonyaml.UnmarshalStrict([]byte(inline(node)), target)
	if err == nil {
		return nil
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return errors.New(source.Clip(strings.TrimPrefix(err.Error(), "json: ")))
}

func (r *reader) refuse(e entry, problem, remedy string) {
	r.fail(e.tree.Locate(e.field), source.Clip(e.field.String())+" "+problem, remedy)
}

func (r *reader) shortForm(tree *source.Tree) {
	if mistakes := shortFormSchema.Check(tree); len(mistakes) > 0 {
		for _, mistake := range mistakes {
			r.fail(mistake.Location, mistake.Message, mistake.Remedy)
		}
		return
	}
	root := entry{tree: tree, node: tree.Root}
	if declared := root.key("kubeVersion"); declared.isSet() {
		version, err := kube.ParseVersion(declared.text())
		if err != nil {
			r.fail(tree.Locate(declared.field), source.Clip(err.Error()), "correct kubeVersion, or remove it")
		}
		r.state.KubeVersion = version.String()
	}
	r.state.Provider = cmp.Or(root.key("provider").text(), r.state.Provider)
	for _, gate := range root.key("featureGates").keys() {
		if r.state.Gates == nil {
			r.state.Gates = map[string]bool{}
		}
		r.state.Gates[gate] = root.key("featureGates").key(gate).isTrue()
	}
	classes := root.key("priorityClasses")
	r.state.ListsClasses = r.state.ListsClasses || classes.isSet()
	for _, name := range classes.keys() {
		r.priorityClass(name, classes.key(name))
	}
	for _, pool := range root.key("pools").items() {
		r.pool(pool)
	}
	for _, workload := range root.key("workloads").items() {
		r.workload(workload)
	}
}

func (r *reader) priorityClass(name string, e entry) {
	class := &schedulingv1.PriorityClass{Value: e.number(), GlobalDefault: e.key("globalDefault").isTrue()}
	class.Name = name
	if value := e.key("value"); value.isSet() {
		class.Value = value.number()
	}
	if policy := e.key("preemptionPolicy"); policy.isSet() {
		class.PreemptionPolicy = new(corev1.PreemptionPolicy(policy.text()))
	}
	r.add(
		&manifest.Object{
			Ref:    finding.Object{Group: schedulingv1.GroupName, Kind: "PriorityClass", Name: name},
			Value:  class,
			Origin: e,
		},
	)
}

func (r *reader) labels(e entry) map[string]string {
	labels := map[string]string{}
	for _, key := range e.keys() {
		labels[key] = e.key(key).text()
		r.checkLabel(e.key(key), key, labels[key])
	}
	return labels
}

func (r *reader) checkLabel(e entry, key, value string) {
	const characters = `at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`
	if len(content.IsLabelKey(key)) > 0 {
		r.refuse(
			e,
			fmt.Sprintf("has the key %s, which Kubernetes does not allow", source.Quote(key)),
			`use an optional domain and "/", then `+characters,
		)
	} else if len(content.IsLabelValue(value)) > 0 {
		r.refuse(
			e,
			fmt.Sprintf("has the value %s, which Kubernetes does not allow", source.Quote(value)),
			"use "+characters,
		)
	}
}

func (r *reader) resources(e entry) corev1.ResourceList {
	standard := []string{"cpu", "memory", "pods", "ephemeral-storage"}
	resources := corev1.ResourceList{}
	for i := 0; e.isSet() && i < len(e.node.Content); i += 2 {
		if slip, meant := manifest.DecimalComma(e.node, i); slip != "" {
			r.refuse(e.key(e.node.Content[i-2].Value), slip, "write "+meant)
		}
	}
	for _, name := range e.keys() {
		value := e.key(name)
		amount, ok := manifest.Quantity(value.node)
		meant, near := text.Closest(name, standard)
		switch {
		case !ok || amount.Sign() < 0:
			r.refuse(
				value,
				fmt.Sprintf("is %s, but must be a quantity of 0 or more", source.Describe(value.node)),
				manifest.QuantityRemedy(value.text()),
			)
		case meant == name,
			strings.Contains(name, "/"),
			strings.HasPrefix(name, corev1.ResourceHugePagesPrefix),
			strings.HasPrefix(name, corev1.ResourceAttachableVolumesPrefix):
			resources[corev1.ResourceName(name)] = amount
		case near && name != "gpu":
			r.refuse(value, "is no resource; did you mean "+meant+"?", "rename it to "+meant)
		default:
			r.refuse(
				value,
				"is no resource",
				"use cpu, memory, pods, ephemeral-storage, hugepages-SIZE, or a name with a domain such as nvidia.com/gpu",
			)
		}
	}
	return resources
}
