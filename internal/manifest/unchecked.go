package manifest

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// UncheckedFields are fields that affect scheduling and whose value is not known, as with a ${VAR} that has no default.
type UncheckedFields []source.Field

// Has reports whether one of the fields lies at or below a key of that name.
func (u UncheckedFields) Has(key string) bool {
	return slices.ContainsFunc(u, func(field source.Field) bool { return slices.Contains(field, key) })
}

// MayHideAmount reports whether one of the fields may be a request or a limit of a resource.
func (u UncheckedFields) MayHideAmount(name corev1.ResourceName) bool {
	return slices.ContainsFunc(u, func(field source.Field) bool {
		if !slices.Contains(field, "resources") {
			return false
		}
		isInList := slices.Contains(field.Parent(), "requests") || slices.Contains(field.Parent(), "limits")
		namesResource := isInList && !strings.ContainsAny(field.Last(), "${")
		return !namesResource || field.Last() == string(name)
	})
}
