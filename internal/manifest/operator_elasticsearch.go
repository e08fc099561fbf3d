package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

const eckPrefix = "elasticsearch.k8s.elastic.co/"

// elasticsearch decodes an Elasticsearch of Elastic Cloud on Kubernetes (ECK).
func (d *decoder) elasticsearch() metav1.Object {
	workload := &CustomWorkload{ObjectMeta: d.metadata()}
	clusterLabels := map[string]string{eckPrefix + "cluster-name": d.object.Ref.Name}
	var pods int32
	podsByRole := map[string]int32{}
	for _, at := range d.items(spec.Key("nodeSets")) {
		set := d.nodeSet(at, clusterLabels)
		config := source.Get(d.root, at.Key("config")...)
		for _, role := range []string{"master", "data", "ingest"} {
			has := hasRole(config, role)
			set.addLabels(map[string]string{eckPrefix + "node-" + role: strconv.FormatBool(has)})
			if has {
				podsByRole[role] += set.count()
			}
		}
		if hasRole(config, "master") {
			set.Quorum = d.object.Ref.Name + "-masters"
		}
		pods += set.count()
		workload.Sets = append(workload.Sets, set)
	}
	if budget, ok := d.elasticsearchBudget(clusterLabels, soleRole(pods, podsByRole)); ok {
		workload.Budgets = []OperatorBudget{budget}
	}
	return workload
}

// soleRole gives a role that only one of several pods has, or "".
func soleRole(pods int32, podsByRole map[string]int32) string {
	for _, role := range []string{"master", "data", "ingest"} {
		if pods > 1 && podsByRole[role] == 1 {
			return role
		}
	}
	return ""
}

// elasticsearchBudget returns false if `podDisruptionBudget: {}` switches the budget off.
func (d *decoder) elasticsearchBudget(clusterLabels map[string]string, soleRole string) (OperatorBudget, bool) {
	stated := spec.Key("podDisruptionBudget")
	if d.has(stated) && len(source.Get(d.root, stated...).Content) == 0 {
		return OperatorBudget{}, false
	}
	budget := OperatorBudget{Field: spec.Key("nodeSets")}
	budget.Spec.Selector = selecting(clusterLabels)
	switch {
	case d.has(stated.Key("spec", "minAvailable")) || d.has(stated.Key("spec", "maxUnavailable")):
		budget.Field = stated.Key("spec")
		budget.Remedy = "use maxUnavailable: 1"
		d.decode(budget.Field, &budget.Spec)
	case soleRole != "":
		budget.Spec.MaxUnavailable = new(intstr.FromInt32(0))
		budget.Remedy = "run more than one " + soleRole + " node, since without an Enterprise licence " +
			"ECK lets no pod go while there is only one; or set podDisruptionBudget"
	default:
		budget.Spec.MaxUnavailable = new(intstr.FromInt32(1))
	}
	return budget, true
}

func (d *decoder) nodeSet(at source.Field, clusterLabels map[string]string) PodSet {
	part := valueAt(d, at.Key("name"), "")
	set := d.statefulSet(d.object.Ref.Name+"-es-"+part, at.Key("count"))
	if set.Replicas == nil && !d.object.Undecided(set.Fields.Replicas) {
		set.Replicas = new(int32(0))
	}
	set.Part = part
	set.Fields.PodSpec = at.Key("podTemplate", "spec")
	set.Fields.Claims = at.Key("volumeClaimTemplates")
	d.decode(at.Key("podTemplate"), &set.Template)
	setLabels := map[string]string{eckPrefix + "statefulset-name": set.Name}
	set.addLabels(clusterLabels)
	set.addLabels(setLabels)
	set.addLabels(map[string]string{"common.k8s.elastic.co/type": "elasticsearch"})
	d.addElasticsearchContainers(&set, at)

	pod := &set.Template.Spec
	if pod.Affinity == nil {
		term := corev1.PodAffinityTerm{LabelSelector: selecting(clusterLabels), TopologyKey: corev1.LabelHostname}
		set.setImpliedBy(AvoidPods(pod, term, highestWeight), at)
	}
	if awareness := at.Key("zoneAwareness"); d.has(awareness) {
		set.addDefaultSpread(awareness, corev1.TopologySpreadConstraint{
			MaxSkew:           1,
			TopologyKey:       valueAt(d, awareness.Key("topologyKey"), corev1.LabelTopologyZone),
			WhenUnsatisfiable: corev1.DoNotSchedule,
			LabelSelector:     selecting(setLabels),
		})
	}

	const dataVolume = "elasticsearch-data"
	d.decode(set.Fields.Claims, &set.Claims)
	hasDataVolume := slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == dataVolume })
	if len(set.Claims) == 0 && !hasDataVolume {
		set.Claims = []corev1.PersistentVolumeClaim{claimTemplate(dataVolume)}
	}
	if allowed := valueAt[int32](d, spec.Key("updateStrategy", "changeBudget", "maxUnavailable"), 1); allowed > 1 {
		set.MaxUnavailable = new(intstr.FromInt32(allowed))
	}
	return set
}

func (d *decoder) addElasticsearchContainers(set *PodSet, at source.Field) {
	if resources := d.mainContainer(set, "elasticsearch", at); isUnsized(resources) {
		resources.Requests = Sizes("", "2Gi")
		resources.Limits = Sizes("", "2Gi")
	}
	const initName = "elastic-internal-init-filesystem"
	pod := &set.Template.Spec
	if containerIndex(pod.InitContainers, initName) < 0 {
		pod.InitContainers = append(pod.InitContainers, guaranteedContainer(initName, "100m", "50Mi"))
	}
}

// hasRole reads node.roles in a node set's config, or else the older switch of the role, such as node.master.
func hasRole(config *yaml.Node, role string) bool {
	// A setting is written with a dotted key, or as nested mappings.
	setting := func(name string) *yaml.Node {
		return cmp.Or(source.Get(config, "node."+name), source.Get(config, "node", name))
	}
	roles := setting("roles")
	if source.TypeOf(roles) != source.Sequence {
		return source.GetString(setting(role)) != "false"
	}
	// A tier such as data_hot counts as its role.
	grants := func(item *yaml.Node) bool { return item.Value == role || strings.HasPrefix(item.Value, role+"_") }
	return slices.ContainsFunc(roles.Content, grants)
}
