package sources

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/discover"
)

// helmfiles are recognized, and reported as not checked.
type helmfiles struct{ Defaults }

var helmfileReleases = regexp.MustCompile(`(?m)^(releases|helmfiles):`)

func (helmfiles) Recognize(files disk.FS, candidate discover.Candidate) (discover.Claim, bool) {
	name := filepath.Base(candidate.Path)
	folder := filepath.Base(filepath.Dir(candidate.Path))
	isCalledSo := strings.Contains(name, "helmfile") || strings.Contains(folder, "helmfile")
	if candidate.IsDir || !isCalledSo || !isManifestName(strings.TrimSuffix(name, ".gotmpl")) {
		return discover.Claim{}, false
	}
	data, _ := files.Read(candidate.Path) // If it cannot be read, it is reported as any other file.
	return discover.Claim{Unread: true}, helmfileReleases.MatchString(source.Text(data))
}

func (helmfiles) Load(l *Loader, item discover.Item, _ Settings) []*Part {
	gap := finding.Gap{Cause: "they are helmfiles", Remedy: "pipe the result in: helmfile template | schedlint -"}
	return l.unreadFile(item, gap, "a helmfile is not rendered")
}
