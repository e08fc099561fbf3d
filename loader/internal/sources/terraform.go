package sources

import (
	"path/filepath"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/loader/internal/discover"
)

// terraformFiles are listed, so that a run without nodes can point to them.
type terraformFiles struct{ Defaults }

func (terraformFiles) Recognize(_ disk.FS, candidate discover.Candidate) (discover.Claim, bool) {
	name := filepath.Base(candidate.Path)
	isTerraform := terraform.IsCodeFile(name) || terraform.IsVarFile(name)
	return discover.Claim{Infrastructure: true}, isTerraform && !candidate.IsDir
}
