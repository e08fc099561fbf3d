//go:build differential

package controlplane

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

// dumpedCollections are those of the kubectl command in docs/inventory.md.
var dumpedCollections = []string{
	"/api/v1/nodes",
	"/api/v1/pods",
	"/api/v1/namespaces",
	"/api/v1/services",
	"/apis/policy/v1/poddisruptionbudgets",
	"/api/v1/resourcequotas",
	"/api/v1/limitranges",
	"/apis/scheduling.k8s.io/v1/priorityclasses",
	"/apis/node.k8s.io/v1/runtimeclasses",
	"/apis/storage.k8s.io/v1/storageclasses",
	"/api/v1/persistentvolumes",
	"/api/v1/persistentvolumeclaims",
	"/apis/storage.k8s.io/v1/csinodes",
	"/apis/storage.k8s.io/v1/csidrivers",
	"/apis/storage.k8s.io/v1/csistoragecapacities",
	"/apis/resource.k8s.io/v1/deviceclasses",
	"/apis/resource.k8s.io/v1/resourceslices",
	"/apis/resource.k8s.io/v1/resourceclaims",
	"/apis/resource.k8s.io/v1/resourceclaimtemplates",
}

// Dump lists the cluster as `kubectl get -A -o yaml` does, but for the probe.
func (p *Plane) Dump(ctx context.Context) ([]byte, error) {
	var dump unstructured.UnstructuredList
	dump.SetAPIVersion("v1")
	dump.SetKind("List")
	for _, path := range dumpedCollections {
		items, err := p.list(ctx, path)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			if item.GetNamespace() != probeName && item.GetName() != probeName {
				item.SetManagedFields(nil)
				dump.Items = append(dump.Items, item)
			}
		}
	}
	return yaml.Marshal(&dump)
}

func (p *Plane) list(ctx context.Context, path string) ([]unstructured.Unstructured, error) {
	request := p.Client.Discovery().RESTClient().Get().AbsPath(path)
	data, err := request.SetHeader("Accept", runtime.ContentTypeJSON).DoRaw(ctx)
	if err != nil {
		return nil, err
	}
	var list unstructured.UnstructuredList
	err = list.UnmarshalJSON(data)
	return list.Items, err
}
