package validate

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// This file decides whether a placeholder could undo a difference. One elsewhere in the object cannot.

// certainty is how sure it is that two objects differ once their placeholders are filled in.
type certainty int

const (
	undecided certainty = iota
	// likely is a difference in variables that the shell or the kubelet expands, and no tool before them.
	likely
	certain
)

// derivedFrom names, for a field, the sibling from which its default is taken.
var derivedFrom = map[string]string{
	"imagePullPolicy":    "image",
	"pullPolicy":         "reference",
	"serviceAccountName": "serviceAccount",
	"hostPort":           "containerPort",
	"completions":        "parallelism",
}

func (u *update) certaintyOf(d difference) certainty {
	for _, object := range []*manifest.Object{u.before, u.after} {
		if hidesFromOutside(object, d.field) {
			return undecided
		}
	}
	if !isUnknown(u.before, d.field) && !isUnknown(u.after, d.field) {
		return certain
	}
	if !d.isText {
		return undecided
	}
	before := textAt(u.before, d.field, d.before)
	after := textAt(u.after, d.field, d.after)
	placeholders, mayBeEqual := manifest.Reconcile(before, after)
	switch {
	case !mayBeEqual:
		return certain
	case isExpandedInContainer(d.field, placeholders):
		return likely
	}
	return undecided
}

func isUnknown(object *manifest.Object, field source.Field) bool {
	return slices.ContainsFunc(object.Unknown(), func(other source.Field) bool { return slices.Equal(other, field) })
}

// hidesFromOutside reports whether a field's value depends on a placeholder that is not in it: one
// for a whole block, one for a key of its map, or one in the field that gives it its default.
func hidesFromOutside(object *manifest.Object, field source.Field) bool {
	for _, unknown := range object.Unknown() {
		if len(unknown) < len(field) && field.Within(unknown) {
			return true
		}
		if !slices.Equal(unknown.Parent(), field.Parent()) {
			continue
		}
		isKey := strings.ContainsAny(unknown.Last(), "${")
		givesDefault := derivedFrom[field.Last()] == unknown.Last()
		if isKey || givesDefault && source.Get(object.Node(), field...) == nil {
			return true
		}
	}
	return false
}

// textAt is a string as it is written, since the decoded object may lack one that has a placeholder.
func textAt(object *manifest.Object, field source.Field, decoded string) string {
	if !isUnknown(object, field) {
		return decoded
	}
	return source.GetString(object.Node(), field...)
}

// isExpandedInContainer recognizes $VAR and $(VAR) in what a container runs. ${VAR} is also what Flux replaces.
func isExpandedInContainer(field source.Field, placeholders []string) bool {
	isRun := slices.Contains(field, "command") || slices.Contains(field, "args") || slices.Contains(field, "env")
	hasNoBraces := func(placeholder string) bool { return !strings.Contains(placeholder, "{") }
	return isRun && lists.All(placeholders, hasNoBraces)
}

// hiddenChange finds a placeholder within a field that the two objects do not write alike, or returns nil.
// The decoded objects may both lack its value, and so look the same.
func (u *update) hiddenChange(field source.Field) source.Field {
	for _, unknown := range slices.Concat(u.before.Unknown(), u.after.Unknown()) {
		// An image is decoded with its placeholder, and a Pod may change it.
		isHidden := unknown.Last() != "image" && (unknown.Within(field) || field.Within(unknown))
		if isHidden && !manifest.WrittenAlike(u.before, u.after, unknown) {
			return unknown
		}
	}
	return nil
}

// knows reports whether both objects give all of a field. If not, it notes any change of it as not checked.
func (u *update) knows(field source.Field) bool {
	if !u.before.Undecided(field) && !u.after.Undecided(field) {
		return true
	}
	if !manifest.WrittenAlike(u.before, u.after, field) {
		u.skipPlaceholder(field)
	}
	return false
}

func (u *update) skipPlaceholder(field source.Field) {
	u.skip("a placeholder hides how " + field.String() + " changes")
}
