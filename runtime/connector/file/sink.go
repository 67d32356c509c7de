package file

import (
	"context"
	"os"
	"path/filepath"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// OpenSink replaces the file that the settings name, or writes to standard output.
func OpenSink(_ context.Context, settings *config.Sink, _ connector.Env) (connector.Sink, error) {
	if settings.File == nil || settings.File.Path == Standard {
		return stdout{}, nil
	}
	if err := os.MkdirAll(filepath.Dir(settings.File.Path), 0o777); err != nil {
		return nil, err
	}
	f, err := os.Create(settings.File.Path)
	return sink{f}, err
}

type sink struct{ *os.File }

func (s sink) Append(lines []byte) error {
	_, err := s.Write(lines)
	return err
}

// stdout may be shared by several sinks: an os.File does not interleave writes.
type stdout struct{}

func (stdout) Append(lines []byte) error { return sink{os.Stdout}.Append(lines) }
func (stdout) Close() error              { return nil }
