package inventory

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

const documentStart = "apiVersion: schedlint/v1\nkind: Inventory"

// writer lays the short form out as a person would write it.
type writer struct{ strings.Builder }

func (w *writer) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w *writer) header(inventory *manifest.Inventory, provider string) {
	w.line(documentStart)
	if inventory.KubeVersion != "" {
		w.line("kubeVersion: %q", inventory.KubeVersion)
	}
	if provider != "" {
		w.line("provider: %s", provider)
	}
	if inventory.Autopilot {
		w.line("autopilot: true")
	}
	w.fargateProfiles(inventory.FargateProfiles)
	if len(inventory.Gates) > 0 {
		w.line("featureGates:")
	}
	for _, gate := range slices.Sorted(maps.Keys(inventory.Gates)) {
		w.line("  %q: %t", gate, inventory.Gates[gate])
	}
}

func (w *writer) fargateProfiles(profiles []manifest.FargateProfile) {
	if len(profiles) > 0 {
		w.line("fargateProfiles:")
	}
	for _, profile := range profiles {
		var fields flowMapping
		fields.add("namespace", scalar(profile.Namespace))
		fields.add("labels", inlineStrings(profile.Labels))
		fields.addFlag("assumed", profile.Assumed)
		w.line("  - %s", fields)
	}
}

// priorityClasses writes an empty mapping if the inventory is known to have none.
func (w *writer) priorityClasses(classes []*schedulingv1.PriorityClass, areListed bool) {
	// The classes of Kubernetes itself exist in every cluster.
	classes = lists.Filter(classes, func(class *schedulingv1.PriorityClass) bool {
		return class.Name != "system-cluster-critical" && class.Name != "system-node-critical"
	})
	if len(classes) > 0 {
		w.line("priorityClasses:")
	} else if areListed {
		w.line("priorityClasses: {}")
	}
	for _, class := range classes {
		w.line("  %s: %s", scalar(class.Name), inlinePriorityClass(class))
	}
}

// inlinePriorityClass gives the value alone, unless the class has more to it.
func inlinePriorityClass(class *schedulingv1.PriorityClass) string {
	value := strconv.Itoa(int(class.Value))
	var fields flowMapping
	fields.add("value", value)
	if class.PreemptionPolicy != nil && *class.PreemptionPolicy == corev1.PreemptNever {
		fields.add("preemptionPolicy", "Never")
	}
	fields.addFlag("globalDefault", class.GlobalDefault)
	if len(fields) == 1 {
		return value
	}
	return fields.String()
}

func (w *writer) schedulerConfig(config *manifest.Object) {
	if config == nil {
		return
	}
	root := config.Node()
	w.line("---\napiVersion: %s\nkind: %s", scalar(config.APIVersion()), config.Ref.Kind)
	profiles := source.Elements(source.Get(root, "profiles"))
	if len(profiles) > 0 {
		w.line("profiles:")
	}
	for _, profile := range profiles {
		w.line("  - %s", inline(profile))
	}
	// An extender's address and certificates stay out, but it matters that there is one.
	if len(source.Elements(source.Get(root, "extenders"))) > 0 {
		w.line("extenders: [{}]")
	}
}
