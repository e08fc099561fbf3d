package manifest

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/manifest/recipe"
	"github.com/schedlint/schedlint/internal/source"
)

// This file decodes what a recipe has made of a resource.

// describe adds what one definition makes of the resource. It returns false if the definition does not apply.
func (d *decoder) describe(workload *CustomWorkload, definition *WorkloadMapping, view *view) (applies bool) {
	resource := recipe.Written(d.root, source.Field{})
	if definition.recipe == nil {
		return d.describeByPaths(workload, definition, resource)
	}
	result, err := definition.recipe.Expand(recipe.Input{
		Resource: resource,
		Name:     d.object.Ref.Name,
		Cluster:  view,
		Fill:     d.fill,
		Lenient:  view.Lenient,
	})
	if err != nil {
		workload.Unknown = err.Error()
		return true
	}
	workload.Assumption = cmp.Or(workload.Assumption, strings.Join(result.Assumptions, ", and that "))
	first := len(workload.Sets)
	d.addMade(workload, result.Value)
	for i := first; i < len(workload.Sets); i++ {
		workload.Sets[i].Partial = true
	}
	return !result.IsAbsent()
}

// describeByPaths is for the short form of a definition.
func (d *decoder) describeByPaths(workload *CustomWorkload, paths *WorkloadMapping, resource *recipe.Value) bool {
	template := resource.Get(pathOf(paths.Template)...)
	if template.Type != source.Mapping {
		return false
	}
	set := recipe.NewMapping(template.Field).With("template", template)
	if paths.Replicas != "" {
		set = set.With("replicas", resource.Get(pathOf(paths.Replicas)...))
	}
	d.addSet(workload, set)
	return true
}

// fill is for recipe.Input. Operators such as Argo's fill in {{ }} themselves, so that counts even in a chart.
func (d *decoder) fill(text string) (filled string, isKnown bool) {
	filled = withDefaults(text)
	return filled, !(&decoder{options: &Options{}}).hasPlaceholder(filled)
}

func (d *decoder) addMade(workload *CustomWorkload, made *recipe.Value) {
	for _, set := range made.Get("pods").Items() {
		d.addSet(workload, set)
	}
	for _, budget := range made.Get("budgets").Items() {
		workload.Budgets = append(workload.Budgets, d.budget(workload, budget))
	}
	d.decodeMade(workload, made.Without("pods", "budgets"), &workload.Made)
}

func (d *decoder) addSet(workload *CustomWorkload, value *recipe.Value) {
	template := value.Get("template")
	isBare := template.Type == source.Mapping && template.Get("spec").IsAbsent() && template.Get("metadata").IsAbsent()
	if isBare {
		value = value.With("template", templateAround(template))
	}
	set := PodSet{Partial: isBare, Fields: fieldsOfSet(value)}
	set.Unchecked = d.decodeMade(workload, value, &set)
	if len(set.Labels) > 0 {
		set.Template.Labels = labels.Merge(set.Template.Labels, set.Labels)
	}
	for i := range set.Claims {
		if claim := &set.Claims[i].Spec; len(claim.AccessModes) == 0 {
			claim.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
		}
	}
	workload.Sets = append(workload.Sets, set)
}

// templateAround is for a pod spec that has no template round it, or for a few of its fields.
func templateAround(pod *recipe.Value) *recipe.Value {
	if len(pod.Get("containers").Items()) == 0 {
		// The resources are then those of the container that the operator adds, and not pod-level.
		main := recipe.NewMapping(pod.Field).
			With("name", recipe.NewText(pod.Field, "main")).
			With("resources", pod.Get("resources"))
		pod = pod.Without("resources").With("containers", recipe.NewList(pod.Field, main))
	}
	return recipe.NewMapping(pod.Field).With("spec", pod)
}

func (d *decoder) budget(workload *CustomWorkload, value *recipe.Value) (budget OperatorBudget) {
	d.decodeMade(workload, value.Without("decidedBy", "enabledBy"), &budget)
	setting := value.Get("spec", "minAvailable")
	if setting.IsAbsent() {
		setting = value.Get("spec", "maxUnavailable")
	}
	budget.Field = setting.Field
	if decider := value.Get("decidedBy"); !decider.IsImplied {
		budget.Field = decider.Field
	}
	if off := value.Get("enabledBy"); !off.IsImplied {
		budget.Off = off.Field
	}
	budget.Remedy = cmp.Or(budget.Remedy, "let the budget allow one eviction, as with maxUnavailable: 1")
	return budget
}

// decodeMade fills a target from a value, and takes what is not known in it back to the fields that it came from.
// It returns those of them that matter.
func (d *decoder) decodeMade(workload *CustomWorkload, value *recipe.Value, target any) (unchecked UncheckedFields) {
	scratch := &Object{Ref: d.object.Ref}
	inner := decoder{object: scratch, root: value.Node(), options: &Options{}}
	inner.decode(nil, target)
	for _, fault := range scratch.Faults {
		fault.Field = value.Get(fault.Field...).Field
		d.addFault(fault)
	}
	for _, path := range scratch.unknown {
		field := value.Get(path...).Field
		matters := slices.ContainsFunc(scratch.Unchecked, path.Equal)
		if matters {
			unchecked = append(unchecked, field)
		}
		other, _ := workload.WrittenIn(field)
		isNoted := slices.ContainsFunc(d.object.unknown, field.Equal)
		switch {
		case other != nil && matters:
			workload.NotSimulated = lendsPlaceholder(other)
		case other == nil && !isNoted:
			d.path = field
			d.markUnknown(matters)
			d.path = nil
		}
	}
	return unchecked
}
