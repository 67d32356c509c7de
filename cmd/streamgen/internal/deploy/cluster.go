package deploy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/streamgen/streamgen/spec"
	"github.com/streamgen/streamgen/templates"
)

const (
	urlVariable = "CHECKPOINT_URL"
	// mostShards is the most that a cluster has unless it is told.
	mostShards = 32
)

// bucketVariables are how a pod without a role reaches an s3:// url.
var bucketVariables = []string{"AWS_ACCESS_KEY_ID", "AWS_ENDPOINT_URL", "AWS_REGION", "AWS_SECRET_ACCESS_KEY"}

// addCluster turns the deployment into that of a cluster.
func (p *plan) addCluster(job *spec.Job) error {
	if err := checkCluster(job); err != nil {
		return err
	}
	values := job.Values()
	shards, err := strconv.Atoi(values["cluster.shards"])
	if err != nil { // it is left out, or known only at run time
		shards = mostShards
	}
	p.Cluster = &templates.Cluster{Arguments: []string{"--cluster"}, MinInstances: min(2, shards), MaxInstances: shards}
	switch url := values["checkpoint.url"]; {
	case url == "":
		p.Cluster.Arguments = append(p.Cluster.Arguments, "--set", "checkpoint.url=${"+urlVariable+"}")
		p.addVariable(urlVariable, true)
	case isLiteral(url) && !strings.HasPrefix(url, "s3://"):
		p.notes = append(p.notes, "checkpoint.url is a folder. Mount one volume there that all pods share, or the state is lost with them.")
	}
	for _, name := range bucketVariables {
		p.addVariable(name, false)
	}
	p.addTriggers(job)
	return nil
}

func (p *plan) addVariable(name string, required bool) {
	i, found := slices.BinarySearchFunc(p.Variables, name, func(v templates.Variable, name string) int { return strings.Compare(v.Name, name) })
	if !found {
		p.Variables = slices.Insert(p.Variables, i, templates.Variable{Name: name})
	}
	p.Variables[i].Required = p.Variables[i].Required || required
}

// checkCluster refuses now what the spec shows that the pods would.
func checkCluster(job *spec.Job) error {
	var faults []string
	for _, s := range job.Sources {
		if s.Connector.Value != "kafka" {
			faults = append(faults, fmt.Sprintf("source %s does not read Kafka", s.Name.Value))
		}
	}
	values := job.Values()
	for _, s := range job.Sinks {
		path := "sinks." + s.Name.Value
		if slices.Contains([]string{"file", "go", "clickhouse", "elasticsearch"}, s.Connector.Value) && values[path+".file.path"] != "-" ||
			values[path+".kafka.delivery"] == "at-least-once" {
			faults = append(faults, fmt.Sprintf("sink %s cannot be fenced", s.Name.Value))
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return errors.New("the job cannot run as a cluster: " + strings.Join(faults, "; ") + "\n  leave out --cluster, or see docs/cluster.md")
}
