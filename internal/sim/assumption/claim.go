package assumption

import (
	"fmt"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

// Claim is a fault or a finding, as far as assumptions bear on it.
type Claim struct {
	Subject finding.Object
	// Field is the subject's field at fault, if the claim names one.
	Field source.Field
	// Others are the further objects that cause it or suffer from it.
	Others []finding.Object
	// IsCertain is set if it is an error in the model as assumed.
	IsCertain bool
	// IsAboutPods is set if it is about how the subject's pods are admitted or placed.
	IsAboutPods bool
}

// Assumption is what a claim rests on. The zero value is nothing.
type Assumption struct {
	// Text completes the sentence "It is assumed that".
	Text string
	// IsOfVersion is set if it is the Kubernetes version.
	IsOfVersion bool
}

// AssumptionOf names what a claim rests on. One that is certain rests on nothing if it is
// also certain in every alternative, which isCertainIn tells.
func (m *Models) AssumptionOf(claim Claim, isCertainIn func(*Alternative) bool) Assumption {
	if m.ofUnit != "" {
		return Assumption{Text: m.ofUnit}
	}
	if !claim.IsCertain {
		return m.assumptionAbout(claim)
	}
	if object := m.assumedObjects[claim.Subject]; object != nil {
		if certain := object.CertainPart(); certain != nil && certain.IsOpen(claim.Field) {
			return Assumption{Text: object.Assumption}
		}
	}
	for _, alternative := range m.allAlternatives() {
		isSpared := alternative.spares != nil && alternative.spares(claim)
		if !isSpared && !isCertainIn(alternative) {
			return alternative.assumptionOf(claim)
		}
	}
	return Assumption{}
}

// assumptionAbout serves a claim that is no error anyway, and so is not worth another model.
func (m *Models) assumptionAbout(claim Claim) Assumption {
	if text := m.ofObjects[claim.Subject]; text != "" || !claim.IsAboutPods {
		return Assumption{Text: text}
	}
	return Assumption{Text: m.ofPlatform[claim.Subject]}
}

// nearestOf picks the assumption about a claim's subject, else about another of its
// objects, else about the whole cluster, else any.
func nearestOf(assumptions map[finding.Object]string) func(Claim) Assumption {
	return func(claim Claim) Assumption {
		wholeCluster := finding.Object{}
		nearestFirst := append([]finding.Object{claim.Subject}, claim.Others...)
		for _, object := range append(nearestFirst, wholeCluster) {
			if text := assumptions[object]; text != "" {
				return Assumption{Text: text}
			}
		}
		return Assumption{Text: slices.Min(slices.Collect(maps.Values(assumptions)))}
	}
}

// always gives the same assumption for every claim.
func always(text string) func(Claim) Assumption {
	return func(Claim) Assumption { return Assumption{Text: text} }
}

func defaultVersion(Claim) Assumption {
	const how = "state its release with --kube-version or kubeVersion"
	return Assumption{Text: fmt.Sprintf("the cluster runs Kubernetes %s; %s", kube.Default, how), IsOfVersion: true}
}
