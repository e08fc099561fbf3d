package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// CheckRule returns an error unless id is a rule that users may tune or silence.
func CheckRule(id string, rules []string) error {
	if id == finding.LoadError {
		return fmt.Errorf("%s cannot be changed or silenced; mend the input, or exclude it", id)
	}
	if slices.Contains(rules, id) {
		return nil
	}
	if meant, ok := text.Closest(id, rules); ok {
		return fmt.Errorf("unknown rule %s; did you mean %s?", source.Quote(id), meant)
	}
	return fmt.Errorf("unknown rule %s; `schedlint rules` lists them", source.Quote(id))
}

// CheckEnvironment returns an error unless the config has an environment of this name, or it is one of
// those that helmfiles declare.
func (c *Config) CheckEnvironment(name string, ofHelmfiles ...string) error {
	names := lists.Union(c.EnvironmentNames(), ofHelmfiles)
	if slices.Contains(names, name) {
		return nil
	}
	if len(names) == 0 {
		return fmt.Errorf("unknown environment %s; define it under environments in %s", source.Quote(name), FileName)
	}
	if meant, ok := text.Closest(name, names); ok {
		return fmt.Errorf("unknown environment %s; did you mean %s?", source.Quote(name), meant)
	}
	owner := "the config has"
	if len(ofHelmfiles) > 0 {
		owner = "there are"
	}
	return fmt.Errorf("unknown environment %s; %s %s", source.Quote(name), owner, strings.Join(names, ", "))
}

// checker collects the mistakes that the schema cannot see.
type checker struct {
	tree     *source.Tree
	mistakes []*source.Error
}

func (c *checker) fail(field source.Field, format string, args ...any) {
	mistake := &source.Error{Location: c.tree.Locate(field), Message: fmt.Sprintf(format, args...)}
	c.mistakes = append(c.mistakes, mistake)
}

func (c *checker) failOn(field source.Field, err error) {
	if err != nil {
		c.fail(field, "%v", err)
	}
}

func (c *checker) glob(field source.Field, glob string) {
	if !doublestar.ValidatePattern(glob) {
		c.fail(field, "%s is not a valid glob", source.Quote(glob))
	}
}

func (c *checker) globs(field source.Field, globs []string) {
	for i, glob := range globs {
		c.glob(field.Index(i), glob)
	}
}

func (c *checker) kubeVersion(field source.Field, text string) {
	_, err := kube.ParseVersion(text)
	c.failOn(field, err)
}

func (c *checker) duplicateKeys() {
	for _, duplicate := range c.tree.Duplicates {
		message := fmt.Sprintf("%s is already set on line %d", source.Quote(duplicate.Key), duplicate.EarlierLine)
		c.mistakes = append(c.mistakes, &source.Error{Location: duplicate.Location, Message: message})
	}
}

// misnamedRules reads the tree, so that it works on one that fails the schema.
func misnamedRules(tree *source.Tree, rules []string) []*source.Error {
	c := checker{tree: tree}
	for key := range source.Pairs(source.Get(tree.Root, "rules")) {
		c.failOn(source.Field{"rules", key.Value}, CheckRule(key.Value, rules))
	}
	for i, ignore := range source.Elements(source.Get(tree.Root, "ignore")) {
		if rule := source.GetString(ignore, "rule"); rule != "" {
			c.failOn(source.Field{"ignore"}.Index(i).Key("rule"), CheckRule(rule, rules))
		}
	}
	return c.mistakes
}

func (c *Config) mistakes(tree *source.Tree) []*source.Error {
	check := &checker{tree: tree}
	check.duplicateKeys()
	check.kubeVersion(source.Field{"kubeVersion"}, c.KubeVersion)
	check.globs(source.Field{"exclude"}, c.Exclude)
	for _, id := range slices.Sorted(maps.Keys(c.Rules)) {
		if c.Rules[id].Max != 0 && id != TiersRule {
			check.fail(source.Field{"rules", id, "max"}, "only %s takes the option max", TiersRule)
		}
	}
	for _, name := range c.EnvironmentNames() {
		check.kubeVersion(source.Field{"environments", name, "kubeVersion"}, c.Environments[name].KubeVersion)
	}
	for i, sidecar := range c.Sidecars {
		check.globs(source.Field{"sidecars"}.Index(i).Key("namespaces"), sidecar.Namespaces)
	}
	for i, entry := range source.Elements(source.Get(tree.Root, "workloads")) {
		check.mistakes = append(check.mistakes, c.Workloads[i].Mistakes(tree, entry)...)
	}
	c.checkIgnores(check)
	c.checkPolicy(check)
	return check.mistakes
}

func (c *Config) checkIgnores(check *checker) {
	for i, ignore := range c.Ignore {
		field := source.Field{"ignore"}.Index(i)
		check.glob(field.Key("object"), ignore.Object)
		check.glob(field.Key("path"), ignore.Path)
		if strings.TrimSpace(ignore.Reason) == "" {
			check.fail(field.Key("reason"), "%s needs a reason", field)
		}
		if ignore.Environment != "" {
			check.failOn(field.Key("environment"), c.CheckEnvironment(ignore.Environment))
		}
	}
}

func (c *Config) checkPolicy(check *checker) {
	named := map[string]bool{}
	for i, tier := range c.Policy.Tiers {
		field := source.Field{"policy", "tiers"}.Index(i)
		check.globs(field.Key("namespaces"), tier.Namespaces)
		if named[tier.Name] {
			check.fail(field.Key("name"), "the tier %s is listed twice", source.Quote(tier.Name))
		}
		named[tier.Name] = true
	}
	for i, required := range c.Policy.Availability {
		check.globs(source.Field{"policy", "availability"}.Index(i).Key("namespaces"), required.Namespaces)
	}
	for i, taint := range c.Policy.Taints {
		check.globs(source.Field{"policy", "taints"}.Index(i).Key("namespaces"), taint.Namespaces)
	}
}
