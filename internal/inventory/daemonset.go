package inventory

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// readDaemonSet makes the pod of an entry of a pool's daemonSets. The pod runs
// on its node already, so it tolerates everything.
func (r *reader) readDaemonSet(e entry, earlier []*corev1.Pod) *corev1.Pod {
	name := e.key("name").text()
	namespace := cmp.Or(e.key("namespace").text(), metav1.NamespaceSystem)
	isSame := func(pod *corev1.Pod) bool { return pod.Name == name && pod.Namespace == namespace }
	if slices.ContainsFunc(earlier, isSame) {
		problem := fmt.Sprintf("is %s, which the pool already lists", source.Quote(name))
		r.refuse(e.key("name"), problem, "list each DaemonSet once")
	}
	container := corev1.Container{Name: name}
	container.Resources.Requests = r.readResources(e.key("requests"))
	for _, item := range e.key("hostPorts").items() {
		container.Ports = append(container.Ports, r.readHostPort(item))
	}
	owner := metav1.OwnerReference{APIVersion: "apps/v1", Kind: "DaemonSet", Name: name, Controller: new(true)}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name:            name,
			Namespace:       namespace,
			Labels:          r.readLabels(e.key("labels")),
			OwnerReferences: []metav1.OwnerReference{owner},
		},
		Spec: corev1.PodSpec{
			Containers:  []corev1.Container{container},
			Priority:    new(e.key("priority").number()),
			Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
		},
		Status: corev1.PodStatus{Phase: corev1.PodRunning},
	}
}

// readHostPort reads a number, or a string such as 53/UDP.
func (r *reader) readHostPort(e entry) corev1.ContainerPort {
	digits, protocol, _ := strings.Cut(e.text(), "/")
	port := e.number()
	if parsed, err := strconv.ParseInt(digits, 10, 32); port == 0 && err == nil {
		port = int32(parsed)
	}
	if port > math.MaxUint16 {
		r.refuse(e, fmt.Sprintf("is %d, but ports end at %d", port, math.MaxUint16), "correct the port")
	}
	return corev1.ContainerPort{
		ContainerPort: port,
		HostPort:      port,
		Protocol:      cmp.Or(corev1.Protocol(protocol), corev1.ProtocolTCP),
	}
}

// daemonPodOn makes a shallow copy of a DaemonSet's pod for a node.
func daemonPodOn(node string, model *corev1.Pod, daemonSet string) *corev1.Pod {
	pod := *model
	pod.Name = daemonSet + "-" + node
	pod.Spec.NodeName = node
	return &pod
}
