package baseline

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
)

// identity is a finding.Identity as the file stores it, without the unit and the path.
// It holds no line and, if it has an object, no message, so it survives edits and rewording.
type identity struct {
	Rule     string `json:"rule"`
	Object   string `json:"object,omitempty"`
	Group    string `json:"group,omitempty"`
	Field    string `json:"field,omitempty"`
	Scenario string `json:"scenario,omitempty"`
	Message  string `json:"message,omitempty"`
}

// entry is one line of the file.
type entry struct {
	Unit string `json:"unit"`
	// Path is the file that defines the object. It is relative to the baseline's folder.
	Path string `json:"path"`
	identity
	Severity finding.Severity `json:"severity"`
	// Size is how many pods may suffer; 0 is any number.
	Size int `json:"size,omitempty"`
}

func (b *Baseline) entryOf(f finding.Finding) entry {
	id := f.Identity()
	e := entry{
		Unit:     f.Unit,
		Path:     f.Location.Path,
		Severity: f.Severity,
		Size:     f.Size,
		identity: identity{
			Rule:     id.Rule,
			Group:    id.Object.Group,
			Field:    id.Field,
			Scenario: id.Scenario,
			Message:  id.Message,
		},
	}
	if f.Object != (finding.Object{}) {
		e.Object = f.Object.String()
	}
	if relative, err := filepath.Rel(b.folder, b.dir.Abs(e.Path)); err == nil {
		e.Path = filepath.ToSlash(relative)
	}
	return e
}

func (e entry) sortKey() []string {
	return []string{e.Unit, e.Path, e.Object, e.Group, e.Rule, e.Field, e.Scenario, e.Message, string(e.Severity)}
}

func (e entry) equalsButForSize(other entry) bool {
	other.Size = e.Size
	return other == e
}

func (e entry) isWorseThan(recorded entry) bool {
	becameError := e.Severity == finding.Error && recorded.Severity != finding.Error
	grew := recorded.Size != 0 && e.Size > recorded.Size
	return becameError || grew
}

// isSamePlace reports whether two entries of one identity are about the same unit and file.
func (b *Baseline) isSamePlace(recorded, current entry, units map[string]bool) bool {
	// What was accepted of a chart also holds for the units that its other values files make.
	sameUnit := recorded.Unit == current.Unit || strings.HasPrefix(current.Unit, recorded.Unit+"[")
	sameFile := recorded.Path == current.Path
	// An object may move to another file, but a finding without an object is known only by its file.
	hasObject := recorded.Object != ""
	if sameUnit && (hasObject || sameFile) {
		return true
	}
	// A unit's name depends on the paths given and on the working folder,
	// so when no unit has the recorded name, the file decides.
	if units[recorded.Unit] {
		return false
	}
	return (sameFile || b.isFileGone(recorded)) && !b.areSiblingOverlays(recorded, current)
}

// areSiblingOverlays reports whether two entries are of different overlays on one Kustomize
// base. They share the base's file, but what was accepted for one does not hold for the other.
func (b *Baseline) areSiblingOverlays(recorded, current entry) bool {
	overlay := filepath.Join(b.folder, recorded.Unit)
	fromOverlay, err := filepath.Rel(overlay, filepath.Join(b.folder, recorded.Path))
	isOutsideOverlay := err == nil && !filepath.IsLocal(fromOverlay)
	if !isOutsideOverlay {
		return false
	}
	recordedFolder, recordedErr := os.Stat(overlay)
	currentFolder, currentErr := os.Stat(b.dir.Abs(current.Unit))
	return recordedErr == nil && currentErr == nil && !os.SameFile(recordedFolder, currentFolder)
}

func (b *Baseline) isFileGone(e entry) bool {
	_, err := os.Stat(filepath.Join(b.folder, e.Path))
	return err != nil
}
