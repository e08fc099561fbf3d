package cluster

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// quorumAnnotation on a workload or its pods is "majority" for a quorum, and anything else for none.
const quorumAnnotation = "schedlint/quorum"

// Quorum is equal for the workloads of a namespace whose pods need a majority together. It is empty for any other.
func (w *Workload) Quorum() string {
	stated := w.Template.Annotations[quorumAnnotation]
	if w.Value != nil {
		stated = cmp.Or(w.Value.GetAnnotations()[quorumAnnotation], stated)
	}
	optsIn := stated == "majority"
	optsOut := stated != "" && !optsIn
	switch {
	case optsOut || !w.Controller.Scales():
		return ""
	case w.Set != nil && w.Set.Quorum != "":
		return w.Set.Quorum
	case optsIn || w.runsVotingImage():
		return w.Ref.Kind + "/" + w.StatefulSetName()
	}
	return ""
}

// runsVotingImage reports whether it is a plain StatefulSet whose first container is known to vote in a quorum.
func (w *Workload) runsVotingImage() bool {
	containers := w.Template.Spec.Containers
	if w.Controller != StatefulSet || w.Set != nil || len(containers) == 0 {
		return false
	}
	votes := votingImages[imageName(containers[0].Image)]
	return votes != nil && votes(w, &containers[0])
}

// imageName leaves out the registry, the path, the tag and the digest.
func imageName(image string) string {
	withoutDigest, _, _ := strings.Cut(image, "@")
	name, _, _ := strings.Cut(path.Base(withoutDigest), ":")
	return name
}

// voteTest reports whether a workload that runs a container votes in a quorum.
type voteTest func(*Workload, *corev1.Container) bool

// votingImages go by the name of an image.
var votingImages = map[string]voteTest{
	"etcd":             alwaysVotes,
	"zookeeper":        alwaysVotes,
	"cp-zookeeper":     alwaysVotes,
	"rabbitmq":         alwaysVotes,
	"vault":            usesRaft,
	"vault-enterprise": usesRaft,
	"openbao":          usesRaft,
	"kafka":            hasRole("controller", "controller-eligible", "KAFKA_PROCESS_ROLES", "KAFKA_CFG_PROCESS_ROLES"),
	"cp-kafka":         hasRole("controller", "controller", "KAFKA_PROCESS_ROLES"),
	"elasticsearch":    hasRole("master", "master", "node.roles", "ELASTICSEARCH_NODE_ROLES"),
	"opensearch":       hasRole("master", "master", "node.roles"),
}

func alwaysVotes(*Workload, *corev1.Container) bool { return true }

func usesRaft(w *Workload, container *corev1.Container) bool {
	configuresRaft := func(v corev1.EnvVar) bool { return strings.Contains(v.Name, "_RAFT_") }
	return len(w.ClaimTemplates) > 0 || slices.ContainsFunc(container.Env, configuresRaft)
}

// hasRole tells a voter by its component label, or by the role in one of some environment variables.
func hasRole(role, component string, variables ...string) voteTest {
	givesRole := func(v corev1.EnvVar) bool {
		return slices.Contains(variables, v.Name) && strings.Contains(v.Value, role)
	}
	return func(w *Workload, container *corev1.Container) bool {
		isComponent := w.Pod.Labels["app.kubernetes.io/component"] == component
		return isComponent || slices.ContainsFunc(container.Env, givesRole)
	}
}
