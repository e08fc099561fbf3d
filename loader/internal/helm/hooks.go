package helm

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

func hookEvents(object *yaml.Node) string {
	return strings.ToLower(source.GetString(object, "metadata", "annotations", "helm.sh/hook"))
}

// IsHook reports whether Helm makes an object at some event of a release.
func IsHook(object *yaml.Node) bool { return hookEvents(object) != "" }

// IsApplied reports whether an install or an upgrade makes the object, which
// is not so for the hooks of tests, deletions and rollbacks.
func IsApplied(object *yaml.Node) bool {
	return !IsHook(object) || RunsAt(object, "install") || RunsAt(object, "upgrade")
}

// RunsAt reports whether the object is a hook of an action, such as install.
func RunsAt(object *yaml.Node, action string) bool {
	return strings.Contains(hookEvents(object), action)
}
