package sources

import (
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/lenient"
	"github.com/schedlint/schedlint/loader/internal/render"
)

// keepWhatIsCertain gives each object of a chart that lacks values or subcharts the part of it that those
// cannot change. If that cannot be worked out, all of the object stays assumed.
func (l *Loader) keepWhatIsCertain(p *Part, request helm.Request, files disk.FS) {
	request.Siblings = p.Siblings
	task := openFieldsTask{Request: request, Anchor: request.FileToBlame(files)}
	for _, object := range p.Objects {
		if object.Assumption != "" && object.Value != nil {
			fields := lenient.FieldsOf(object)
			task.Asked = append(task.Asked, helm.Fields{Kind: object.Ref.Kind, Name: object.Ref.Name, Fields: fields})
		}
	}
	if len(task.Asked) == 0 {
		return
	}
	answers, _ := l.Render(p, render.Job{Files: files, Task: task}).Output.([]helm.Fields) // A failure gives none.
	for _, answer := range answers {
		i := slices.IndexFunc(p.Objects, func(object *manifest.Object) bool {
			return object.Ref.Kind == answer.Kind && object.Ref.Name == answer.Name
		})
		p.Objects[i].Certain = lenient.Certain(p.Objects[i], answer.Fields)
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
