package terraform

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// The limits are far above what real modules need. They make a runaway module fail at once, and at its line.
const (
	maxModuleDepth = 20
	// maxInstances bounds one count or for_each, and maxAllInstances all of them together.
	maxInstances    = 10_000
	maxAllInstances = 100_000
	// maxRange is Terraform's own limit.
	maxRange = 1024
	// maxIterations bounds the steps of all for expressions together, and the items of one setproduct.
	maxIterations = 500_000
)

const runawayRemedy = "look for a loop that runs too long"

// usage is how much of the limits has been spent.
type usage struct {
	instances, iterations int
	// excess says which limit the expression that is being evaluated has passed.
	excess string
}

// exceed is for code that does not know its line. The error ends the expression, whose evaluation then adds that.
func (c *Configuration) exceed(format string, limit int) error {
	c.usage.excess = fmt.Sprintf(format, limit)
	return errors.New(c.usage.excess)
}

func (c *Configuration) allowsDepth(call *block, depth int) bool {
	if depth >= maxModuleDepth {
		message := fmt.Sprintf("modules are nested deeper than the limit of %d levels", maxModuleDepth)
		c.fail(c.locationOf(call.at), message, "look for a module that calls itself")
	}
	return c.err == nil
}

func (c *Configuration) allowsInstances(count int, at hcl.Range) bool {
	c.usage.instances += count
	switch {
	case count > maxInstances:
		message := fmt.Sprintf("this makes more instances than the limit of %d", maxInstances)
		c.fail(c.locationOf(at), message, runawayRemedy)
	case c.usage.instances > maxAllInstances:
		message := fmt.Sprintf("the modules make more instances in all than the limit of %d", maxAllInstances)
		c.fail(c.locationOf(at), message, runawayRemedy)
	}
	return c.err == nil
}

// countedCollection is the collection of a for expression. HCL has no other way to bound a loop.
type countedCollection struct {
	*hclsyntax.ParenthesesExpr
	configuration *Configuration
}

func (c *Configuration) counted(collection hclsyntax.Expression) countedCollection {
	inner := &hclsyntax.ParenthesesExpr{Expression: collection, SrcRange: collection.Range()}
	return countedCollection{ParenthesesExpr: inner, configuration: c}
}

// Value is unknown beyond the limit, which ends the loop.
func (e countedCollection) Value(context *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	c := e.configuration
	if c.usage.iterations > maxIterations {
		_ = c.exceed("the for expressions take more steps than the limit of %d", maxIterations) // It is recorded.
		return cty.DynamicVal, nil
	}

	collection, diagnostics := e.Expression.Value(context)
	if hasElements(collection) {
		c.usage.iterations += collection.LengthInt()
	}
	return collection, diagnostics
}
