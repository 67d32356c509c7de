// Package records writes seeded JSON lines from a description of their fields.
package records

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	"go.yaml.in/yaml/v4"
)

var start = time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)

type description struct {
	Generator string
	Seed      uint64
	Rate      int64         // events in a second of event time, for each source
	Disorder  time.Duration // the most by which an event's time is set back
	Sources   []source
}

type source struct {
	Name   string
	Files  int64
	Fields []field
}

// Write shares the events evenly between the sources that text describes, and deals a source's
// in turn to its files, dir/SOURCE-0.jsonl and up. Equal arguments give equal bytes.
func Write(text []byte, events int64, dir string) error {
	d, err := parse(text)
	if err != nil {
		return err
	}
	var (
		writers sync.WaitGroup
		mu      sync.Mutex
	)
	for i, s := range d.Sources {
		share := (events + int64(i)) / int64(len(d.Sources))
		for file := range s.Files {
			writers.Go(func() {
				failure := d.writeFile(dir, i, file, share)
				mu.Lock()
				defer mu.Unlock()
				err = errors.Join(err, failure)
			})
		}
	}
	writers.Wait()
	return err
}

func parse(text []byte) (*description, error) {
	var d description
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&d); err != nil {
		return nil, err
	}
	if d.Rate < 1 || d.Disorder < 0 || len(d.Sources) == 0 {
		return nil, errors.New("data needs sources, a positive rate, and a disorder that is not negative")
	}
	for _, s := range d.Sources {
		if s.Files < 1 || len(s.Fields) == 0 {
			return nil, fmt.Errorf("source %s needs files and fields", s.Name)
		}
		for _, f := range s.Fields {
			if err := f.check(); err != nil {
				return nil, fmt.Errorf("source %s: field %s: %w", s.Name, f.Name, err)
			}
		}
	}
	return &d, nil
}

func (d *description) writeFile(dir string, index int, file, events int64) error {
	s := d.Sources[index]
	f, err := os.Create(filepath.Join(dir, fmt.Sprintf("%s-%d.jsonl", s.Name, file)))
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(f, 1<<18)
	e := event{random: rand.New(rand.NewPCG(d.Seed, uint64(index)<<32|uint64(file)))}
	const mostlyPunctual = 3
	var line []byte
	for e.number = file; e.number < events && err == nil; e.number += s.Files {
		e.millis = start.UnixMilli() + e.number*1000/d.Rate - e.draw(0, d.Disorder.Milliseconds(), mostlyPunctual)
		line = e.appendLine(line[:0], s.Fields)
		_, err = out.Write(line)
	}
	// Flush repeats the error of a failed write.
	return errors.Join(out.Flush(), f.Close())
}
