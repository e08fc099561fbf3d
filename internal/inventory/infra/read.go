package infra

import (
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/jsonnet"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/terraform"
)

// Request asks for the evaluation of one input: a plan or a state if it has State, and else what is at Path.
type Request struct {
	// Path is the absolute path of a root module, or of a Jsonnet file.
	Path string
	// Name is how reports show the input.
	Name, State string
	Assignments []terraform.Assignment
	Workspace   string
}

// Result has Clusters for Terraform, and Documents for Jsonnet.
type Result struct {
	Clusters  []Cluster
	Documents string
	// Read lists the files and folders that were opened, and Encrypted those that could not be read.
	Read, Encrypted []string
	Err             *source.Error
}

// Evaluator is Evaluate, perhaps under limits on time and memory.
type Evaluator func(disk.FS, Request) Result

// Evaluate runs the code of an input in this process.
func Evaluate(files disk.FS, request Request) Result {
	switch {
	case request.State != "":
		types := slices.Clone(linkedTypes)
		for _, kind := range resourceKinds {
			types = append(types, kind.name)
		}
		return resultOf(terraform.ReadState(request.Name, request.State, types))
	case !files.IsDir(request.Path):
		output := jsonnet.Evaluate(files, request.Path, jsonnet.Options{})
		return Result{Documents: output.Documents(), Read: output.Read, Err: output.Err}
	}

	options := terraform.Options{
		Assignments:   request.Assignments,
		Workspace:     request.Workspace,
		Linked:        linkedTypes,
		IsKnownModule: isKnownModule,
		OutputOf:      outputOf,
	}
	result := resultOf(terraform.Load(files, request.Path, options))
	if len(result.Encrypted) > 0 && result.Err == nil {
		options.DoubtsEncrypted = true
		assumeWhatMayDiffer(result.Clusters, resultOf(terraform.Load(files, request.Path, options)).Clusters)
	}
	return result
}

func resultOf(configuration *terraform.Configuration) Result {
	clusters := clustersIn(configuration)
	return Result{
		Clusters:  clusters,
		Read:      configuration.Read(),
		Encrypted: configuration.Encrypted,
		Err:       configuration.Err(),
	}
}

// assumeWhatMayDiffer is given the clusters as they are if an encrypted var file sets every variable that it can.
func assumeWhatMayDiffer(clusters, doubted []Cluster) {
	// The pools of one for_each share a place.
	unknownAt := map[source.Location][]string{}
	for _, c := range doubted {
		for _, p := range c.Pools {
			unknownAt[p.Places[""]] = lists.Union(unknownAt[p.Places[""]], p.Unknown)
		}
	}

	for _, c := range clusters {
		for _, p := range c.Pools {
			inDoubt, isThere := unknownAt[p.Places[""]]
			if !isThere {
				inDoubt = manifest.WholePool
			}
			hasValue := func(key string) bool { return !slices.Contains(p.Unknown, key) }
			p.Assumed = lists.Union(p.Assumed, lists.Filter(inDoubt, hasValue))
		}
	}
}
