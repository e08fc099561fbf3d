package run

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// markSkippedInBase picks what the base left unchecked too, and the change has not touched. What
// concerns the whole run, such as the lack of an inventory, also concerns the change.
func (l *linter) markSkippedInBase(skipped []finding.Skipped) {
	isInBase := map[skippedKey]bool{}
	for _, s := range slices.Concat(l.base.loaded.Skipped, l.skippedInBase) {
		isInBase[keyOfSkipped(s)] = true
	}
	isChanged := l.changedObjects()
	isTouched := func(path string) bool { return path != "" && l.base.files.Touch(l.base.files.Abs(path), true) }
	for i, s := range skipped {
		isOfWholeRun := s.Path == "" && s.Object == finding.Object{}
		isOfChange := isTouched(s.Path) || isTouched(s.Location.Path) || isChanged[s.Object]
		skipped[i].InBase = isInBase[keyOfSkipped(s)] && !isOfWholeRun && !isOfChange
	}
}

type skippedKey struct {
	path, reason string
	object       finding.Object
}

func keyOfSkipped(s finding.Skipped) skippedKey {
	return skippedKey{path: s.Path, reason: s.Reason, object: s.Object}
}

// changedObjects has those that are new or differ, in any unit.
func (l *linter) changedObjects() map[finding.Object]bool {
	isChanged := map[finding.Object]bool{}
	for _, unit := range l.loaded.Units {
		before := l.before(unit)
		if before == nil {
			continue
		}
		old := map[finding.Object]*manifest.Object{}
		for _, object := range before.Objects {
			old[object.Ref] = object
		}
		for _, object := range unit.Objects {
			if old[object.Ref] == nil || !manifest.Same(old[object.Ref], object) {
				isChanged[object.Ref] = true
			}
		}
	}
	return isChanged
}
