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
		version, err := semver.NewVersion(text)
		if err != nil || !allowed.Check(version) {
			continue
		}
		if best == nil || version.GreaterThan(best) {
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

// Excludes reports whether a version is known to be outside the range. It is false if either does not parse.
func Excludes(wanted, version string) bool {
	_, err := semver.NewVersion(version)
	return err == nil && IsRange(wanted) && !Allows(wanted, version)
}

// DifferInMajor reports whether both texts are single versions, of different major versions.
func DifferInMajor(a, b string) bool {
	first, firstErr := semver.NewVersion(a)
	second, secondErr := semver.NewVersion(b)
	return firstErr == nil && secondErr == nil && first.Major() != second.Major()
}
