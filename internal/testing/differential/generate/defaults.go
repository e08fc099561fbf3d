//go:build differential

package generate

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// defaultsWrittenOut gives a Deployment and a Job the same edits. If those change the stored template,
// the Deployment stalls, since it has no node to surge onto, and the update of the Job is refused.
func (b *builder) defaultsWrittenOut() string {
	b.addNodes(3, 3)
	t := b.templateWithDefaults("web")
	*requiredAntiAffinity(t) = []corev1.PodAffinityTerm{{LabelSelector: selecting("web"), TopologyKey: hostKey}}
	web := b.addDeployment(t, len(b.nodes))
	job := b.addJob(b.templateWithDefaults("migrate"), 1)
	b.saveBase()
	edits := some(b, b.between(2, 5), defaultEdits...)
	if b.chance(30) {
		edits = append(edits, pick(b, nearDefaultEdits...))
	}
	for _, edit := range edits {
		edit(&web.Template.Spec)
		edit(&job.Template.Spec)
	}
	if dropsThem := b.chance(30); dropsThem {
		b.base, b.manifests = b.manifests, b.base
	}
	return "change"
}

// The volumes of templateWithDefaults, in order.
const (
	configMapVolume = iota
	secretVolume
	downwardVolume
	projectedVolume
)

// templateWithDefaults has many parts in which the API server fills something in.
func (b *builder) templateWithDefaults(app string) *template {
	t := b.templateBetween(app, 200, 600)
	c := mainContainer(&t.Spec)
	c.Ports = []corev1.ContainerPort{{ContainerPort: 8080}}
	c.Env = []corev1.EnvVar{{Name: "POD", ValueFrom: &corev1.EnvVarSource{FieldRef: podName()}}}
	c.LivenessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: httpGet()}}
	c.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{HTTPGet: httpGet()}}
	settings := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}}
	about := &corev1.DownwardAPIVolumeSource{Items: []corev1.DownwardAPIVolumeFile{{Path: "name", FieldRef: podName()}}}
	token := corev1.VolumeProjection{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token"}}
	projected := &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{token}}
	t.Spec.ServiceAccountName = "shop"
	t.Spec.Volumes = []corev1.Volume{
		configMapVolume: {Name: "settings", VolumeSource: corev1.VolumeSource{ConfigMap: settings}},
		secretVolume: {
			Name:         "keys",
			VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "keys"}},
		},
		downwardVolume:  {Name: "about", VolumeSource: corev1.VolumeSource{DownwardAPI: about}},
		projectedVolume: {Name: "token", VolumeSource: corev1.VolumeSource{Projected: projected}},
	}
	return t
}

func mainContainer(s *corev1.PodSpec) *corev1.Container { return &s.Containers[0] }

func podName() *corev1.ObjectFieldSelector {
	return &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}
}

func httpGet() *corev1.HTTPGetAction { return &corev1.HTTPGetAction{Port: intstr.FromInt32(8080)} }

// defaultEdits each write out what the API server has filled in.
var defaultEdits = []func(*corev1.PodSpec){
	func(s *corev1.PodSpec) { s.DNSPolicy = corev1.DNSClusterFirst },
	func(s *corev1.PodSpec) { s.SchedulerName = corev1.DefaultSchedulerName },
	func(s *corev1.PodSpec) { s.TerminationGracePeriodSeconds = new(int64(30)) },
	func(s *corev1.PodSpec) { s.DeprecatedServiceAccount = s.ServiceAccountName },
	func(s *corev1.PodSpec) { mainContainer(s).ImagePullPolicy = corev1.PullIfNotPresent },
	func(s *corev1.PodSpec) {
		mainContainer(s).TerminationMessagePath = corev1.TerminationMessagePathDefault
	},
	func(s *corev1.PodSpec) { mainContainer(s).TerminationMessagePolicy = corev1.TerminationMessageReadFile },
	func(s *corev1.PodSpec) { mainContainer(s).Ports[0].Protocol = corev1.ProtocolTCP },
	func(s *corev1.PodSpec) { mainContainer(s).Env[0].ValueFrom.FieldRef.APIVersion = "v1" },
	func(s *corev1.PodSpec) { mainContainer(s).LivenessProbe.TimeoutSeconds = 1 },
	func(s *corev1.PodSpec) { mainContainer(s).LivenessProbe.PeriodSeconds = 10 },
	func(s *corev1.PodSpec) { mainContainer(s).LivenessProbe.SuccessThreshold = 1 },
	func(s *corev1.PodSpec) { mainContainer(s).LivenessProbe.FailureThreshold = 3 },
	func(s *corev1.PodSpec) { mainContainer(s).LivenessProbe.HTTPGet.Path = "/" },
	func(s *corev1.PodSpec) { mainContainer(s).LivenessProbe.HTTPGet.Scheme = corev1.URISchemeHTTP },
	func(s *corev1.PodSpec) { mainContainer(s).Lifecycle.PreStop.HTTPGet.Scheme = corev1.URISchemeHTTP },
	func(s *corev1.PodSpec) { s.Volumes[configMapVolume].ConfigMap.DefaultMode = new(int32(0o644)) },
	func(s *corev1.PodSpec) { s.Volumes[secretVolume].Secret.DefaultMode = new(int32(0o644)) },
	func(s *corev1.PodSpec) { s.Volumes[downwardVolume].DownwardAPI.DefaultMode = new(int32(0o644)) },
	func(s *corev1.PodSpec) { s.Volumes[downwardVolume].DownwardAPI.Items[0].FieldRef.APIVersion = "v1" },
	func(s *corev1.PodSpec) { s.Volumes[projectedVolume].Projected.DefaultMode = new(int32(0o644)) },
	func(s *corev1.PodSpec) {
		s.Volumes[projectedVolume].Projected.Sources[0].ServiceAccountToken.ExpirationSeconds = new(int64(3600))
	},
}

// nearDefaultEdits look like those, but change the template. Some state what is filled in on a pod alone, or nowhere.
var nearDefaultEdits = []func(*corev1.PodSpec){
	func(s *corev1.PodSpec) { s.EnableServiceLinks = new(true) },
	func(s *corev1.PodSpec) { s.AutomountServiceAccountToken = new(true) },
	func(s *corev1.PodSpec) { s.ShareProcessNamespace = new(false) },
	func(s *corev1.PodSpec) { mainContainer(s).ImagePullPolicy = corev1.PullAlways },
	func(s *corev1.PodSpec) { mainContainer(s).LivenessProbe.PeriodSeconds = 5 },
	func(s *corev1.PodSpec) { s.Volumes[secretVolume].Secret.DefaultMode = new(int32(0o400)) },
	func(s *corev1.PodSpec) { s.Volumes[configMapVolume].ConfigMap.Optional = new(false) },
}
