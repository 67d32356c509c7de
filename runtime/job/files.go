package job

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector/file"
)

// checkFiles refuses a run that would write over its own input or output, or split standard input between two sources.
func checkFiles(settings *config.Job) error {
	type use struct {
		by, path string         // the path is absolute, with slashes
		others   *regexp.Regexp // what else a sink may write
		info     os.FileInfo
	}
	var uses []use
	stdin := ""
	for _, name := range slices.Sorted(maps.Keys(settings.Sources)) {
		f := settings.Sources[name].File
		if f == nil {
			continue
		}
		if f.Path == file.Standard {
			if stdin != "" {
				return fmt.Errorf("sources %s and %s both read standard input; give one of them a file", stdin, name)
			}
			stdin = name
			info, _ := os.Stdin.Stat()
			uses = append(uses, use{by: "source " + name, info: info})
			continue
		}
		paths, _ := file.Match(f.Path) // opening the source reports a failure
		for _, path := range paths {
			info, _ := os.Stat(path)
			path, _ = filepath.Abs(path)
			uses = append(uses, use{by: "source " + name, path: filepath.ToSlash(path), info: info})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Sinks)) {
		f := settings.Sinks[name].File
		if f == nil || f.Path == file.Standard {
			continue
		}
		path, all, err := file.Outputs(f)
		if err != nil {
			return err
		}
		info, err := os.Stat(path)
		if err == nil && !info.Mode().IsRegular() {
			continue // such as /dev/null
		}
		for _, u := range uses {
			if all.MatchString(u.path) || u.others != nil && u.others.MatchString(path) || u.path == path || os.SameFile(u.info, info) {
				return fmt.Errorf("sink %s would write over %s, which %s uses; give the sink another path", name, f.Path, u.by)
			}
		}
		uses = append(uses, use{"sink " + name, path, all, info})
	}
	return nil
}
