package helmfile

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// The keys that helmfile takes. It refuses any other.
var (
	stateKeys = strings.Fields(`apiVersions bases chart commonLabels defaultInherit environments helmBinary helmDefaults
		helmfiles hooks kubeContext kubeVersion kustomizeBinary llm lockFilePath missingFileHandler
		missingFileHandlerConfig namespace releases repositories templates values`)

	// helmOptions are what a release and helmDefaults have in common.
	helmOptions = strings.Fields(`atomic cascade cleanupOnFail createNamespace deleteTimeout deleteWait devel
		disableAutoDetectedKubeVersionForDiff disableOpenAPIValidation disableValidation enableDNS force forceConflicts
		helmStuckGrace historyMax insecureSkipTLSVerify keyring kubeContext plainHttp postRenderer postRendererArgs
		recreatePods reuseValues rollbackOnFailure serverSide skipDeps skipRefresh skipSchemaValidation
		suppressOutputLineRegex syncReleaseLabels takeOwnership timeout trackMode verify wait waitForJobs waitRetries`)
	defaultsKeys = slices.Concat(helmOptions, strings.Fields(`args diffArgs skipCRDs syncArgs templateArgs`))
	releaseKeys  = slices.Concat(helmOptions, strings.Fields(`adopt apiVersions chart chartPath condition
		conditionTemplate dependencies description directory disableValidationOnInstall env forceGoGetter forceNamespace
		hooks inherit installed installedTemplate jsonPatches kubeVersion kubedogBurst kubedogQPS labels
		missingFileHandler missingFileHandlerConfig name namespace needs secrets set setString setTemplate skipKinds
		strategicMergePatches suppressDiff trackFailOnError trackFailedLogs trackKinds trackLogs trackResources
		trackTimeout transformers unitTests updateStrategy values valuesPathPrefix valuesTemplate verifyTemplate version
		waitTemplate`))

	repositoryKeys = strings.Fields(`caFile certFile keyFile keyring managed name oci passCredentials password plainHttp
		registryConfig skipTLSVerify url username verify`)
	environmentKeys = strings.Fields(`defaults kubeContext mergeStrategy missingFileHandler missingFileHandlerConfig
		secrets values`)
	setKeys = strings.Fields(`file name value values`)
)

// listKeys are those that take a list, wherever they stand.
var listKeys = strings.Fields(`apiVersions bases helmfiles jsonPatches releases repositories secrets set setString
	setTemplate strategicMergePatches transformers values valuesTemplate`)

// checkDocument finds the first thing in a document that helmfile would refuse to decode.
func (e *evaluation) checkDocument(document *source.Tree) error {
	if len(document.Duplicates) > 0 {
		duplicate := document.Duplicates[0]
		return e.PlaceOfLine(duplicate.Location.Line).
			Problem("the key %s is written twice, which helmfile refuses", source.Quote(duplicate.Key)).
			Fix("remove one of them")
	}
	root := document.Root
	releases := slices.Concat(source.Elements(source.Get(root, "releases")), valuesOf(source.Get(root, "templates")))
	var sets []*yaml.Node
	for _, release := range releases {
		for _, key := range []string{"set", "setString", "setTemplate"} {
			sets = append(sets, source.Elements(source.Get(release, key))...)
		}
	}
	sections := []struct {
		what     string
		mappings []*yaml.Node
		keys     []string
	}{
		{"a helmfile", []*yaml.Node{root}, stateKeys},
		{"helmDefaults", []*yaml.Node{source.Get(root, "helmDefaults")}, defaultsKeys},
		{"a repository", source.Elements(source.Get(root, "repositories")), repositoryKeys},
		{"an environment", valuesOf(source.Get(root, "environments")), environmentKeys},
		{"a release", releases, releaseKeys},
		{"an entry of set", sets, setKeys},
	}
	for _, section := range sections {
		for _, mapping := range section.mappings {
			if err := e.checkKeys(mapping, section.what, section.keys); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *evaluation) checkKeys(mapping *yaml.Node, what string, known []string) error {
	if source.TypeOf(mapping) != source.Null && mapping.Kind != yaml.MappingNode {
		return e.wrongType(mapping, what+" must be a mapping")
	}
	for key, value := range source.Pairs(mapping) {
		if !slices.Contains(known, key.Value) {
			failure := e.PlaceOf(key).Problem("helmfile knows no key %s in %s", source.Quote(key.Value), what)
			if meant, found := text.Closest(key.Value, known); found {
				return failure.Fix("write %s", meant)
			}
			return failure.Fix("remove it")
		}
		isList := value.Kind == yaml.SequenceNode || source.TypeOf(value) == source.Null
		if !isList && slices.Contains(listKeys, key.Value) {
			return e.wrongType(value, key.Value+" must be a list")
		}
	}
	return nil
}

// wrongType is no fault if the node is merely not known.
func (e *evaluation) wrongType(node *yaml.Node, message string) error {
	return lacking(e.unknowns.In(node.Value), e.PlaceOf(node).Problem("%s", message).Fix("correct it"))
}

func valuesOf(mapping *yaml.Node) (values []*yaml.Node) {
	for _, value := range source.Pairs(mapping) {
		values = append(values, value)
	}
	return values
}
