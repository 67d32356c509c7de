package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// OpenSink returns a connector.Appender for the file that the settings name, or for standard output.
// A run with no state replaces the file; one with state rolls it back to the checkpoint.
func OpenSink(ctx context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error) {
	if settings.File == nil || settings.File.Path == Standard {
		return stdout{stream{os.Stdout}}, nil
	}
	path := settings.File.Path
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist), err == nil && info.Mode().IsRegular():
		if env.DryRun {
			return discard{}, checkOutput(path, env)
		}
		return openOutput(path, env)
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a file in it", path)
	case env.DryRun:
		return discard{}, nil
	default:
		return openStream(ctx, path)
	}
}

// A stream is an output that cannot take back what it was given, such as a device or a pipe.
type stream struct{ file *os.File }

// openStream gives up when ctx is done, since a named pipe opens only once it has a reader.
func openStream(ctx context.Context, path string) (connector.Sink, error) {
	var file *os.File
	opened := make(chan error)
	go func() {
		var err error
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
		select {
		case opened <- err:
		case <-ctx.Done():
			file.Close()
		}
	}()
	select {
	case err := <-opened:
		if err != nil {
			return nil, err
		}
		return stream{file}, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for a reader of %s: %w", path, ctx.Err())
	}
}

func (s stream) Append(lines []byte) error {
	_, err := s.file.Write(lines)
	return err
}

func (stream) Position() []byte { return nil }
func (stream) Sync() error      { return nil }
func (s stream) Close() error   { return s.file.Close() }

// stdout may be shared by several sinks: an os.File does not interleave writes.
type stdout struct{ stream }

func (stdout) Close() error { return nil }

// discard is what a dry run opens.
type discard struct{ stdout }

func (discard) Append([]byte) error { return nil }
