package validate

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

var standardResources = []string{"cpu", "memory", "ephemeral-storage"}

func isHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

// resources checks the requests and limits of a container or a pod.
func (c *checker) resources(field source.Field, resources *corev1.ResourceRequirements) {
	limited := sortedKeys(resources.Limits)
	for _, name := range limited {
		c.resource(field.Key("limits", string(name)), name, resources.Limits[name])
	}
	for _, name := range sortedKeys(resources.Requests) {
		at := field.Key("requests", string(name))
		if c.resource(at, name, resources.Requests[name]) && c.isKnown(field.Key("limits", string(name))) {
			c.requestFitsLimit(at, name, resources)
		}
	}
	// A LimitRange may supply the cpu or memory of a Pod, but not of a template.
	if slices.ContainsFunc(limited, isHugePages) && !hasCPUOrMemory(resources) && !c.isKind("Pod") {
		c.refuse(field, "asks for huge pages, but for neither cpu nor memory", "add a cpu or memory request")
	}
}

func hasCPUOrMemory(resources *corev1.ResourceRequirements) bool {
	has := func(name corev1.ResourceName) bool {
		_, isRequested := resources.Requests[name]
		_, isLimited := resources.Limits[name]
		return isRequested || isLimited
	}
	return has(corev1.ResourceCPU) || has(corev1.ResourceMemory)
}

func (c *checker) requestFitsLimit(field source.Field, name corev1.ResourceName, all *corev1.ResourceRequirements) {
	request := all.Requests[name]
	limit, isLimited := all.Limits[name]
	mustEqual := kube.IsExtendedResource(name) || isHugePages(name)
	order := compare(request, limit)
	switch {
	case mustEqual && !isLimited:
		problem := fmt.Sprintf("is %s without a limit, but %s cannot be overcommitted", &request, name)
		c.refuse(field, problem, "set the same amount under limits")
	case mustEqual && order != 0:
		const format = "is %s, but must equal its limit of %s, as %s cannot be overcommitted"
		c.refuse(field, fmt.Sprintf(format, &request, &limit, name), "make the two equal, or set only the limit")
	case isLimited && order > 0:
		problem := fmt.Sprintf("is %s, which is above its limit of %s", &request, &limit)
		c.refuse(field, problem, "lower the request, or raise the limit")
	}
}

// compare rounds both amounts up to thousandths first, as the API server does.
func compare(a, b resource.Quantity) int {
	rounded := func(amount resource.Quantity) resource.Quantity {
		amount = amount.DeepCopy()
		amount.RoundUp(resource.Milli)
		return amount
	}
	first := rounded(a)
	return first.Cmp(rounded(b))
}

// resource checks one name and amount, and reports whether both are valid.
func (c *checker) resource(field source.Field, name corev1.ResourceName, amount resource.Quantity) bool {
	if !c.resourceName(field, name) {
		return false
	}
	if isHugePages(name) {
		if !isWholePages(name, amount) {
			problem := fmt.Sprintf("is %s, which is not a multiple of the page size", &amount)
			c.refuse(field, problem, "ask for a multiple of the page size, such as hugepages-2Mi: 4Mi")
			return false
		}
	} else if kube.IsExtendedResource(name) && isFractional(amount) {
		problem := fmt.Sprintf("is %s, but an extended resource comes only in whole units", &amount)
		c.refuse(field, problem, "ask for a whole number")
		return false
	}
	return c.notNegative(field, amount)
}

func (c *checker) resourceName(field source.Field, name corev1.ResourceName) bool {
	written := string(name)
	if slices.Contains(standardResources, written) {
		return true
	}
	// The prefix "requests." is reserved for the keys of a ResourceQuota.
	isQuotaKey := kube.IsExtendedResource(name) && strings.HasPrefix(written, corev1.DefaultResourceRequestsPrefix)
	if !labelKey.allows(written) || isQuotaKey {
		c.refuse(field, "is not a valid resource name", "use the name that the node advertises, such as nvidia.com/gpu")
		return false
	}
	if isHugePages(name) || strings.Contains(written, "/") {
		return true
	}
	remedy := "use cpu, memory, ephemeral-storage or hugepages-SIZE, or a name with its domain such as nvidia.com/gpu"
	// "gpu" is one letter from "cpu", but lacks its domain.
	if meant, ok := text.Closest(written, standardResources); ok && written != "gpu" {
		remedy = "rename it to " + meant
	}
	c.refuse(field, "is not a resource that a container can request", remedy)
	return false
}

func isWholePages(name corev1.ResourceName, amount resource.Quantity) bool {
	page, ok := manifest.ParseQuantity(strings.TrimPrefix(string(name), corev1.ResourceHugePagesPrefix))
	return ok && page.Value() > 0 && amount.Value()%page.Value() == 0
}

func isFractional(amount resource.Quantity) bool {
	// The thousandths of a larger amount may overflow.
	const largest = 1e15
	return amount.MilliValue()%1000 != 0 && amount.AsApproximateFloat64() < largest
}

func (c *checker) notNegative(field source.Field, amount resource.Quantity) bool {
	if amount.Sign() < 0 {
		c.refuse(field, fmt.Sprintf("is %s, but must not be negative", &amount), "write an amount of 0 or more")
	}
	return amount.Sign() >= 0
}
