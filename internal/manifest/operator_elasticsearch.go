package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

const elastic = "elasticsearch.k8s.elastic.co/"

// elasticsearch decodes an Elasticsearch of ECK.
func (d *decoder) elasticsearch() metav1.Object {
	workload := &CustomWorkload{ObjectMeta: d.metadata()}
	own := map[string]string{elastic + "cluster-name": d.object.Ref.Name}
	pods, byRole := int32(0), map[string]int32{}
	for _, at := range d.items(spec.Key("nodeSets")) {
		set := d.nodeSet(at, own)
		for _, role := range []string{"master", "data", "ingest"} {
			has := hasRole(source.Get(d.root, at.Key("config")...), role)
			set.label(map[string]string{elastic + "node-" + role: strconv.FormatBool(has)})
			if has {
				byRole[role] += set.count()
			}
			if has && role == "master" {
				set.Quorum = d.object.Ref.Name + "-masters"
			}
		}
		pods = pods + set.count()
		workload.Sets = append(workload.Sets, set)
	}
	budget := OperatorBudget{
		Field: spec.Key("nodeSets"),
		Spec:  policyv1.PodDisruptionBudgetSpec{Selector: selecting(own), MaxUnavailable: new(intstr.FromInt32(1))},
	}
	switch stated := spec.Key("podDisruptionBudget"); {
	case d.has(stated) && len(source.Get(d.root, stated...).Content) == 0:
		return workload
	case d.has(stated.Key("spec", "minAvailable")) || d.has(stated.Key("spec", "maxUnavailable")):
		budget.Field = stated.Key("spec")
		budget.Spec.MaxUnavailable = nil
		budget.Remedy = "use maxUnavailable: 1"
		d.decode(budget.Field, &budget.Spec)
	default:
		for _, role := range []string{"ingest", "data", "master"} {
			if pods > 1 && byRole[role] == 1 {
				budget.Spec.MaxUnavailable = new(intstr.FromInt32(0))
				budget.Remedy = "run more than one " + role + " node, since without an Enterprise licence ECK lets no pod go while there is only one; or set podDisruptionBudget"
			}
		}
	}
	workload.Budgets = []OperatorBudget{budget}
	return workload
}

func (d *decoder) nodeSet(at source.Field, own map[string]string) PodSet {
	part := valueAt(d, at.Key("name"), "")
	set := d.statefulSet(d.object.Ref.Name+"-es-"+part, at.Key("count"))
	if set.Replicas == nil && !d.object.Undecided(set.Fields.Replicas) {
		set.Replicas = new(int32(0))
	}
	set.Part, set.Fields.PodSpec, set.Fields.Claims = part, at.Key(
		"podTemplate",
		"spec",
	), at.Key(
		"volumeClaimTemplates",
	)
	d.decode(at.Key("podTemplate"), &set.Template)
	set.label(own)
	set.label(map[string]string{elastic + "statefulset-name": set.Name, "common.k8s.elastic.co/type": "elasticsearch"})
	if main := d.mainContainer(&set, "elasticsearch", at); len(main.Requests)+len(main.Limits) == 0 {
		main.Requests, main.Limits = Sizes("", "2Gi"), Sizes("", "2Gi")
	}
	pod := &set.Template.Spec
	prepared := Sizes("100m", "50Mi")
	if name := "elastic-internal-init-filesystem"; !slices.ContainsFunc(
		pod.InitContainers,
		func(c corev1.Container) bool { return c.Name == name },
	) {
		pod.InitContainers = append(
			pod.InitContainers,
			corev1.Container{Name: name, Resources: corev1.ResourceRequirements{Requests: prepared, Limits: prepared}},
		)
	}
	if pod.Affinity == nil {
		set.imply(
			AvoidPods(
				pod,
				corev1.PodAffinityTerm{LabelSelector: selecting(own), TopologyKey: corev1.LabelHostname},
				100,
			),
			at,
		)
	}
	if aware := at.Key("zoneAwareness"); d.has(aware) {
		set.spread(aware, corev1.TopologySpreadConstraint{
			MaxSkew:           1,
			TopologyKey:       valueAt(d, aware.Key("topologyKey"), corev1.LabelTopologyZone),
			WhenUnsatisfiable: corev1.DoNotSchedule,
			LabelSelector:     selecting(map[string]string{elastic + "statefulset-name": set.Name}),
		})
	}
	const data = "elasticsearch-data"
	d.decode(set.Fields.Claims, &set.Claims)
	if len(set.Claims) == 0 && !slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == data }) {
		set.Claims = []corev1.PersistentVolumeClaim{
			withAccessMode(corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: data}}),
		}
	}
	if allowed := valueAt[int32](d, spec.Key("updateStrategy", "changeBudget", "maxUnavailable"), 1); allowed > 1 {
		set.MaxUnavailable = new(intstr.FromInt32(allowed))
	}
	return set
}

// spread adds an operator's own constraint, unless the user has one on its key.
func (s *PodSet) spread(switchedOnAt source.Field, constraint corev1.TopologySpreadConstraint) {
	constraints := &s.Template.Spec.TopologySpreadConstraints
	if !slices.ContainsFunc(
		*constraints,
		func(c corev1.TopologySpreadConstraint) bool { return c.TopologyKey == constraint.TopologyKey },
	) {
		s.imply(source.Field{"topologySpreadConstraints"}.Index(len(*constraints)), switchedOnAt)
		*constraints = append(*constraints, constraint)
	}
}

// hasRole reads node.roles, or else the older switch of the role. Both may be nested.
func hasRole(config *yaml.Node, role string) bool {
	setting := func(name string) *yaml.Node {
		return cmp.Or(source.Get(config, "node."+name), source.Get(config, "node", name))
	}
	if roles := setting("roles"); source.TypeOf(roles) == source.Sequence {
		return slices.ContainsFunc(
			roles.Content,
			func(r *yaml.Node) bool { return r.Value == role || strings.HasPrefix(r.Value, role+"_") },
		)
	}
	return source.GetString(setting(role)) != "false"
}
