package sources

import (
	"path/filepath"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
)

// jsonnetProjects are recognized by the file at their top, and reported as not checked.
type jsonnetProjects struct{ Defaults }

func (jsonnetProjects) Recognize(_ disk.FS, candidate discover.Candidate) (discover.Claim, bool) {
	if candidate.IsDir || filepath.Base(candidate.Path) != "jsonnetfile.json" {
		return discover.Claim{}, false
	}
	isLibrary := strings.Contains(filepath.ToSlash(filepath.Dir(candidate.Path)), "/vendor/")
	return discover.Claim{Unread: true}, !isLibrary
}

func (jsonnetProjects) Load(l *Loader, item discover.Item, _ Settings) []*Part {
	return l.unreadFile(item, gitops.Jsonnet, "Jsonnet is not evaluated")
}
