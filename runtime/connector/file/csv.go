package file

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/codec/csvwire"
	"github.com/streamgen/streamgen/runtime/connector"
)

// Extension returns the one that says what a file holds, in lower case: .csv for orders.CSV.gz.
func Extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst"))
}

// framerFor returns what cuts a file of a CSV source into records, and nil for other formats.
func framerFor(format connector.Format) *csvwire.Framer {
	if columns, ok := format.(csvwire.Source); ok {
		return csvwire.NewFramer(columns)
	}
	return nil
}

// cutCSV moves the buffer's whole CSV records to the batch.
func (r *reader) cutCSV(batch *connector.Batch) error {
	records := slices.Grow(batch.Records, connector.BatchRecords)[:batch.Room()]
	rest := r.buffer[r.start:]
	if r.line == 0 {
		if err := r.checkStart(&connector.Record{Value: rest}); err != nil {
			return err
		}
	}
	if r.skipping {
		_, after, ended := bytes.Cut(rest, []byte{r.csv.Header().Newline})
		rest, r.skipping = after, !ended
	}
	rest, n, err := r.csv.Cut(rest, r.input == nil, records, &r.line)
	if err != nil {
		return fmt.Errorf("%s: %w", r.name, err)
	}
	if n == 0 && len(rest) > connector.MaxRecordBytes {
		records[0] = connector.Record{Value: rest, Offset: r.line, Timestamp: connector.NoTimestamp}
		rest, n, r.line, r.skipping = nil, 1, r.line+1, true
	}
	r.start, batch.Records, batch.CSV = len(r.buffer)-len(rest), records[:n], r.csv.Header()
	return nil
}

// checkNotCSV refuses a CSV file that a source would read as JSON.
func (r *reader) checkNotCSV(first []byte) error {
	if kind := Extension(r.name); r.csv == nil && (kind == ".csv" || kind == ".tsv") && !bytes.HasPrefix(first, []byte("{")) {
		return fmt.Errorf("%s is CSV, which the source does not read; add format: csv to it in job.yaml, and run go generate", r.name)
	}
	return nil
}
