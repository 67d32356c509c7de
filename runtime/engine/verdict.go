package engine

import (
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// Settings returns those of the batch's source.
func (b *Batch) Settings() *config.Source { return b.feed.source.settings }

// CSVHeader returns the header of the file that the batch is from, if it has one.
func (b *Batch) CSVHeader() connector.CSVHeader { return b.raw.CSV }

// Deleting says whether the rows that follow leave their table.
func (b *Batch) Deleting(leaves bool) { b.feed.worker.Deleting = leaves }

// Tombstone deletes the row that the record's key has written to a table.
func (b *Batch) Tombstone() {
	b.row.Stamp.W, b.row.Stamp.Seq = b.partition.w, b.Offset
	for _, take := range b.feed.onTombstone {
		take(b.Key)
	}
}
