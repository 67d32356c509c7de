// Package nexmark has the events of the Nexmark suite, and writes seeded files of them.
// The proportions, sizes and hot keys are those of github.com/nexmark/nexmark.
package nexmark

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"go.yaml.in/yaml/v4"
)

const sideRows = 10_000

type description struct {
	Generator string
	Seed      uint64
	Files     int64
}

// Write deals the events in turn to dir/events-0.jsonl and up, and writes the table
// dir/side-0.jsonl. Equal arguments give equal bytes.
func Write(text []byte, events int64, dir string) error {
	var d description
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&d); err != nil {
		return err
	}
	if d.Files < 1 {
		return errors.New("data needs a positive number of files")
	}
	channels := newChannels(dice{rand.New(rand.NewPCG(d.Seed, 0))})
	for file := range d.Files {
		m := market{dice{rand.New(rand.NewPCG(d.Seed, uint64(file)+1))}, channels}
		lines := (events - file + d.Files - 1) / d.Files
		err := writeLines(filepath.Join(dir, fmt.Sprintf("events-%d.jsonl", file)), lines, func(line int64) any {
			return m.event(line*d.Files + file)
		})
		if err != nil {
			return err
		}
	}
	return writeLines(filepath.Join(dir, "side-0.jsonl"), sideRows, func(key int64) any {
		return Side{Key: key, Value: strconv.FormatInt(key, 10)}
	})
}

func writeLines(file string, lines int64, value func(line int64) any) error {
	f, err := os.Create(file)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(f, 1<<18)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for line := int64(0); line < lines && err == nil; line++ {
		err = encoder.Encode(value(line))
	}
	return errors.Join(err, out.Flush(), f.Close())
}
