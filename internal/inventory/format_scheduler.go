package inventory

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulerv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/source"
)

const schedulerKind = "KubeSchedulerConfiguration"

const preemptionPlugin = "DefaultPreemption"

// ignoredPlugins are the default ones whose settings make no difference to the simulation.
var ignoredPlugins = []string{
	"PrioritySort",
	"NodeName",
	"DefaultBinder",
	"EBSLimits",
	"GCEPDLimits",
	"AzureDiskLimits",
	"CinderLimits",
}

func isSchedulerConfig(d document) bool { return d.object != nil && d.object.Ref.Kind == schedulerKind }

func (r *reader) readSchedulerConfig(d document) {
	isSecond := r.inventory.Scheduler != nil
	r.inventory.Scheduler = d.object
	if isSecond {
		r.failInConfig(nil, "the inventory has a second "+schedulerKind, "put all profiles into one")
	}
	var config schedulerv1.KubeSchedulerConfiguration
	r.decodeConfig(nil, &config)
	if len(config.Profiles) == 0 {
		config.Profiles = []schedulerv1.KubeSchedulerProfile{{}}
	}
	for i, declared := range config.Profiles {
		profile := r.readProfile(declared, source.Field{"profiles"}.Index(i))
		if len(config.Extenders) > 0 {
			profile.Unmodelled = append(profile.Unmodelled, "an extender")
		}
		r.inventory.Profiles = append(r.inventory.Profiles, profile)
	}
}

func (r *reader) failInConfig(field source.Field, message, remedy string) {
	r.failAt(r.inventory.Scheduler, field, message, remedy)
}

const refusedConfig = "the scheduler would refuse this config: "

func (r *reader) decodeConfig(field source.Field, target any) {
	node := source.Get(r.inventory.Scheduler.Node(), field...)
	if err := decodeStrictly(node, target); err != nil {
		r.failInConfig(field, refusedConfig+err.Error(), "correct it, or copy the config that the scheduler runs with")
	}
}

func (r *reader) readProfile(declared schedulerv1.KubeSchedulerProfile, at source.Field) *manifest.Profile {
	profile := &manifest.Profile{Name: corev1.DefaultSchedulerName, Off: map[string]bool{}, Weights: map[string]int{}}
	if declared.SchedulerName != nil {
		profile.Name = *declared.SchedulerName
	}
	hasSameName := func(other *manifest.Profile) bool { return other.Name == profile.Name }
	if slices.ContainsFunc(r.inventory.Profiles, hasSameName) {
		r.failInConfig(at, "two profiles have the name "+source.Quote(profile.Name), "give each its own schedulerName")
	}
	if plugins := declared.Plugins; plugins != nil {
		readWeights(profile, plugins)
		readFilters(profile, plugins)
		noteUnknownPlugins(profile, plugins)
	}
	for i, plugin := range declared.PluginConfig {
		args := at.Key("pluginConfig").Index(i).Key("args")
		if isModelled := r.readArguments(profile, plugin.Name, args); !isModelled {
			profile.Unmodelled = append(profile.Unmodelled, "arguments of "+plugin.Name)
		}
	}
	return profile
}

// pluginState applies plugin sets in order to a default plugin. The weight is 0 unless a set enables the plugin.
func pluginState(name string, sets ...schedulerv1.PluginSet) (runs bool, weight int) {
	isNamed := func(plugin schedulerv1.Plugin) bool { return plugin.Name == name }
	isCovered := func(plugin schedulerv1.Plugin) bool { return plugin.Name == name || plugin.Name == "*" }
	runs = true
	for _, set := range sets {
		if slices.ContainsFunc(set.Disabled, isCovered) {
			runs = false
		}
		if i := slices.IndexFunc(set.Enabled, isNamed); i >= 0 {
			runs = true
			weight = 1
			if stated := set.Enabled[i].Weight; stated != nil {
				weight = max(int(*stated), 1)
			}
		}
	}
	return runs, weight
}

func readWeights(profile *manifest.Profile, plugins *schedulerv1.Plugins) {
	for _, plugin := range scheduler.Plugins() {
		runs, weight := pluginState(plugin.Name, plugins.MultiPoint, plugins.Score)
		if plugin.HasScore && !runs {
			profile.Weights[plugin.Name] = 0
		} else if plugin.HasScore && weight > 0 {
			profile.Weights[plugin.Name] = weight
		}
	}
}
func readFilters(profile *manifest.Profile, plugins *schedulerv1.Plugins) {
	for _, plugin := range scheduler.Plugins() {
		if runs, _ := pluginState(plugin.Name, plugins.MultiPoint, plugins.Filter); runs || !plugin.HasFilter {
			continue
		}
		if plugin.CanBeDisabled {
			profile.Off[plugin.Name] = true
		} else {
			profile.Unmodelled = append(profile.Unmodelled, "no filter "+plugin.Name)
		}
	}
	if runs, _ := pluginState(preemptionPlugin, plugins.MultiPoint, plugins.PostFilter); !runs {
		profile.Off[preemptionPlugin] = true
	}
}
func noteUnknownPlugins(profile *manifest.Profile, p *schedulerv1.Plugins) {
	extensionPoints := []schedulerv1.PluginSet{
		p.MultiPoint, p.PreEnqueue, p.QueueSort, p.PreFilter, p.Filter, p.PostFilter,
		p.PreScore, p.Score, p.Reserve, p.Permit, p.PreBind, p.Bind, p.PostBind,
	}
	seen := append([]string{preemptionPlugin}, ignoredPlugins...)
	for _, plugin := range scheduler.Plugins() {
		seen = append(seen, plugin.Name)
	}
	for _, set := range extensionPoints {
		for _, plugin := range set.Enabled {
			if !slices.Contains(seen, plugin.Name) {
				seen = append(seen, plugin.Name)
				profile.Unmodelled = append(profile.Unmodelled, "the plugin "+plugin.Name)
			}
		}
	}
}

// readArguments reads a plugin's args, and reports whether the simulation follows them all.
func (r *reader) readArguments(profile *manifest.Profile, plugin string, at source.Field) bool {
	switch plugin {
	case "NodeResourcesFit":
		var args schedulerv1.NodeResourcesFitArgs
		r.decodeConfig(at, &args)
		profile.Scoring = args.ScoringStrategy
		if profile.Scoring != nil {
			fillScoringDefaults(profile.Scoring)
			r.checkScoring(profile.Scoring, at.Key("scoringStrategy"))
		}
		return len(args.IgnoredResources) == 0 && len(args.IgnoredResourceGroups) == 0
	case "PodTopologySpread":
		var args schedulerv1.PodTopologySpreadArgs
		r.decodeConfig(at, &args)
		profile.DefaultSpreads = args.DefaultConstraints
		profile.ListsSpreads = args.DefaultingType == schedulerv1.ListDefaulting
		if !profile.ListsSpreads && len(args.DefaultConstraints) > 0 {
			r.failInConfig(at, refusedConfig+"defaultConstraints need defaultingType: List", "add defaultingType: List")
		}
	case "NodeAffinity":
		var args schedulerv1.NodeAffinityArgs
		r.decodeConfig(at, &args)
		profile.AddedAffinity = args.AddedAffinity
	case "InterPodAffinity":
		var args schedulerv1.InterPodAffinityArgs
		r.decodeConfig(at, &args)
		hasDefaultWeight := args.HardPodAffinityWeight == nil || *args.HardPodAffinityWeight == 1
		return hasDefaultWeight && !args.IgnorePreferredTermsOfExistingPods
	case "NodeResourcesBalancedAllocation":
		var args schedulerv1.NodeResourcesBalancedAllocationArgs
		r.decodeConfig(at, &args)
		// The simulation balances CPU against memory, which is also the default.
		isCPUOrMemory := func(spec schedulerv1.ResourceSpec) bool { return spec.Name == "cpu" || spec.Name == "memory" }
		return len(args.Resources) != 1 && lists.All(args.Resources, isCPUOrMemory)
	}
	return true
}

func fillScoringDefaults(scoring *schedulerv1.ScoringStrategy) {
	if len(scoring.Resources) == 0 {
		scoring.Resources = []schedulerv1.ResourceSpec{{Name: "cpu"}, {Name: "memory"}}
	}
	for i := range scoring.Resources {
		scoring.Resources[i].Weight = min(max(scoring.Resources[i].Weight, 1), 100)
	}
}

func (r *reader) checkScoring(scoring *schedulerv1.ScoringStrategy, at source.Field) {
	switch scoring.Type {
	case schedulerv1.LeastAllocated, schedulerv1.MostAllocated:
		return
	case schedulerv1.RequestedToCapacityRatio:
		if ratio := scoring.RequestedToCapacityRatio; ratio == nil || !isValidShape(ratio.Shape) {
			const remedy = "give points whose utilization rises from 0 to 100, with scores from 0 to 10"
			r.failInConfig(at.Key("requestedToCapacityRatio"), "the scheduler would refuse this shape", remedy)
		}
	default:
		message := "the scheduler has no scoring strategy " + source.Quote(string(scoring.Type))
		r.failInConfig(at.Key("type"), message, "use LeastAllocated, MostAllocated or RequestedToCapacityRatio")
	}
}

func isValidShape(shape []schedulerv1.UtilizationShapePoint) bool {
	previous := int32(-1)
	for _, point := range shape {
		hasValidScore := point.Score >= 0 && point.Score <= 10
		rises := point.Utilization > previous && point.Utilization <= 100
		if !hasValidScore || !rises {
			return false
		}
		previous = point.Utilization
	}
	return len(shape) > 0
}
