package main

import (
	"os"
	"path/filepath"
	"slices"
)

// script returns a file with the workload's SQL of that name, after what it shares with others.
func (b *bench) script(w *workload, name string) (string, error) {
	if w.Shared == "" {
		return w.file(name), nil
	}
	shared, err := os.ReadFile(w.file(filepath.Join(w.Shared, name)))
	if err != nil {
		return "", err
	}
	own, err := os.ReadFile(w.file(name))
	if err != nil {
		return "", err
	}
	file := filepath.Join(b.scratch, w.name+"-"+name)
	return file, os.WriteFile(file, slices.Concat(shared, own), 0o644)
}
