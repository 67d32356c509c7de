package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
)

// A digest stands for an output's rows, in any order. A row falls in the bucket that the hash of
// its exact columns picks, which keeps float sums small enough for one wrong row to show.
type digest []bucket

type bucket struct {
	Rows   int64
	Hash   string             // the sum of the rows' hashes
	Floats map[string]float64 // for each float column, a sum weighted by the row's hash
}

const (
	buckets   = 1024
	tolerance = 1e-9
)

// digest reads all that lies in dir, as the workload's compare query sees it.
func (b *bench) digest(ctx context.Context, w *workload, dir string) (digest, error) {
	var files []string
	err := filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if !hidden && !entry.IsDir() {
			files = append(files, quote(file))
		}
		return nil
	})
	if err != nil || len(files) == 0 {
		return nil, err
	}
	command, err := b.duckDB(ctx, "-noheader", "-list", "-c", digestQuery(w, files))
	if err != nil {
		return nil, err
	}
	out, err := call(ctx, dir, command...)
	if err != nil {
		return nil, err
	}
	var d digest
	for line := range strings.Lines(out) {
		var next bucket
		if err := json.Unmarshal([]byte(line), &next); err != nil {
			return nil, fmt.Errorf("reading checksums: %w", err)
		}
		d = append(d, next)
	}
	return d, nil
}

func digestQuery(w *workload, files []string) string {
	var columns, floats []string
	exact := []string{"0"}
	for _, name := range slices.Sorted(maps.Keys(w.Output)) {
		columns = append(columns, quote(name)+": "+quote(w.Output[name]))
		column := `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
		if w.Output[name] == "DOUBLE" {
			floats = append(floats, fmt.Sprintf("%s, fsum(coalesce(%s, -1) * (1 + row_hash %% 1009 / 1009))", quote(name), column))
		} else {
			exact = append(exact, column)
		}
	}
	list := func(items []string) string { return strings.Join(items, ", ") }
	return fmt.Sprintf(`
		WITH output AS (FROM read_json([%s], format = 'newline_delimited', columns = {%s})),
		hashed AS (SELECT *, hash(%s) AS row_hash FROM (%s))
		SELECT json_object('Rows', count(*), 'Hash', sum(row_hash)::VARCHAR, 'Floats', json_object(%s))
		FROM hashed GROUP BY row_hash %% %d ORDER BY row_hash %% %[6]d`,
		list(files), list(columns), list(exact), w.Compare, list(floats), buckets)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (d digest) rows() (n int64) {
	for _, b := range d {
		n += b.Rows
	}
	return n
}

// match says how d differs from the reference's digest, if it does.
func (d digest) match(want digest) error {
	if d.rows() != want.rows() {
		return fmt.Errorf("%d rows, where %s has %d", d.rows(), reference, want.rows())
	}
	if !slices.EqualFunc(d, want, func(a, b bucket) bool { return a.Rows == b.Rows && a.Hash == b.Hash }) {
		return fmt.Errorf("the exact columns differ from those of %s", reference)
	}
	for i := range want {
		for name, sum := range want[i].Floats {
			if !(math.Abs(d[i].Floats[name]-sum) <= tolerance*math.Abs(sum)) {
				return fmt.Errorf("column %s differs from that of %s", name, reference)
			}
		}
	}
	return nil
}
