package cluster

import (
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/pools"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
)

// These types are defined in the packages below, and are here until their callers import those.
//
//nolint:revive // Each is documented where it is defined.
type (
	Resources             = resources.List
	Amount                = resources.Amount
	Shortages             = resources.Shortages
	Label                 = selectors.Label
	Scope                 = selectors.Scope
	Container             = podspec.Container
	HostPort              = podspec.HostPort
	Term                  = podspec.Term
	Spread                = podspec.Spread
	Provenance            = provenance.Place
	PriorityClass         = priorities.PriorityClass
	PriorityClasses       = priorities.Classes
	QuotaLimit            = quotas.Limit
	Charge                = quotas.Charge
	Refusal               = admission.Refusal
	Cause                 = admission.Cause
	Mount                 = storage.Mount
	PersistentVolume      = storage.PersistentVolume
	PersistentVolumeClaim = storage.PersistentVolumeClaim
)

// These constants are defined in the packages below, and are here until their callers import those.
const (
	Boundless        = resources.Boundless
	RequiredKey      = podspec.RequiredKey
	InUnit           = provenance.InUnit
	InInventory      = provenance.InInventory
	InOtherUnit      = provenance.InOtherUnit
	SystemPrefix     = priorities.SystemPrefix
	InvalidObject    = admission.InvalidObject
	UnknownClass     = admission.UnknownPriorityClass
	RejectedClass    = admission.RejectedPriorityClass
	PriorityConflict = admission.PriorityConflict
	Policy           = admission.Policy
)

// These variables and functions are defined in the packages below, and are here until their callers import those.
var (
	Format               = resources.Format
	ValueOf              = resources.ValueOf
	Times                = resources.Times
	Compile              = selectors.Compile
	Anchors              = selectors.RequiredLabels
	SelectorKeys         = selectors.Keys
	Satisfies            = selectors.Satisfies
	SatisfyingValues     = selectors.SatisfyingValues
	MeantKey             = selectors.MeantKey
	DeprecatedKeys       = selectors.DeprecatedKeys
	Containers           = podspec.Containers
	NodeTerms            = podspec.NodeTerms
	RequiredNodeAffinity = podspec.RequiredNodeAffinity
	PolicyName           = priorities.PolicyName
	ZoneLabels           = storage.ZoneLabels
	IsConditionTaint     = pools.IsConditionTaint
)
