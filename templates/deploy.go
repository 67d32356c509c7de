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
	Cluster      *Cluster // nil for a job on one machine
}

// A Cluster is what a job needs to run as several instances.
type Cluster struct {
	Arguments                  []string // of run, beyond those for one machine
	MinInstances, MaxInstances int
	Triggers                   []Trigger
	Logins                     []Login
}

// A Trigger has KEDA watch the lag of a consumer group.
type Trigger struct {
	Metadata map[string]string
	Login    string // empty if it needs none
}

// A Login gives KEDA some of the Secret's keys, by the parameters that they are for.
type Login struct {
	Name string
	Keys map[string]string
}

// A Variable is one that a job reads from its environment.
type Variable struct {
	Name     string
	Required bool
}

// The files of a Deployment: those of its image, those that run it on one machine or as a cluster, and those that watch it.
var (
	ImageFiles    = []string{"Dockerfile", "Dockerfile.dockerignore"}
	SingleFiles   = []string{"statefulset.yaml"}
	ClusterFiles  = []string{"deployment.yaml", "autoscaling.yaml"}
	WatchingFiles = []string{"alerts.yaml", "dashboard.json"}
)

// Write writes one of the deployment's files.
func (d Deployment) Write(w io.Writer, file string) error {
	functions := template.FuncMap{"panels": d.panels, "json": func(value any) (string, error) {
		text, err := json.MarshalIndent(value, "  ", "  ")
		return string(text), err
	}}
	// Prometheus and Grafana have templates of their own, in braces.
	return template.Must(template.New(file+".tmpl").Delims("[[", "]]").Funcs(functions).ParseFS(deploy, "deploy/"+file+".tmpl", "deploy/pods.tmpl")).Execute(w, d)
}
