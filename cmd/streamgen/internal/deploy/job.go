package deploy

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/spec"
	"github.com/streamgen/streamgen/templates"
)

func describe(job *spec.Job, image string) templates.Deployment {
	name := objectName(job.Name.Value)
	timeout, err := config.ParseDuration(job.Values()["checkpoint.timeout"])
	if err != nil { // it is left out, or known only at run time
		timeout = time.Minute
	}
	return templates.Deployment{
		Job: job.Name.Value, Name: name, Image: cmp.Or(image, name+":latest"),
		GraceSeconds: int(timeout.Seconds()) + 60, Variables: variables(job),
	}
}

// A Service's name must be like this, and the uid of a dashboard no longer.
var validName = regexp.MustCompile(`^[a-z]([a-z0-9-]{0,38}[a-z0-9])?$`)

// objectName adds a checksum to a name that it has to cut, so that two jobs do not share a volume.
func objectName(job string) string {
	name := strings.ToLower(strings.ReplaceAll(job, "_", "-"))
	if validName.MatchString(name) {
		return name
	}
	if name[0] < 'a' {
		name = "job-" + name
	}
	return fmt.Sprintf("%.31s-%08x", name, crc32.ChecksumIEEE([]byte(job)))
}

// tokenVariable is the default of the setting http_token.
const tokenVariable = "STREAMGEN_HTTP_TOKEN"

func variables(job *spec.Job) (list []templates.Variable) {
	required := map[string]bool{}
	if _, set := job.Values()["http_token"]; !set {
		required[tokenVariable] = false
	}
	for _, s := range job.Settings {
		config.References(s.Value, func(variable string, needed bool) {
			if variable != "" {
				required[variable] = required[variable] || needed
			}
		})
	}
	for _, name := range slices.Sorted(maps.Keys(required)) {
		list = append(list, templates.Variable{Name: name, Required: required[name]})
	}
	return list
}

func isEmbedded(job *spec.Job) bool {
	return slices.ContainsFunc(job.Sources, func(s *spec.Source) bool { return s.Connector.Value == "go" }) ||
		slices.ContainsFunc(job.Sinks, func(s *spec.Sink) bool { return s.Connector.Value == "go" })
}

var readsFile = regexp.MustCompile(`^sources\.[^.]+\.file\.path$|\.tls\.(ca|cert|key)$`)

// warnings says what the job needs that the StatefulSet does not give it. They quote no value, which may be a secret.
func warnings(job *spec.Job) (notes []string) {
	var read, written []string
	for _, s := range job.Settings {
		reads := readsFile.MatchString(s.Path)
		config.References(s.Value, func(variable string, _ bool) { reads = reads || variable == "" })
		if reads {
			read = append(read, s.Path)
		} else if strings.HasSuffix(s.Path, ".file.path") && path.IsAbs(s.Value) && !strings.HasPrefix(s.Value, "/data/") {
			written = append(written, s.Path)
		}
	}
	if len(read) > 0 {
		notes = append(notes, "The image holds only the binary. Mount the files read by "+strings.Join(read, ", ")+".")
	}
	if len(written) > 0 {
		notes = append(notes, "Only /data outlives a pod. Mount a volume for "+strings.Join(written, ", ")+".")
	}
	if !slices.ContainsFunc(job.Sources, func(s *spec.Source) bool { return s.Connector.Value != "file" && s.Table == nil }) {
		notes = append(notes, "The job's input ends, and a StatefulSet would start it again and again. Run the image as a Kubernetes Job.")
	}
	return notes
}
