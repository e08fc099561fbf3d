package pools

import (
	"maps"
	"slices"

	podresource "k8s.io/component-helpers/resource"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// allocatableOf gives what each node of a pool offers. Of what is not known, it gives enough.
func (r *reader) allocatableOf(pool declaredPool) resources.List {
	if pool.lacks(manifest.PoolMachineType) {
		return r.anySize()
	}
	offered := maps.Clone(pool.Template.Status.Allocatable)
	for name, most := range r.upperBounds(pool) {
		if pool.lacks(manifest.PoolResource(name)) {
			offered[name] = most
		}
	}
	allocatable := resources.ListOf(offered)

	if _, hasDisk := offered[corev1.ResourceEphemeralStorage]; !hasDisk {
		// Every real node has some, so a request for it must not be an error.
		allocatable.Accumulate(boundlessDisk.Name, boundlessDisk.Value)
		if r.in.RequestsDisk {
			r.skip("pool " + pool.Name + " gives no ephemeral-storage, so requests for it are not checked")
		}
	}
	// To add their requests is to leave room as if they did not run.
	if pool.lacks(manifest.PoolDaemonSets) {
		for _, daemon := range pool.Daemons {
			requests := resources.ListOf(podresource.PodRequests(daemon, podresource.PodResourcesOptions{}))
			requests.Pods = 1
			allocatable.Add(&requests, 1)
		}
	}
	// A device plugin may offer more than a machine type tells.
	if slices.Contains(pool.inDoubt, manifest.PoolResource(corev1.ResourceCPU)) {
		for _, name := range r.in.Devices {
			if allocatable.Get(name) == 0 && !machines.IsGPU(name) {
				allocatable.Accumulate(name, resources.Boundless)
			}
		}
	}
	return allocatable
}

// upperBounds has the most that any node of a pool can offer.
func (r *reader) upperBounds(pool declaredPool) corev1.ResourceList {
	boundless := *resource.NewQuantity(resources.Boundless, resource.DecimalSI)
	bounds := corev1.ResourceList{
		corev1.ResourcePods:             *resource.NewQuantity(machines.MostPods, resource.DecimalSI),
		corev1.ResourceEphemeralStorage: boundless,
	}
	for _, name := range pool.MachineTypes {
		if machine := machines.Named(name); machine != nil {
			for name, amount := range machine.Bare() {
				if most := bounds[name]; amount.Cmp(most) > 0 {
					bounds[name] = amount
				}
			}
		}
	}
	// A GPU may be shared.
	bounds[machines.NvidiaGPU] = boundless
	return bounds
}

// anySize holds any pod of the unit.
func (r *reader) anySize() resources.List {
	size := resources.List{CPU: resources.Boundless, Memory: resources.Boundless, Pods: machines.MostPods}
	size.Accumulate(boundlessDisk.Name, boundlessDisk.Value)
	for _, name := range r.in.Devices {
		size.Accumulate(name, resources.Boundless)
	}
	return size
}
