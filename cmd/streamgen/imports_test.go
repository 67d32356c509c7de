package main

import (
	"slices"
	"strings"
	"testing"
)

func TestToolImportsTheWholeRuntime(t *testing.T) {
	imported := strings.Fields(goCommand(t, "list", "-deps", "./cmd/streamgen"))
	for _, pkg := range strings.Fields(goCommand(t, "list", "./runtime/...")) {
		forTests := strings.Contains(pkg, "/connector/") && strings.HasSuffix(pkg, "test")
		if !forTests && !strings.Contains(pkg, "/internal/") && !slices.Contains(imported, pkg) {
			t.Errorf("add %s to runtime.go, or go get -tool will leave its dependencies out of a user's go.sum", pkg)
		}
	}
}

func TestRuntimeImportsNoGenerator(t *testing.T) {
	for _, pkg := range strings.Fields(goCommand(t, "list", "-deps", "./runtime/...")) {
		for _, banned := range []string{module + "/spec", module + "/gen", "github.com/dave/jennifer", "golang.org/x/tools"} {
			if strings.HasPrefix(pkg+"/", banned+"/") {
				t.Errorf("the runtime imports %s, which every job would then link", pkg)
			}
		}
	}
}
