package main

import (
	"fmt"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v4"
)

// An end is a source or sink of a job.yaml that names a file.
type end struct {
	section, name string
	file          string
	key, value    *yaml.Node // of its connector
}

// loadEnds parses a job.yaml into nodes, which keep its order and its quoting.
func loadEnds(file string) (*yaml.Node, []end, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, nil, err
	}
	var job yaml.Node
	if err := yaml.Unmarshal(text, &job); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	var ends []end
	for _, section := range []string{"sources", "sinks"} {
		_, list := entry(job.Content[0], section)
		for i := 0; i < len(list.Content); i += 2 {
			if key, value := entry(list.Content[i+1], "file"); key != nil {
				_, path := entry(value, "path")
				ends = append(ends, end{section, list.Content[i].Value, path.Value, key, value})
			}
		}
	}
	return &job, ends, nil
}

// entry finds a mapping's key. One that is missing has an empty value.
func entry(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	return nil, &yaml.Node{}
}

// moveToKafka gives a job.yaml topics in place of its files. kafkaSettings names them for each run.
func moveToKafka(file string) error {
	job, ends, err := loadEnds(file)
	if err != nil {
		return err
	}
	for _, e := range ends {
		e.key.Value = "kafka"
		if err := e.value.Encode(map[string]string{"brokers": "127.0.0.1:" + defaultPort, "topic": e.name}); err != nil {
			return err
		}
	}
	text, err := yaml.Marshal(job)
	if err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o644)
}

// kafkaSettings point a job that was moved to Kafka at the topics, and give it a state folder.
func kafkaSettings(at topics, sinkSettings ...string) []string {
	args := []string{"--state", "state"}
	for _, e := range at.ends {
		settings := append([]string{"topic=" + at.output()}, sinkSettings...)
		if e.section == "sources" {
			settings = []string{"topic=" + at.inputs + sourceOf(e.file), "group=" + at.id}
		}
		for _, setting := range append(settings, "brokers="+at.brokers) {
			args = append(args, "--set", e.section+"."+e.name+".kafka."+setting)
		}
	}
	return args
}

func (streamgen) kafkaArguments(_ trial, at topics) []string {
	return append(kafkaSettings(at), "--bounded")
}

func (flink) kafkaArguments(t trial, at topics) []string {
	return []string{
		"bench.route=KafkaRoute", "bench.brokers=" + at.brokers, "bench.inputs=" + at.inputs, "bench.output=" + at.output(), "bench.id=" + at.id,
		"execution.checkpointing.interval=" + checkpointEvery.String(),
		"execution.checkpointing.dir=file://" + filepath.Join(t.dir, "checkpoints"),
		"execution.checkpointing.incremental=true",
		"restart-strategy.type=none", // with checkpoints, a failing job would be tried for ever
	}
}
