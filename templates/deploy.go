package templates

import (
	"embed"
	"encoding/json"
	"io"
	"text/template"
)

//go:embed deploy
var deploy embed.FS

// A Deployment is what streamgen deploy writes for a job.
type Deployment struct {
	Job          string
	Name         string // the job's, as Kubernetes, Docker and Grafana all take it
	Image        string
	Package      string // the import path of the main package
	GoVersion    string // such as 1.26
	GraceSeconds int
	Variables    []Variable
}

// A Variable is one that a job reads from its environment.
type Variable struct {
	Name     string
	Required bool
}

// The files of a Deployment: those that run a job, and those that watch it.
var (
	RunningFiles  = []string{"Dockerfile", "Dockerfile.dockerignore", "statefulset.yaml"}
	WatchingFiles = []string{"alerts.yaml", "dashboard.json"}
)

// Write writes one of the deployment's files.
func (d Deployment) Write(w io.Writer, file string) error {
	functions := template.FuncMap{"panels": d.panels, "json": func(value any) (string, error) {
		text, err := json.MarshalIndent(value, "  ", "  ")
		return string(text), err
	}}
	// Prometheus and Grafana have templates of their own, in braces.
	return template.Must(template.New(file+".tmpl").Delims("[[", "]]").Funcs(functions).ParseFS(deploy, "deploy/"+file+".tmpl")).Execute(w, d)
}
