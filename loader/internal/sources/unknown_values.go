package sources

import (
	"sync"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/lenient"
	"github.com/schedlint/schedlint/loader/internal/render"
)

// keepWhatIsCertain lets each object of a chart that lacks values or subcharts tell the part of it that those
// cannot change. That takes many renders, and so waits until an error needs it. If it cannot be worked out,
// all of the object stays assumed.
func (l *Loader) keepWhatIsCertain(p *Part, request helm.Request, files disk.FS) {
	request.Siblings = p.Siblings
	assumed := lists.Filter(p.Objects, func(object *manifest.Object) bool {
		return object.Assumption != "" && object.Value != nil
	})
	openFields := sync.OnceValue(func() []helm.Fields {
		task := openFieldsTask{Request: request, Anchor: request.FileToBlame(files)}
		for _, object := range assumed {
			fields := lenient.FieldsOf(object)
			task.Asked = append(task.Asked, helm.Fields{Kind: object.Ref.Kind, Name: object.Ref.Name, Fields: fields})
		}
		answers, _ := l.Runner.Run(render.Job{Files: files, Task: task}).Output.([]helm.Fields) // A failure gives none.
		return answers
	})
	for _, object := range assumed {
		object.Certain = sync.OnceValue(func() *manifest.Object {
			for _, answer := range openFields() {
				if answer.Kind == object.Ref.Kind && answer.Name == object.Ref.Name {
					return lenient.Certain(object, answer.Fields)
				}
			}
			return nil
		})
	}
}

// openFieldsTask finds the fields of a chart's objects that its unknown values could have set.
type openFieldsTask struct {
	Request helm.Request
	Anchor  string
	Asked   []helm.Fields
}

func init() { render.Register(openFieldsTask{}, []helm.Fields{}) }

func (t openFieldsTask) Run(files disk.FS, _ render.ChartRenderer) (render.Result, error) {
	release, err := new(helm.ChartCache).Prepare(files, t.Request)
	if err != nil {
		return render.Result{}, err
	}
	output, err := release.Render()
	if err != nil {
		return render.Result{}, err
	}
	return render.Result{Output: release.OpenFields(output, t.Asked), Uses: output.Uses}, nil
}

// Describe gives the task the time of a build, since it renders the chart many times.
func (t openFieldsTask) Describe() render.Description {
	description := render.GoTemplates(t.Anchor)
	description.IsBuild = true
	return description
}
