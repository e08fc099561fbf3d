package inventory

import (
	"cmp"
	_ "embed" // for the schema
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/schema"
)

//go:embed inventory.schema.json
var schemaText string

var shortFormSchema = schema.New(schemaText)

// isShortForm also recognizes a short form whose apiVersion or kind is wrong or missing, so that it is told so.
func isShortForm(d document) bool {
	if d.object == nil {
		return source.Get(d.tree().Root, "pools") != nil
	}
	_, item := d.object.Document()
	isListItem := len(item) > 0
	return !isListItem && (d.object.Ref.Kind == "Inventory" || d.object.Ref.Group == "schedlint")
}

func (r *reader) readShortForm(d document) {
	tree := d.tree()
	if mistakes := shortFormSchema.Check(tree); len(mistakes) > 0 {
		for _, mistake := range mistakes {
			r.fail(mistake.Location, mistake.Message, mistake.Remedy)
		}
		return
	}
	root := entry{tree: tree, node: tree.Root}
	r.readKubeVersion(root.key("kubeVersion"))
	r.inventory.Provider = cmp.Or(root.key("provider").text(), r.inventory.Provider)
	r.readFeatureGates(root.key("featureGates"))
	if classes := root.key("priorityClasses"); classes.isSet() {
		r.inventory.ListsClasses = true
		for _, name := range classes.keys() {
			r.readPriorityClass(name, classes.key(name))
		}
	}
	for _, pool := range root.key("pools").items() {
		r.declare(pool)
	}
	r.inventory.Autopilot = r.inventory.Autopilot || root.key("autopilot").isTrue()
	profiles := fargateSelectorsIn(root.key("fargateProfiles"))
	r.inventory.FargateProfiles = append(r.inventory.FargateProfiles, profiles...)
	for _, workload := range root.key("workloads").items() {
		r.readWorkload(workload)
	}
	for _, object := range root.key("objects").items() {
		at := object.location()
		r.readDocuments(at.Path, strings.Repeat("\n", at.Line-1)+inline(object.node))
	}
}

func (r *reader) readKubeVersion(e entry) {
	if !e.isSet() {
		return
	}
	version, err := kube.ParseVersion(e.text())
	if err != nil {
		r.fail(e.location(), source.Clip(err.Error()), "correct kubeVersion, or remove it")
		return
	}
	r.inventory.KubeVersion = version.String()
}

func (r *reader) readFeatureGates(e entry) {
	for _, gate := range e.keys() {
		if r.inventory.Gates == nil {
			r.inventory.Gates = map[string]bool{}
		}
		r.inventory.Gates[gate] = e.key(gate).isTrue()
	}
}

// readPriorityClass reads a number, or a mapping with that value and more.
func (r *reader) readPriorityClass(name string, e entry) {
	class := &schedulingv1.PriorityClass{Value: e.number(), GlobalDefault: e.key("globalDefault").isTrue()}
	class.Name = name
	if value := e.key("value"); value.isSet() {
		class.Value = value.number()
	}
	if policy := e.key("preemptionPolicy"); policy.isSet() {
		class.PreemptionPolicy = new(corev1.PreemptionPolicy(policy.text()))
	}
	ref := finding.Object{Group: schedulingv1.GroupName, Kind: "PriorityClass", Name: name}
	r.add(&manifest.Object{Ref: ref, Value: class, Origin: e})
}

// fargateSelectorsIn reads those of the short form, or of one of eksctl's profiles.
func fargateSelectorsIn(selectors entry) (profiles []manifest.FargateProfile) {
	for _, e := range selectors.items() {
		profiles = append(profiles, manifest.FargateProfile{
			Namespace: e.key("namespace").text(),
			Labels:    e.key("labels").texts(),
			Assumed:   e.key("assumed").isTrue(),
		})
	}
	return profiles
}
