package loader

import (
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

type (
	// Unit is what is deployed together; package rules checks it.
	Unit = manifest.Unit
	// Inventory is the cluster that units are placed on.
	Inventory = manifest.Inventory
	// WorkloadMapping tells where a custom resource keeps its pods.
	WorkloadMapping = manifest.WorkloadMapping

	// Finding is one problem with the input. It is the type that packages
	// rules and report use too.
	Finding = finding.Finding
	// Severity says how certain a Finding is.
	Severity = finding.Severity
	// Related is a further place or object that a Finding concerns.
	Related = finding.Related
	// Object identifies a Kubernetes object.
	Object = finding.Object
	// Location is a place in a user's file.
	Location = source.Location
	// Fix is a verified change. No problem of loading has one.
	Fix = finding.Fix
	// Replacement is one edit of a Fix.
	Replacement = finding.Replacement
	// Skipped is something that was not loaded, and why.
	Skipped = finding.Skipped
)

// The severities of a problem: input that was lost, and a key written twice.
const (
	Error   = finding.Error
	Warning = finding.Warning
)
