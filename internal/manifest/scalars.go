package manifest

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// These structs are written as scalars.
var (
	quantityType    = reflect.TypeFor[resource.Quantity]()
	intOrStringType = reflect.TypeFor[intstr.IntOrString]()
	timeType        = reflect.TypeFor[metav1.Time]()
)

func isScalarStruct(t reflect.Type) bool {
	return t == quantityType || t == intOrStringType || t == timeType
}

func (d *decoder) decodeScalarStruct(node *yaml.Node, target reflect.Value) bool {
	ok := false
	switch value := target.Addr().Interface().(type) {
	case *resource.Quantity:
		*value, ok = Quantity(node)
	case *intstr.IntOrString:
		*value, ok = intOrString(node)
	case *metav1.Time:
		parsed, err := time.Parse(time.RFC3339, node.Value)
		value.Time = parsed
		ok = err == nil
	}
	if !ok {
		d.wrongType(node, target.Type())
	}
	return ok
}

func intOrString(node *yaml.Node) (intstr.IntOrString, bool) {
	if source.TypeOf(node) == source.String {
		return intstr.FromString(node.Value), true
	}
	number, isWhole := source.Int(node)
	if !isWhole || number < math.MinInt32 || number > math.MaxInt32 {
		return intstr.IntOrString{}, false
	}
	return intstr.FromInt32(int32(number)), true
}

// Quantity reads a number or a string as an amount of a resource.
func Quantity(node *yaml.Node) (resource.Quantity, bool) {
	switch source.TypeOf(node) {
	case source.String:
		return ParseQuantity(strings.TrimSpace(node.Value))
	case source.Number:
		if number, isWhole := source.Int(node); isWhole {
			return ParseQuantity(strconv.FormatInt(number, 10))
		}
		return ParseQuantity(strconv.FormatFloat(source.Float(node), 'f', -1, 64))
	default:
		return resource.Quantity{}, false
	}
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

func isQuantity(text string) bool {
	_, err := resource.ParseQuantity(text)
	return err == nil
}

// QuantityRemedy says how to correct text that is no quantity.
func QuantityRemedy(text string) string {
	if meant, ok := binaryQuantity(text); ok {
		return "write " + meant
	}
	return "write a number with an optional suffix, such as 500m, 2, 512Mi or 1G"
}

// binaryQuantity corrects a size such as "2 GB" or "512mib" to 2Gi or 512Mi.
func binaryQuantity(text string) (string, bool) {
	const longest = 19
	compact := strings.ReplaceAll(text, " ", "")
	unit := strings.TrimLeft(compact, "0123456789.")
	number := strings.TrimSuffix(compact, unit)
	if _, err := strconv.ParseFloat(number, 64); err != nil || len(compact) > longest {
		return "", false
	}
	// A lone m means thousandths, not mebibytes.
	if unit == "" || unit == "m" {
		return "", false
	}
	binary := number + strings.ToUpper(unit[:1]) + "i"
	meansBytes := slices.Contains([]string{"", "b", "i", "ib"}, strings.ToLower(unit[1:]))
	return binary, meansBytes && isQuantity(binary)
}

// DecimalComma is the mistake in {cpu: 1,5}, which YAML reads as {cpu: 1, 5: null}.
type DecimalComma struct {
	// Key is the key whose value has the comma.
	Key string
	// Problem continues a sentence that starts with the field.
	Problem string
	Remedy  string
}

// FindDecimalComma reports whether the key at an index of a mapping's content is
// really the digits after a decimal comma in the value before it.
func FindDecimalComma(mapping *yaml.Node, index int) (DecimalComma, bool) {
	if index < 2 || source.Has(mapping.Content[index+1]) {
		return DecimalComma{}, false
	}
	whole := mapping.Content[index-1].Value
	fraction := mapping.Content[index].Value
	meant := whole + "." + fraction
	startsWithDigit := strings.IndexAny(fraction, "0123456789") == 0
	if whole == "" || !startsWithDigit || !isQuantity(meant) {
		return DecimalComma{}, false
	}
	// Before three digits, the comma may as well separate thousands.
	if digits := strings.TrimRight(fraction, "mkKMGTi"); len(digits) == 3 {
		meant += " or " + whole + fraction
	}
	const problem = "is %s,%s, which YAML reads as %[1]s and a key without a value: a comma is no decimal point"
	return DecimalComma{
		Key:     mapping.Content[index-2].Value,
		Problem: fmt.Sprintf(problem, whole, fraction),
		Remedy:  "write " + meant,
	}, true
}
