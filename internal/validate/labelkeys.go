package validate

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/source"
)

// labelKeys checks matchLabelKeys or mismatchLabelKeys, and reports whether
// they have a selector to add to.
func (c *checker) labelKeys(field source.Field, keys []string, selector *metav1.LabelSelector) bool {
	if selector == nil {
		if c.isKnown(field.Parent()) {
			c.refuse(field, "is set, but there is no labelSelector to add to", "add a labelSelector; {} will do")
		}
		return false
	}
	for i, key := range keys {
		c.name(field.Index(i), key, labelKey)
	}
	return true
}

// mergedKeys refuses a key of matchLabelKeys that the selector ends up with twice. When
// a Pod is created, each key that it has a label for is added to the selector.
func (c *checker) mergedKeys(field source.Field, keys []string, selector *metav1.LabelSelector, podLabels labels.Set) {
	// The selector of a dumped Pod has had its keys added already.
	if c.isKind("Pod") && c.isDumped() {
		return
	}
	for i, key := range keys {
		at := field.Index(i)
		uses := selectorUses(selector, key)
		isAdded := podLabels.Has(key) || c.controllerAddsLabel(key)
		switch {
		case uses > 1 && !c.isDumped():
			c.refuseKeyInSelector(at, key)
		case isAdded && uses == 1:
			c.forPods(func() { c.refuseKeyInSelector(at, key) })
		case isAdded && slices.Contains(keys[:i], key):
			c.refusePods(at, "is "+source.Quote(key)+", which is listed twice", "list it once")
		}
	}
}

// controllerAddsLabel reports whether the object's controller gives its pods this label.
func (c *checker) controllerAddsLabel(key string) bool {
	switch key {
	case appsv1.DefaultDeploymentUniqueLabelKey:
		return c.isKind("Deployment")
	case appsv1.ControllerRevisionHashLabelKey:
		return c.isKind("StatefulSet", "DaemonSet")
	}
	return false
}

func (c *checker) refuseKeyInSelector(field source.Field, key string) {
	problem := fmt.Sprintf("is %s, which labelSelector already uses", source.Quote(key))
	c.refuse(field, problem, "remove it from matchLabelKeys or from the selector")
}

// selectorUses counts a selector's requirements on a key.
func selectorUses(selector *metav1.LabelSelector, key string) int {
	uses := 0
	if _, isSet := selector.MatchLabels[key]; isSet {
		uses++
	}
	for _, expression := range selector.MatchExpressions {
		if expression.Key == key {
			uses++
		}
	}
	return uses
}
