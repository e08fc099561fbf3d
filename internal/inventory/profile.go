package inventory

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulerv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

const schedulerKind = "KubeSchedulerConfiguration"

// The default plugins: those that score, those whose filter the model can leave out,
// the others that it has, and those that it does without.
var (
	scorePlugins = []string{
		"TaintToleration",
		"NodeAffinity",
		"PodTopologySpread",
		"InterPodAffinity",
		"NodeResourcesFit",
		"NodeResourcesBalancedAllocation",
		"ImageLocality",
	}
	switchablePlugins = []string{
		"TaintToleration",
		"PodTopologySpread",
		"InterPodAffinity",
		"NodeVolumeLimits",
		"DefaultPreemption",
	}
	neededPlugins = []string{
		"NodeUnschedulable",
		"NodeAffinity",
		"NodePorts",
		"NodeResourcesFit",
		"VolumeRestrictions",
		"VolumeBinding",
		"VolumeZone",
	}
	idlePlugins = []string{
		"PrioritySort",
		"NodeName",
		"DefaultBinder",
		"SchedulingGates",
		"DynamicResources",
		"EBSLimits",
		"GCEPDLimits",
		"AzureDiskLimits",
		"CinderLimits",
	}
)

func (r *reader) scheduler(object *manifest.Object) {
	var config schedulerv1.KubeSchedulerConfiguration
	if r.state.Scheduler != nil {
		r.failAt(object, nil, "the inventory has a second "+schedulerKind, "put all profiles into one")
	}
	r.state.Scheduler = object
	r.decodeConfig(object, nil, &config)
	if len(config.Profiles) == 0 {
		config.Profiles = make([]schedulerv1.KubeSchedulerProfile, 1)
	}
	for i, declared := range config.Profiles {
		at := source.Field{"profiles"}.Index(i)
		profile := &manifest.Profile{
			Name:    *cmp.Or(declared.SchedulerName, new(corev1.DefaultSchedulerName)),
			Off:     map[string]bool{},
			Weights: map[string]int{},
		}
		if slices.ContainsFunc(
			r.state.Profiles,
			func(other *manifest.Profile) bool { return other.Name == profile.Name },
		) {
			r.failAt(
				object,
				at,
				"two profiles have the name "+source.Quote(profile.Name),
				"give each its own schedulerName",
			)
		}
		readPlugins(profile, cmp.Or(declared.Plugins, &schedulerv1.Plugins{}))
		for j, plugin := range declared.PluginConfig {
			r.readArguments(profile, plugin.Name, at.Key("pluginConfig").Index(j).Key("args"))
		}
		if len(config.Extenders) > 0 {
			profile.Unmodelled = append(profile.Unmodelled, "an extender")
		}
		r.state.Profiles = append(r.state.Profiles, profile)
	}
}

func (r *reader) decodeConfig(object *manifest.Object, field source.Field, target any) {
	if err := decodeStrictly(source.Get(object.Node(), field...), target); err != nil {
		r.failAt(
			object,
			field,
			"the scheduler would refuse this config: "+err.Error(),
			"correct it, or copy the config that the scheduler runs with",
		)
	}
}

// runs reports whether a default plugin runs at a point, and gives a weight that is stated for it.
func runs(name string, sets ...schedulerv1.PluginSet) (on bool, weight int) {
	on = true
	for _, set := range sets {
		on = on &&
			!slices.ContainsFunc(
				set.Disabled,
				func(p schedulerv1.Plugin) bool { return p.Name == name || p.Name == "*" },
			)
		if i := slices.IndexFunc(set.Enabled, func(p schedulerv1.Plugin) bool { return p.Name == name }); i >= 0 {
			on = true
			weight = max(int(*cmp.Or(set.Enabled[i].Weight, new(int32))), 1)
		}
	}
	return on, weight
}

func readPlugins(profile *manifest.Profile, p *schedulerv1.Plugins) {
	for _, name := range scorePlugins {
		if on, weight := runs(name, p.MultiPoint, p.Score); !on {
			profile.Weights[name] = 0
		} else if weight > 0 {
			profile.Weights[name] = weight
		}
	}
	for _, name := range slices.Concat(switchablePlugins, neededPlugins) {
		point := p.Filter
		if name == "DefaultPreemption" {
			point = p.PostFilter
		}
		if on, _ := runs(name, p.MultiPoint, point); !on && slices.Contains(neededPlugins, name) {
			profile.Unmodelled = append(profile.Unmodelled, "no filter "+name)
		} else if !on {
			profile.Off[name] = true
		}
	}
	known := slices.Concat(scorePlugins, switchablePlugins, neededPlugins, idlePlugins)
	for _, set := range []schedulerv1.PluginSet{p.MultiPoint, p.PreEnqueue, p.QueueSort, p.PreFilter, p.Filter, p.PostFilter, p.PreScore, p.Score, p.Reserve, p.Permit, p.PreBind, p.Bind, p.PostBind} {
		for _, plugin := range set.Enabled {
			if !slices.Contains(known, plugin.Name) {
				known = append(known, plugin.Name)
				profile.Unmodelled = append(profile.Unmodelled, "the plugin "+plugin.Name)
			}
		}
	}
}

func (r *reader) readArguments(profile *manifest.Profile, plugin string, at source.Field) {
	object, modelled := r.state.Scheduler, true
	switch plugin {
	case "NodeResourcesFit":
		var args schedulerv1.NodeResourcesFitArgs
		r.decodeConfig(object, at, &args)
		profile.Scoring = args.ScoringStrategy
		modelled = len(args.IgnoredResources)+len(args.IgnoredResourceGroups) == 0
		if args.ScoringStrategy != nil {
			r.completeScoring(args.ScoringStrategy, at.Key("scoringStrategy"))
		}
	case "PodTopologySpread":
		var args schedulerv1.PodTopologySpreadArgs
		r.decodeConfig(object, at, &args)
		profile.DefaultSpreads = args.DefaultConstraints
		profile.ListsSpreads = args.DefaultingType == schedulerv1.ListDefaulting
		if !profile.ListsSpreads && len(args.DefaultConstraints) > 0 {
			r.failAt(
				object,
				at,
				"the scheduler would refuse this config: defaultConstraints need defaultingType: List",
				"add defaultingType: List",
			)
		}
	case "NodeAffinity":
		var args schedulerv1.NodeAffinityArgs
		r.decodeConfig(object, at, &args)
		profile.AddedAffinity = args.AddedAffinity
	case "InterPodAffinity":
		var args schedulerv1.InterPodAffinityArgs
		r.decodeConfig(object, at, &args)
		modelled = *cmp.Or(args.HardPodAffinityWeight, new(int32(1))) == 1 && !args.IgnorePreferredTermsOfExistingPods
	case "NodeResourcesBalancedAllocation":
		var args schedulerv1.NodeResourcesBalancedAllocationArgs
		r.decodeConfig(object, at, &args)
		modelled = len(args.Resources) != 1 &&
			!slices.ContainsFunc(
				args.Resources,
				func(spec schedulerv1.ResourceSpec) bool { return spec.Name != "cpu" && spec.Name != "memory" },
			)
	}
	if !modelled {
		profile.Unmodelled = append(profile.Unmodelled, "arguments of "+plugin)
	}
}

func (r *reader) completeScoring(scoring *schedulerv1.ScoringStrategy, at source.Field) {
	if len(scoring.Resources) == 0 {
		scoring.Resources = []schedulerv1.ResourceSpec{{Name: "cpu"}, {Name: "memory"}}
	}
	for i := range scoring.Resources {
		scoring.Resources[i].Weight = min(max(scoring.Resources[i].Weight, 1), 100)
	}
	switch scoring.Type {
	case schedulerv1.LeastAllocated, schedulerv1.MostAllocated:
	case schedulerv1.RequestedToCapacityRatio:
		shape := cmp.Or(scoring.RequestedToCapacityRatio, &schedulerv1.RequestedToCapacityRatioParam{}).Shape
		valid := len(shape) > 0
		for i, point := range shape {
			valid = valid && point.Score >= 0 && point.Score <= 10 && point.Utilization >= 0 &&
				point.Utilization <= 100 &&
				(i == 0 || point.Utilization > shape[i-1].Utilization)
		}
		if !valid {
			r.failAt(
				r.state.Scheduler,
				at.Key("requestedToCapacityRatio"),
				"the scheduler would refuse this shape",
				"give points whose utilization rises from 0 to 100, with scores from 0 to 10",
			)
		}
	default:
		r.failAt(
			r.state.Scheduler,
			at.Key("type"),
			fmt.Sprintf("the scheduler has no scoring strategy %s", source.Quote(string(scoring.Type))),
			"use LeastAllocated, MostAllocated or RequestedToCapacityRatio",
		)
	}
}
