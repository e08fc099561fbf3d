package remote

import (
	"cmp"
	"slices"

	"github.com/Masterminds/semver/v3"
)

// Choose picks a version as Helm does: one that is spelt as wanted, else the
// highest in that range. Only a range with a prerelease admits prereleases.
func Choose(wanted string, versions []string) (string, bool) {
	if slices.Contains(versions, wanted) {
		return wanted, true
	}
	allowed, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if err != nil {
		return "", false
	}
	var best *semver.Version
	for _, text := range versions {
		if version, err := semver.NewVersion(
			text,
		); err == nil && allowed.Check(version) &&
			(best == nil || version.GreaterThan(best)) {
			best = version
		}
	}
	if best == nil {
		return "", false
	}
	return best.Original(), true
}

// IsRange reports whether wanted is a version or a range of them, and no other tag.
func IsRange(wanted string) bool {
	_, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	return err == nil
}

// Allows reports whether a version is in the range.
func Allows(wanted, version string) bool {
	_, found := Choose(wanted, []string{version})
	return found
}
