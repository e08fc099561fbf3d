package manifest

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// customKind is a custom resource that bears on scheduling. Only its operator
// knows its schema, so decoding it finds no faults.
type customKind struct {
	group, kind string
	decode      func(*decoder) metav1.Object
}

// customKinds lists the custom resources that are known. docs/platform.md says what is known of each.
var customKinds = []customKind{
	{"postgresql.cnpg.io", "Cluster", (*decoder).postgres},
	{"kafka.strimzi.io", "Kafka", (*decoder).kafka},
	{"kafka.strimzi.io", "KafkaNodePool", (*decoder).kafkaNodePool},
	{"elasticsearch.k8s.elastic.co", "Elasticsearch", (*decoder).elasticsearch},
	{"rabbitmq.com", "RabbitmqCluster", (*decoder).rabbitMQ},
	{"monitoring.coreos.com", "Prometheus", prometheus.decode},
	{"monitoring.coreos.com", "PrometheusAgent", prometheusAgent.decode},
	{"monitoring.coreos.com", "Alertmanager", alertmanager.decode},
	{"monitoring.coreos.com", "ThanosRuler", thanosRuler.decode},
	{"argoproj.io", "Rollout", (*decoder).rollout},
	{"keda.sh", "ScaledObject", (*decoder).scaledObject},
	{"autoscaling.k8s.io", "VerticalPodAutoscaler", (*decoder).verticalAutoscaler},
	{"karpenter.sh", "NodePool", (*decoder).nodePool},
}

var spec = source.Field{"spec"}

// custom decodes a custom resource by the config's workloads, or else by the table. It is nil if neither has the kind.
func (d *decoder) custom() metav1.Object {
	for _, mapping := range d.options.Workloads {
		if d.object.isMappedBy(mapping) {
			return d.mapped(mapping)
		}
	}
	for _, row := range customKinds {
		if row.group == d.object.Ref.Group && row.kind == d.object.Ref.Kind {
			return row.decode(d)
		}
	}
	return nil
}

func (d *decoder) metadata() metav1.ObjectMeta {
	return valueAt(d, source.Field{"metadata"}, metav1.ObjectMeta{})
}

// has reports whether the object has a field with a value other than null.
func (d *decoder) has(field source.Field) bool { return source.Has(d.root, field...) }

// valueAt decodes a field over a fallback, which stays if the field is absent or not known.
func valueAt[T any](d *decoder, field source.Field, fallback T) T {
	d.decode(field, &fallback)
	return fallback
}

// items gives the field of each item of a list.
func (d *decoder) items(list source.Field) []source.Field {
	var fields []source.Field
	for i := range source.Elements(source.Get(d.root, list...)) {
		fields = append(fields, list.Index(i))
	}
	return fields
}
