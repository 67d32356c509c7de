package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A cost is what a whole process used.
type cost struct {
	CPUSeconds  float64 `json:"cpu_seconds"`
	WallSeconds float64 `json:"wall_seconds"`
	PeakMiB     float64 `json:"peak_rss_mib"`

	BrokerSeconds float64 `json:"broker_cpu_seconds,omitempty"` // meanwhile, and not part of CPUSeconds
}

// call runs a command in dir and returns its standard output.
func call(ctx context.Context, dir string, command ...string) (string, error) {
	out, _, err := execute(ctx, dir, command)
	return out, err
}

// measure runs a command in dir. Linux counts the parent's RSS towards a child's peak, so the
// bench never holds data in memory.
func measure(ctx context.Context, dir string, command []string) (cost, error) {
	began := time.Now()
	_, state, err := execute(ctx, dir, command)
	if err != nil {
		return cost{}, err
	}
	unitsPerMiB := float64(1 << 10)
	if runtime.GOOS == "darwin" {
		unitsPerMiB = 1 << 20
	}
	return cost{
		CPUSeconds:  (state.UserTime() + state.SystemTime()).Seconds(),
		WallSeconds: time.Since(began).Seconds(),
		PeakMiB:     float64(state.SysUsage().(*syscall.Rusage).Maxrss) / unitsPerMiB,
	}, nil
}

func execute(ctx context.Context, dir string, command []string) (string, *os.ProcessState, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", nil, fmt.Errorf("%s: %w\n%s", filepath.Base(command[0]), err, lastWords(stdout.String()+stderr.String()))
	}
	return stdout.String(), cmd.ProcessState, nil
}

// lastWords returns the end of a command's output, without Java's stack frames.
func lastWords(output string) string {
	lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(output), "\n"), func(line string) bool {
		return strings.HasPrefix(line, "\tat ") || strings.HasPrefix(line, "\t... ")
	})
	return strings.Join(lines[max(0, len(lines)-30):], "\n")
}
