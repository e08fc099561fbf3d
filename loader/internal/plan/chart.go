package plan

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// Store finds the remote sources that releases name.
type Store struct {
	Files   disk.FS
	Remotes remote.Store
	// Insecure allows a registry without TLS.
	Insecure bool
}

// Find gives the local copy of a path within a remote source, or "", and notes that the release uses the source.
func (s Store) Find(r *Release, wanted remote.Source, inside string) string {
	local := s.Remotes.Find(s.Files, wanted)
	r.Uses = append(r.Uses, remote.Use{Source: wanted, Path: local, File: r.At.Path, Line: r.At.Line})
	if local == "" || inside == "" {
		return local
	}
	if found := s.Files.Join(local, strings.TrimLeft(inside, "/")); disk.Within(found, local) {
		return found
	}
	return ""
}

// SetChart gives a release the chart at an address: an archive, a chart in a registry, or a folder in git.
func (s Store) SetChart(r *Release, address, version string) {
	if !strings.HasPrefix(address, "oci://") {
		wanted, inside := AtAddress(address)
		s.setChart(r, wanted, inside)
		return
	}
	s.setChart(r, remote.ChartAt(address, version), "")
}

// SetChartIn gives a release a chart of a repository or a registry.
func (s Store) SetChartIn(r *Release, repository, name, version string) {
	switch {
	case strings.HasPrefix(repository, "oci://"):
		s.SetChart(r, strings.TrimRight(repository, "/")+"/"+name, version)
	case strings.HasPrefix(repository, "git+"):
		wanted, folder := AtAddress(repository)
		s.setChart(r, wanted, path.Join(folder, name))
	default:
		s.setChart(r, remote.ChartIn(repository, name, version), "")
	}
}

func (s Store) setChart(r *Release, wanted remote.Source, inside string) {
	wanted.Insecure = s.Insecure
	r.Chart = Chart{Path: s.Find(r, wanted, inside), Remote: wanted}
	if wanted.Kind == remote.Chart {
		r.Chart.Version = wanted.Version
	}
	if r.Chart.Path == "" {
		r.GiveUp(gitops.NotFetched, "%s has not been fetched", wanted)
	}
}

// SetLocalChart gives a release the chart or the folder at a path.
func (s Store) SetLocalChart(r *Release, path string) {
	r.Chart = Chart{Path: path}
	switch {
	case s.Files.Check(path) != nil:
		r.GiveUp(r.Lacking, "its chart %s lies outside the repository", source.Clip(filepath.Base(path)))
	case !s.Files.Exists(path):
		const message = "%s names the chart %s, which does not exist"
		r.Fail(r.At.Problem(message, r.Title, s.Files.Show(path)).Fix("correct the path"))
	}
}

// IsAddress tells an address from a path.
func IsAddress(text string) bool {
	return strings.Contains(text, "://") || strings.HasPrefix(text, "git::")
}

// AtAddress reads the URL of a file, or REPOSITORY@PATH?ref=VERSION as helmfile and Helm's git plugin write it.
func AtAddress(address string) (wanted remote.Source, inside string) {
	if !strings.HasPrefix(address, "git::") && !strings.HasPrefix(address, "git+") {
		return remote.Source{Kind: remote.File, URL: address}, ""
	}
	address = address[len("git::"):]
	location, _, _ := strings.Cut(address, "?")
	_, afterScheme, _ := strings.Cut(location, "://")
	// An @ before the first slash follows a user's name.
	if _, afterHost, _ := strings.Cut(afterScheme, "/"); strings.Contains(afterHost, "@") {
		at := strings.LastIndexByte(location, '@')
		address = address[:at] + "//" + address[at+1:]
	}
	return remote.InGit(address)
}
