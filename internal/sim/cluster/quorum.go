package cluster

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// quorumMark on a workload or its pods is "majority" for a quorum, and anything else for none.
const quorumMark = "schedlint/quorum"

// quorumImages tell, by the last part of an image's name, whether a pod that runs it votes.
var quorumImages = map[string]func(*Workload, *corev1.Container) bool{
	"etcd":             always,
	"zookeeper":        always,
	"cp-zookeeper":     always,
	"rabbitmq":         always,
	"vault":            usesRaft,
	"vault-enterprise": usesRaft,
	"openbao":          usesRaft,
	"kafka":            hasRole("controller", "controller-eligible", "KAFKA_PROCESS_ROLES", "KAFKA_CFG_PROCESS_ROLES"),
	"cp-kafka":         hasRole("controller", "controller", "KAFKA_PROCESS_ROLES"),
	"elasticsearch":    hasRole("master", "master", "node.roles", "ELASTICSEARCH_NODE_ROLES"),
	"opensearch":       hasRole("master", "master", "node.roles"),
}

func always(*Workload, *corev1.Container) bool { return true }

func usesRaft(w *Workload, c *corev1.Container) bool {
	return len(w.ClaimTemplates) > 0 ||
		slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool { return strings.Contains(v.Name, "_RAFT_") })
}

func hasRole(role, component string, variables ...string) func(*Workload, *corev1.Container) bool {
	return func(w *Workload, c *corev1.Container) bool {
		return w.Pod.Labels["app.kubernetes.io/component"] == component ||
			slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool {
				return slices.Contains(variables, v.Name) && strings.Contains(v.Value, role)
			})
	}
}

// Quorum is equal for the workloads of a namespace whose pods need a majority together. It is empty for any other.
func (w *Workload) Quorum() string {
	mark := w.Template.Annotations[quorumMark]
	if w.Value != nil {
		mark = cmp.Or(w.Value.GetAnnotations()[quorumMark], mark)
	}
	switch own := w.Ref.Kind + "/" + w.SetName(); {
	case mark != "" && mark != "majority" || !w.Controller.Scales():
		return ""
	case w.Set != nil && w.Set.Quorum != "":
		return w.Set.Quorum
	case mark != "":
		return own
	case w.Controller == StatefulSet && w.Set == nil:
		for i, container := range w.Template.Spec.Containers {
			name := path.Base(strings.Split(container.Image, "@")[0])
			if votes := quorumImages[strings.Split(name, ":")[0]]; votes != nil && i == 0 && votes(w, &container) {
				return own
			}
		}
	}
	return ""
}
