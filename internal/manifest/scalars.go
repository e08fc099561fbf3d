package manifest

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// The structs that are written as scalars.
var (
	quantityType    = reflect.TypeFor[resource.Quantity]()
	intOrStringType = reflect.TypeFor[intstr.IntOrString]()
	timeType        = reflect.TypeFor[metav1.Time]()
)

func isScalarStruct(t reflect.Type) bool {
	return t == quantityType || t == intOrStringType || t == timeType
}

func (d *decoder) scalarStruct(node *yaml.Node, kind source.Type, target reflect.Value) bool {
	ok := false
	switch value := target.Addr().Interface().(type) {
	case *resource.Quantity:
		*value, ok = Quantity(node)
	case *intstr.IntOrString:
		if number, whole := source.Int(node); whole && number >= math.MinInt32 && number <= math.MaxInt32 {
			*value = intstr.FromInt32(int32(number))
			ok = true
		} else if kind == source.String {
			*value = intstr.FromString(node.Value)
			ok = true
		}
	case *metav1.Time:
		parsed, err := time.Parse(time.RFC3339, node.Value)
		value.Time, ok = parsed, err == nil
	}
	return ok || d.wrongType(node, target.Type())
}

// Quantity reads a number or a string as an amount of a resource.
func Quantity(node *yaml.Node) (resource.Quantity, bool) {
	text := strings.TrimSpace(node.Value)
	if number, whole := source.Int(node); whole {
		text = strconv.FormatInt(number, 10)
	} else if kind := source.TypeOf(node); kind == source.Number {
		text = strconv.FormatFloat(source.Float(node), 'f', -1, 64)
	} else if kind != source.String {
		return resource.Quantity{}, false
	}
	return ParseQuantity(text)
}

// ParseQuantity refuses absurd exponents, since arithmetic on 1e999999999
// would never end, and caps an amount at what 64 bits hold.
func ParseQuantity(text string) (resource.Quantity, bool) {
	const longest, longestExponent = 400, 3
	exponent := ""
	if at := strings.LastIndexAny(text, "eE"); at >= 0 {
		exponent = strings.TrimLeft(text[at+1:], "+-0")
	}
	if len(text) > longest || len(exponent) > longestExponent {
		return resource.Quantity{}, false
	}
	quantity, err := resource.ParseQuantity(text)
	if err != nil {
		return resource.Quantity{}, false
	}
	if quantity.AsApproximateFloat64() > math.MaxInt64 {
		quantity = *resource.NewQuantity(math.MaxInt64, resource.DecimalSI)
	}
	return quantity, true
}

// DecimalComma words the slip in {cpu: 1,5}, if the key at an index of a mapping's
// content is what follows such a comma. It also gives what was meant.
func DecimalComma(mapping *yaml.Node, index int) (slip, meant string) {
	if index < 2 || source.TypeOf(mapping.Content[index+1]) != source.Null {
		return "", ""
	}
	whole := mapping.Content[index-1].Value
	fraction := mapping.Content[index].Value
	if _, err := resource.ParseQuantity(
		whole + "." + fraction,
	); err != nil || whole == "" || fraction == "" || fraction[0] < '0' ||
		fraction[0] > '9' {
		return "", ""
	}
	meant = whole + "." + fraction
	if len(strings.TrimRight(fraction, "mkKMGTi")) == 3 {
		meant += " or " + whole + fraction
	}
	return fmt.Sprintf(
		"is %s,%s, which YAML reads as %[1]s and a key without a value: a comma is no decimal point",
		whole,
		fraction,
	), meant
}
