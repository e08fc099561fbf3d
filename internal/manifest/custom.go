package manifest

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// customKind is a custom resource that bears on scheduling. Its schema is its
// operator's, so decoding it finds no faults.
type customKind struct {
	group, kind string
	decode      func(*decoder) metav1.Object
}

// customKinds is the one table of them. docs/platform.md says what is known of each.
var customKinds = []customKind{
	{"postgresql.cnpg.io", "Cluster", (*decoder).postgres},
	{"kafka.strimzi.io", "Kafka", (*decoder).kafka},
	{"kafka.strimzi.io", "KafkaNodePool", (*decoder).kafkaPool},
	{"elasticsearch.k8s.elastic.co", "Elasticsearch", (*decoder).elasticsearch},
	{"rabbitmq.com", "RabbitmqCluster", (*decoder).rabbitMQ},
	{
		"monitoring.coreos.com",
		"Prometheus",
		monitor{app: "prometheus", set: "prometheus", container: "prometheus", sharded: true}.decode,
	},
	{
		"monitoring.coreos.com",
		"PrometheusAgent",
		monitor{app: "prometheus-agent", set: "prom-agent", container: "prometheus", sharded: true}.decode,
	},
	{
		"monitoring.coreos.com",
		"Alertmanager",
		monitor{app: "alertmanager", set: "alertmanager", container: "alertmanager", memory: "200Mi"}.decode,
	},
	{
		"monitoring.coreos.com",
		"ThanosRuler",
		monitor{app: "thanos-ruler", set: "thanos-ruler", container: "thanos-ruler", memory: "200Mi"}.decode,
	},
	{"argoproj.io", "Rollout", (*decoder).rollout},
	{"keda.sh", "ScaledObject", (*decoder).scaledObject},
	{"autoscaling.k8s.io", "VerticalPodAutoscaler", (*decoder).verticalAutoscaler},
	{"karpenter.sh", "NodePool", (*decoder).nodePool},
}

var spec = source.Field{"spec"}

// custom returns nil for a kind that neither the config nor the table has.
func (d *decoder) custom() metav1.Object {
	ref := d.object.Ref
	if i := slices.IndexFunc(d.options.Workloads, d.object.isMappedBy); i >= 0 {
		return d.mapped(d.options.Workloads[i])
	}
	if i := slices.IndexFunc(
		customKinds,
		func(k customKind) bool { return k.group == ref.Group && k.kind == ref.Kind },
	); i >= 0 {
		return customKinds[i].decode(d)
	}
	return nil
}

func (d *decoder) metadata() metav1.ObjectMeta {
	var metadata metav1.ObjectMeta
	d.decode(source.Field{"metadata"}, &metadata)
	return metadata
}

func (d *decoder) has(field source.Field) bool {
	return source.TypeOf(source.Get(d.root, field...)) != source.Null
}

// valueAt decodes a field, and gives the fallback if that is absent or not known.
func valueAt[T any](d *decoder, field source.Field, fallback T) T {
	d.decode(field, &fallback)
	return fallback
}

// items gives the field of each item of a list.
func (d *decoder) items(list source.Field) []source.Field {
	fields := make([]source.Field, len(source.Elements(source.Get(d.root, list...))))
	for i := range fields {
		fields[i] = list.Index(i)
	}
	return fields
}
