package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresource "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

func isHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func isExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

// resources checks the requests and limits of a container or a pod.
func (c *checker) resources(field source.Field, resources *corev1.ResourceRequirements) {
	needsCompute := false
	for _, name := range sortedKeys(resources.Limits) {
		c.resource(field.Key("limits", string(name)), name, resources.Limits[name])
		needsCompute = needsCompute || isHugePages(name)
	}
	for _, name := range sortedKeys(resources.Requests) {
		request := resources.Requests[name]
		at := field.Key("requests", string(name))
		if c.resource(at, name, request) && c.decided(field.Key("limits", string(name))) {
			c.requestFitsLimit(at, name, request, resources.Limits)
		}
	}
	has := func(name corev1.ResourceName) bool {
		_, requested := resources.Requests[name]
		_, limited := resources.Limits[name]
		return requested || limited
	}
	// A LimitRange may supply the cpu or memory of a Pod, but of no template.
	if needsCompute && !has(corev1.ResourceCPU) && !has(corev1.ResourceMemory) && c.object.Ref.Kind != "Pod" {
		c.refuse(field, "asks for huge pages, but for neither cpu nor memory", "add a cpu or memory request")
	}
}

func (c *checker) requestFitsLimit(
	field source.Field,
	name corev1.ResourceName,
	request resource.Quantity,
	limits corev1.ResourceList,
) {
	limit, limited := limits[name]
	exact := isExtended(name) || isHugePages(name)
	switch order := compare(request, limit); {
	case !limited && exact:
		c.refuse(
			field,
			fmt.Sprintf("is %s without a limit, but %s cannot be overcommitted", &request, name),
			"set the same amount under limits",
		)
	case limited && exact && order != 0:
		c.refuse(
			field,
			fmt.Sprintf("is %s, but must equal its limit of %s, as %s cannot be overcommitted", &request, &limit, name),
			"make the two equal, or set only the limit",
		)
	case limited && order > 0:
		c.refuse(
			field,
			fmt.Sprintf("is %s, which is above its limit of %s", &request, &limit),
			"lower the request, or raise the limit",
		)
	}
}

// compare rounds both amounts up to thousandths first, as the API server does.
func compare(a, b resource.Quantity) int {
	a, b = a.DeepCopy(), b.DeepCopy()
	a.RoundUp(resource.Milli)
	b.RoundUp(resource.Milli)
	return a.Cmp(b)
}

func (c *checker) notNegative(field source.Field, amount resource.Quantity) bool {
	if amount.Sign() < 0 {
		c.refuse(field, fmt.Sprintf("is %s, but must not be negative", &amount), "write an amount of 0 or more")
	}
	return amount.Sign() >= 0
}

// resource checks one name and amount, and reports whether both are sound.
func (c *checker) resource(field source.Field, name corev1.ResourceName, amount resource.Quantity) bool {
	standard := []string{"cpu", "memory", "ephemeral-storage"}
	switch written := string(name); {
	case slices.Contains(standard, written):
	case !labelKey.allows(written) || isExtended(name) && strings.HasPrefix(written, corev1.DefaultResourceRequestsPrefix):
		c.refuse(field, "is not a valid resource name", "use the name that the node advertises, such as nvidia.com/gpu")
		return false
	case isHugePages(name):
		page, ok := manifest.ParseQuantity(strings.TrimPrefix(written, corev1.ResourceHugePagesPrefix))
		if !ok || page.Value() <= 0 || amount.Value()%page.Value() != 0 {
			c.refuse(
				field,
				fmt.Sprintf("is %s, which is no whole number of pages of that size", &amount),
				"ask for a multiple of the page size, such as hugepages-2Mi: 4Mi",
			)
			return false
		}
	case isExtended(name):
		if amount.MilliValue()%1000 != 0 && amount.AsApproximateFloat64() < 1e15 {
			c.refuse(
				field,
				fmt.Sprintf("is %s, but an extended resource comes only in whole units", &amount),
				"ask for a whole number",
			)
			return false
		}
	case !strings.Contains(written, "/"):
		remedy := "use cpu, memory, ephemeral-storage or hugepages-SIZE, or a name with its domain such as nvidia.com/gpu"
		if meant, ok := text.Closest(written, standard); ok && written != "gpu" {
			remedy = "rename it to " + meant
		}
		c.refuse(field, "is no resource that a container can ask for", remedy)
		return false
	}
	return c.notNegative(field, amount)
}

func (c *checker) claimsUsed(field, pod source.Field, used []corev1.ResourceClaim, claims []corev1.PodResourceClaim) {
	if !c.release.Has(kube.ResourceClaims) {
		return
	}
	for i, use := range used {
		if !slices.ContainsFunc(claims, func(claim corev1.PodResourceClaim) bool { return claim.Name == use.Name }) &&
			c.decided(pod.Key("resourceClaims")) {
			c.refuse(
				field.Index(i).Key("name"),
				"is "+source.Quote(use.Name)+", which the pod's resourceClaims do not list",
				"add the claim to resourceClaims",
			)
		}
	}
}

// podResources checks pod-level resources, also against the containers'.
func (c *checker) podResources(pod source.Field, spec *corev1.PodSpec) {
	field := pod.Key("resources")
	if spec.Resources == nil {
		return
	}
	// Dropping an empty mapping loses nothing, and is not worth a word.
	empty := len(spec.Resources.Requests)+len(spec.Resources.Limits)+len(spec.Resources.Claims) == 0
	if empty && c.release.Version >= kube.PodLevelResources.Known || !c.has(field, kube.PodLevelResources) {
		return
	}
	if len(spec.Resources.Claims) > 0 {
		c.refuse(field.Key("claims"), "cannot be set for a whole pod", "move it to the containers that use the claims")
	}
	if spec.OS != nil && spec.OS.Name == corev1.Windows {
		c.refuse(field, "is set, which a Windows pod may not have", "set the resources on the containers")
		return
	}
	for _, side := range []struct {
		key  string
		list corev1.ResourceList
	}{{"requests", spec.Resources.Requests}, {"limits", spec.Resources.Limits}} {
		for _, name := range sortedKeys(side.list) {
			if !podresource.IsSupportedPodLevelResource(name) {
				c.refuse(
					field.Key(side.key, string(name)),
					"cannot be set for a whole pod: only cpu, memory and huge pages can",
					"move it to a container",
				)
			}
		}
	}
	c.resources(field, spec.Resources)
	// A request that is not known would count as its limit.
	if c.decided(field) &&
		!slices.ContainsFunc(c.object.Unchecked, func(f source.Field) bool { return slices.Contains(f, "resources") }) {
		c.containersFitPod(pod, spec)
	}
}

func (c *checker) limitsFitPod(field source.Field, containers []corev1.Container, limits corev1.ResourceList) bool {
	for i, container := range containers {
		for _, name := range sortedKeys(container.Resources.Limits) {
			own := container.Resources.Limits[name]
			if limit, set := limits[name]; set && compare(own, limit) > 0 {
				c.refuse(
					field.Index(i).Key("resources", "limits", string(name)),
					fmt.Sprintf(
						"is %s, which is above the pod's limit of %s",
						&own,
						&limit,
					),
					"lower it, or raise the pod's limit",
				)
				return false
			}
		}
	}
	return true
}

func (c *checker) containersFitPod(pod source.Field, spec *corev1.PodSpec) {
	const initLimitsCappedSince = 38
	if !c.limitsFitPod(pod.Key("containers"), spec.Containers, spec.Resources.Limits) ||
		c.release.Version >= initLimitsCappedSince &&
			!c.limitsFitPod(pod.Key("initContainers"), spec.InitContainers, spec.Resources.Limits) {
		return
	}
	c.coversRequests(pod, spec, "requests", spec.Resources.Requests)

	// A Pod's missing requests default to its limits, and a template's do not.
	defaulted := *spec
	defaulted.Containers, defaulted.InitContainers = withDefaultRequests(
		spec.Containers,
	), withDefaultRequests(
		spec.InitContainers,
	)
	c.forPods(func() {
		before := len(c.faults)
		c.coversRequests(pod, &defaulted, "requests", spec.Resources.Requests)
		if len(c.faults) == before {
			c.coversRequests(pod, &defaulted, "limits", spec.Resources.Limits)
		}
	})
}

func (c *checker) coversRequests(pod source.Field, spec *corev1.PodSpec, side string, amounts corev1.ResourceList) {
	totals := podresource.AggregateContainerRequests(&corev1.Pod{Spec: *spec}, podresource.PodResourcesOptions{})
	for _, name := range sortedKeys(amounts) {
		if amount, total := amounts[name], totals[name]; compare(amount, total) < 0 &&
			c.decided(pod.Key("initContainers")) {
			c.refuse(
				pod.Key("resources", side, string(name)),
				fmt.Sprintf("is %s, which is below the %s that the containers request", &amount, &total),
				"raise it, or lower the containers' requests, which default to their limits",
			)
		}
	}
}

func withDefaultRequests(containers []corev1.Container) []corev1.Container {
	containers = slices.Clone(containers)
	for i := range containers {
		resources := &containers[i].Resources
		requests := corev1.ResourceList{}
		maps.Copy(requests, resources.Limits)
		maps.Copy(requests, resources.Requests)
		resources.Requests = requests
	}
	return containers
}
