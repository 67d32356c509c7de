package main

import (
	"context"
	"os"
	"path/filepath"
)

// streamgen is the checkout that the bench lies in.
type streamgen struct {
	inMemory bool // ignores the workload's memory limit, to show what the limit costs
}

// ampleMemory is more than any workload's state.
const ampleMemory = "64GiB"

func (s streamgen) runs(w *workload, _ string) bool { return !s.inMemory || w.Memory != "" }

// command builds the job in _build/, where it is in the module but ./... does not see it.
func (s streamgen) command(ctx context.Context, b *bench, w *workload, path string) ([]string, error) {
	dir := filepath.Join(b.root, "_build", path, w.name)
	if err := b.once(dir, func() error { return build(ctx, w, path, dir) }); err != nil {
		return nil, err
	}
	command := []string{filepath.Join(dir, "job"), "run", "--parallelism", parallelism}
	switch {
	case s.inMemory:
		command = append(command, "--set", "state.memory="+ampleMemory)
	case w.Memory != "":
		command = append(command, "--set", "state.memory="+w.Memory)
	}
	return command, nil
}

func build(ctx context.Context, w *workload, path, dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.CopyFS(dir, os.DirFS(w.dir)); err != nil {
		return err
	}
	if path == kafkaPath {
		if err := moveToKafka(filepath.Join(dir, "job.yaml")); err != nil {
			return err
		}
	}
	if _, err := call(ctx, dir, "go", "tool", "streamgen", "generate"); err != nil {
		return err
	}
	_, err := call(ctx, dir, "go", "build", "-buildvcs=false", "-o", "job", ".")
	return err
}
