package rules

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/manifest"
)

const (
	helmHook   = "helm.sh/hook"
	helmWeight = "helm.sh/hook-weight"
	argoHook   = "argocd.argoproj.io/hook"
	argoWave   = "argocd.argoproj.io/sync-wave"
)

// installPhase says whether an object is created before, with or after the objects that are not hooks.
type installPhase int

const (
	preInstall installPhase = iota
	mainInstall
	postInstall
)

// installStep is when Helm or Argo CD creates an object on a first install.
type installStep struct {
	phase installPhase
	// wave is the hook weight or sync wave, which orders the objects of one phase.
	wave int
	// name orders Helm's hooks of equal weight. It is empty for other objects.
	name string
	// hookKey and waveKey are the annotations that set the phase and the wave.
	hookKey, waveKey string
	// hook is the value of the first, and is empty for an object that is not a hook.
	hook string
}

func installStepOf(object *manifest.Object) installStep {
	annotations := object.Value.GetAnnotations()
	step := installStep{hookKey: argoHook, waveKey: argoWave}
	if annotations[helmHook] != "" && annotations[argoHook] == "" {
		step = installStep{hookKey: helmHook, waveKey: helmWeight, name: object.Ref.Name}
	}
	step.hook = annotations[step.hookKey]
	step.phase = phaseOf(step.hook)
	switch object.Sync.Tool {
	case "Argo CD":
		// It cannot tell an install from an upgrade, takes a hook's weight for its wave, and orders one wave by kind.
		if strings.Contains(step.hook, "pre-upgrade") {
			step.phase = preInstall
		}
		step.name = ""
		step.wave, _ = strconv.Atoi(cmp.Or(annotations[argoWave], annotations[helmWeight]))
	case "Flux":
		// It ignores Argo CD's sync waves.
		step.wave, _ = strconv.Atoi(annotations[helmWeight])
	default:
		step.wave, _ = strconv.Atoi(annotations[step.waveKey])
	}
	return step
}

func phaseOf(hook string) installPhase {
	switch {
	case strings.Contains(hook, "pre-install") || strings.Contains(hook, "PreSync"):
		return preInstall
	case hook == "" || hook == "Sync":
		return mainInstall
	}
	return postInstall
}

func (s installStep) before(other installStep) bool {
	switch {
	case s.phase != other.phase:
		return s.phase < other.phase
	case s.wave != other.wave:
		return s.wave < other.wave
	}
	return s.name != "" && s.name < other.name
}

// installedTogether reports whether one release or Application creates both objects, so that their steps compare.
func installedTogether(a, b *manifest.Object) bool {
	chartA := a.ChartFolder()
	chartB := b.ChartFolder()
	isSameOrSubchart := strings.HasPrefix(chartA, chartB) || strings.HasPrefix(chartB, chartA)
	return a.Sync.By == b.Sync.By && isSameOrSubchart
}
