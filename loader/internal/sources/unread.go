package sources

import (
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/plan"
)

// fluxOperator renders the templates of a ResourceSet in the cluster.
type fluxOperator struct{ Defaults }

func (fluxOperator) Controller() Controller {
	return unreadController("fluxcd.controlplane.io", "ResourceSet", "flux-operator build resourceset -f FILE")
}

// k3sHelmController installs charts in k3s and RKE2.
type k3sHelmController struct{ Defaults }

func (k3sHelmController) Controller() Controller {
	return unreadController("helm.cattle.io", "HelmChart", "helm template CHART -f VALUES")
}

// unreadController reports each object of a kind as not checked, and names a command that renders one.
func unreadController(group, kind, command string) Controller {
	gap := gitops.Gap{
		Gap:    plan.PipeIn("their controller renders them in the cluster", command),
		Reason: "its controller renders it in the cluster",
	}
	resolve := func(*manifest.Object, gitops.Context) gitops.App { return gitops.App{Gaps: []gitops.Gap{gap}} }
	return Controller{Kinds: []Kind{{Group: group, Name: kind, Resolve: resolve}}, Markers: []string{group + "/"}}
}
