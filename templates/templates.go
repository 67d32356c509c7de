// Package templates holds the files that streamgen writes with little or nothing filled in.
package templates

import (
	_ "embed"
	"io"
	"text/template"
)

//go:embed launcher.go.tmpl
var launcher string

// A Launcher runs a job that is embedded in an application, without that application.
type Launcher struct {
	Import      string // the job's package; empty if that is main
	Constructor string
}

// Write writes the launcher's Go file.
func (l Launcher) Write(w io.Writer) error {
	return template.Must(template.New("launcher").Parse(launcher)).Execute(w, l)
}
