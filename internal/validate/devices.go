package validate

import (
	"fmt"
	"strings"
	"sync"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/dynamic-resource-allocation/cel"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// DevicesOf gives what a ResourceClaim or a ResourceClaimTemplate asks for, and where.
func DevicesOf(object *manifest.Object) (*resourcev1.DeviceClaim, source.Field) {
	if template, is := object.Value.(*resourcev1.ResourceClaimTemplate); is {
		return &template.Spec.Spec.Devices, source.Dotted("spec.spec.devices")
	}
	return &object.Value.(*resourcev1.ResourceClaim).Spec.Devices, source.Dotted("spec.devices")
}

// StoredDevices returns a copy with the API server's defaults.
func StoredDevices(declared *resourcev1.DeviceClaim) *resourcev1.DeviceClaim {
	stored := declared.DeepCopy()
	for _, request := range stored.Requests {
		if exactly := request.Exactly; exactly != nil {
			fillRequestDefaults(&exactly.AllocationMode, &exactly.Count, exactly.Tolerations)
		}
		for i := range request.FirstAvailable {
			option := &request.FirstAvailable[i]
			fillRequestDefaults(&option.AllocationMode, &option.Count, option.Tolerations)
		}
	}
	return stored
}

func fillRequestDefaults(
	mode *resourcev1.DeviceAllocationMode,
	count *int64,
	tolerations []resourcev1.DeviceToleration,
) {
	fill(mode, resourcev1.DeviceAllocationModeExactCount)
	if *mode == resourcev1.DeviceAllocationModeExactCount {
		fill(count, 1)
	}
	for i := range tolerations {
		fill(&tolerations[i].Operator, resourcev1.DeviceTolerationOpEqual)
	}
}

// DeviceAlternative is a request's exactly, or one of its firstAvailable, under the name that results have for it.
type DeviceAlternative struct {
	resourcev1.DeviceSubRequest
	Field          source.Field
	HasAdminAccess bool
}

// AlternativesOf lists those of the request at a field. The object may be nil.
func AlternativesOf(object *manifest.Object, request resourcev1.DeviceRequest, field source.Field) []DeviceAlternative {
	var alternatives []DeviceAlternative
	for i, option := range request.FirstAvailable {
		option.Name = request.Name + "/" + option.Name
		alternative := DeviceAlternative{DeviceSubRequest: option, Field: field.Key("firstAvailable").Index(i)}
		alternatives = append(alternatives, alternative)
	}
	exactly := request.Exactly
	if exactly == nil {
		return alternatives
	}
	only := DeviceAlternative{Field: field.Key("exactly"), HasAdminAccess: valueOr(exactly.AdminAccess, false)}
	if object != nil && manifest.HasOlderDeviceLayout(object.APIVersion()) {
		only.Field = field
	}
	only.Name = request.Name
	only.DeviceClassName = exactly.DeviceClassName
	only.Selectors = exactly.Selectors
	only.AllocationMode = exactly.AllocationMode
	only.Count = exactly.Count
	return append(alternatives, only)
}

func (c *checker) deviceClaim() {
	declared, field := DevicesOf(c.object)
	names := map[string]bool{}
	for i, request := range StoredDevices(declared).Requests {
		at := field.Key("requests").Index(i)
		if request.Name == "" {
			c.missing(at.Key("name"), "give the request a name")
		} else if names[request.Name] {
			c.refuse(at.Key("name"), "is the name of an earlier request", "give each request its own name")
		}
		names[request.Name] = true
		if (request.Exactly == nil) == (len(request.FirstAvailable) == 0) {
			const remedy = "put deviceClassName, count and selectors under exactly, or list choices under firstAvailable"
			c.refuse(at, "must have either exactly or firstAvailable", remedy)
		}
		for _, alternative := range AlternativesOf(c.object, request, at) {
			names[alternative.Name] = true
			c.deviceAlternative(alternative)
		}
	}
	for i, constraint := range declared.Constraints {
		c.deviceConstraint(field.Key("constraints").Index(i), constraint, names)
	}
}

func (c *checker) deviceAlternative(alternative DeviceAlternative) {
	at := alternative.Field
	if alternative.DeviceClassName == "" {
		c.missing(at.Key("deviceClassName"), "name a DeviceClass")
	}
	switch alternative.AllocationMode {
	case resourcev1.DeviceAllocationModeExactCount:
		if alternative.Count < 0 {
			c.refuse(at.Key("count"), "must be greater than 0", "ask for 1 or more devices")
		}
	case resourcev1.DeviceAllocationModeAll:
		if alternative.Count != 0 {
			c.refuse(at.Key("count"), "may not be set with allocationMode: All", "remove it")
		}
	default:
		c.refuse(at.Key("allocationMode"), "must be ExactCount or All", "correct it")
	}
	c.deviceSelectors(at, alternative.Selectors)
}

func (c *checker) deviceConstraint(at source.Field, constraint resourcev1.DeviceConstraint, requests map[string]bool) {
	for i, name := range constraint.Requests {
		if !requests[name] {
			c.refuse(at.Key("requests").Index(i), "names no request of the claim", "correct the name")
		}
	}
	attribute := constraint.MatchAttribute
	if attribute == nil && constraint.DistinctAttribute == nil {
		c.missing(at.Key("matchAttribute"), "name the attribute that the devices must share")
	}
	if attribute != nil && !strings.Contains(string(*attribute), "/") {
		c.refuse(at.Key("matchAttribute"), "must start with a domain", "put the driver's name and a slash before it")
	}
}

// SelectorFeatures are those of the CEL environment. It is one for all releases, since the library keeps only one.
var SelectorFeatures = cel.Features{EnableConsumableCapacity: true}

func (c *checker) deviceSelectors(parent source.Field, selectors []resourcev1.DeviceSelector) {
	for i, selector := range selectors {
		at := parent.Key("selectors").Index(i).Key("cel")
		if selector.CEL == nil {
			c.missing(at, "write the selector as cel: {expression: ...}")
		} else if problem := selectorProblem(selector.CEL.Expression); problem != "" {
			c.refuse(at.Key("expression"), problem, "correct the expression")
		}
	}
}

// selectorProblems remembers the verdict on each expression, since many claims share theirs.
var selectorProblems sync.Map

func selectorProblem(expression string) string {
	verdict, _ := selectorProblems.LoadOrStore(expression, sync.OnceValue(func() string { return compile(expression) }))
	return verdict.(func() string)()
}

func compile(expression string) (problem string) {
	if len(expression) > resourcev1.CELSelectorExpressionMaxLength {
		return fmt.Sprintf("is longer than %d bytes", resourcev1.CELSelectorExpressionMaxLength)
	}
	compiled := cel.GetCompiler(SelectorFeatures).CompileCELExpression(expression, cel.Options{})
	switch {
	case compiled.Error != nil:
		detail, _, _ := strings.Cut(compiled.Error.Detail, "\n")
		return "does not compile: " + strings.TrimPrefix(detail, "compilation failed: ERROR: <input>:")
	case compiled.MaxCost > resourcev1.CELSelectorExpressionMaxCost:
		return fmt.Sprintf(
			"is too complex: its cost may exceed the limit of %d",
			resourcev1.CELSelectorExpressionMaxCost,
		)
	}
	return ""
}

// deviceClaim refuses any change to what a claim or a template asks for.
func (u *update) deviceClaim() {
	before, field := DevicesOf(u.before)
	after, _ := DevicesOf(u.after)
	u.immutable(diff(field.String(), StoredDevices(before), StoredDevices(after)))
}
