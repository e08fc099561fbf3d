package gitops

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// SyncOf says how the object for which Deploys is true applies one that it deploys.
func SyncOf(declarer *manifest.Object) func(deployed *manifest.Object) manifest.Sync {
	r := resolver{root: declarer.Node()}
	sync := manifest.Sync{Tool: "Flux", Recreates: r.isOn(spec("force"))}
	exceptions := r.items(spec("driftDetection", "ignore"))
	switch declarer.Ref.Kind {
	case "Application":
		options := r.texts(spec("syncPolicy", "syncOptions"))
		sync = manifest.Sync{
			Tool:      "Argo CD",
			Recreates: slices.Contains(options, "Force=true") && slices.Contains(options, "Replace=true"),
		}
		// Otherwise a difference is only hidden, and the next sync undoes it.
		if slices.Contains(options, "RespectIgnoreDifferences=true") {
			exceptions = r.items(spec("ignoreDifferences"))
		}
	case "HelmRelease":
		sync.OnUpgrade = r.text(spec("driftDetection", "mode")) != "enabled"
	default:
		exceptions = r.items(spec("ignore"))
	}
	sync.By = declarer.Ref
	return func(deployed *manifest.Object) manifest.Sync {
		own := sync
		for _, exception := range exceptions {
			target := tree.Merge(r.get(exception), r.get(exception.Key("target")))
			kind := source.GetString(target, "kind")
			name := source.GetString(target, "name")
			text := string(tree.Emit(r.get(exception)))
			own.KeepsReplicas = own.KeepsReplicas ||
				slices.Contains([]string{"", "*", deployed.Ref.Kind}, kind) && (name == "" || name == deployed.Ref.Name) &&
					(strings.Contains(text, "replicas") || strings.Contains(text, "managedFieldsManagers"))
		}
		return own
	}
}
