//go:build differential

package generate

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	resourcev1 "k8s.io/api/resource/v1"
)

const deviceDriver = "gpu.example.com"

// addDevices gives most nodes a few devices of two models, and adds their class.
func (b *builder) addDevices() {
	class := &resourcev1.DeviceClass{ObjectMeta: named(deviceDriver)}
	class.Spec.Selectors = celSelectors(fmt.Sprintf("device.driver == %q", deviceDriver))
	b.inventory = append(b.inventory, class)
	for i, node := range b.nodes {
		if i < 2 || b.chance(50) {
			b.addSlice(node.Name, b.between(1, 4)).NodeName = &node.Name
		}
	}
}

func (b *builder) addSlice(pool string, count int) *resourcev1.ResourceSliceSpec {
	slice := &resourcev1.ResourceSlice{ObjectMeta: named(pool + "-gpus")}
	slice.Spec.Driver = deviceDriver
	slice.Spec.Pool = resourcev1.ResourcePool{Name: pool, Generation: 1, ResourceSliceCount: 1}
	for i := range count {
		slice.Spec.Devices = append(slice.Spec.Devices, resourcev1.Device{
			Name: fmt.Sprint("gpu-", i),
			Attributes: map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{
				"model": {StringValue: new(pick(b, "a100", "t4", "t4"))},
				"numa":  {IntValue: new(int64(b.between(1, 2)))},
			},
		})
	}
	b.inventory = append(b.inventory, slice)
	return &slice.Spec
}

func celSelectors(expression string) []resourcev1.DeviceSelector {
	return []resourcev1.DeviceSelector{{CEL: &resourcev1.CELDeviceSelector{Expression: expression}}}
}

func ofModel(model string) []resourcev1.DeviceSelector {
	return celSelectors(fmt.Sprintf("device.attributes[%q].model == %q", deviceDriver, model))
}

func (b *builder) anyClaimSpec() (spec resourcev1.ResourceClaimSpec) {
	exactly := &resourcev1.ExactDeviceRequest{DeviceClassName: deviceDriver}
	request := resourcev1.DeviceRequest{Name: "gpu", Exactly: exactly}
	switch pick(b, "one", "one", "two", "model", "pair", "all", "choice") {
	case "two":
		exactly.Count = 2
	case "model":
		exactly.Selectors = ofModel(pick(b, "a100", "t4"))
	case "pair":
		exactly.Count = 2
		sameNUMA := resourcev1.FullyQualifiedName(deviceDriver + "/numa")
		spec.Devices.Constraints = []resourcev1.DeviceConstraint{{MatchAttribute: &sameNUMA}}
	case "all":
		exactly.AllocationMode = resourcev1.DeviceAllocationModeAll
	case "choice":
		request.Exactly = nil
		request.FirstAvailable = []resourcev1.DeviceSubRequest{
			{Name: "large", DeviceClassName: deviceDriver, Selectors: ofModel("a100")},
			{Name: "small", DeviceClassName: deviceDriver, Selectors: ofModel("t4"), Count: 2},
		}
	}
	spec.Devices.Requests = []resourcev1.DeviceRequest{request}
	return spec
}

// addClaimants adds workloads whose pods each get a claim of their own.
func (b *builder) addClaimants() {
	for _, app := range b.appNames(1, 2) {
		claim := &resourcev1.ResourceClaimTemplate{ObjectMeta: named(app)}
		claim.Spec.Spec = b.anyClaimSpec()
		b.manifests = append(b.manifests, claim)
		t := b.templateBetween(app, 300, 1500)
		t.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "gpu", ResourceClaimTemplateName: &claim.Name}}
		b.addReplicated(t, b.between(1, 3))
		if b.chance(40) {
			b.addBudget(app)
		}
	}
}

func (b *builder) claimedDevices() string {
	b.addNodes(3, 4)
	b.scatterExistingPods()
	b.addDevices()
	b.addClaimants()
	if b.chance(20) {
		b.addQuotaOf(corev1.ResourceName(deviceDriver+corev1.ResourceClaimsPerClass), quantity(b.between(1, 4), ""))
	}
	scenario := pick(b, "apply", "apply", "rollout", b.anyDrain(), b.anyOutage())
	b.racy = scenario == "rollout"
	return scenario
}

func (b *builder) sharedDevices() string {
	b.addNodes(3, 4)
	b.addDevices()
	if b.chance(50) {
		// One pool only can serve a claim, since the allocator of 1.34 takes the pools in no fixed order.
		b.inventory = b.inventory[:len(b.nodes)+1]
		b.addSlice("fabric", b.between(2, 4)).AllNodes = new(true)
		b.addClaimants()
	}
	claim := &resourcev1.ResourceClaim{ObjectMeta: named("shared"), Spec: b.anyClaimSpec()}
	b.manifests = append(b.manifests, claim)
	t := b.templateBetween("model", 500, 1500)
	t.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "gpu", ResourceClaimName: &claim.Name}}
	b.addReplicated(t, b.between(1, 4))
	if b.chance(50) {
		b.addBudget("model")
	}
	return pick(b, "apply", b.anyDrain(), b.anyDrain(), b.anyOutage())
}

func (b *builder) allocatedSince() string {
	b.addNodes(3, 4)
	b.addDevices()
	b.addClaimants()
	node := b.anyNode().Name
	b.beforeDump = pick(b, []string{"apply"}, []string{"drain=" + node, "uncordon=" + node})
	scenario := pick(b, "apply", "rollout", b.anyDrain(), "remove-node="+b.anyNode().Name)
	b.racy = scenario == "rollout"
	return scenario
}
