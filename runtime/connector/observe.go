package connector

import "time"

// The methods of these optional interfaces may be called from any goroutine, also after Close, and never wait for I/O.

// A Gauged is a Reader that knows how far it has got.
type Gauged interface {
	Gauge() Gauge
}

// A Gauge is what a reader knows of its partition.
type Gauge struct {
	Bytes int64 // read by this process
	Lag   int64 // records still to be read, or -1 if that is unknown
	// Done and Size measure a partition that ends, in any one unit. Size is 0 if it does not.
	Done, Size int64
	// Uncommitted is set while its next records are behind an open transaction.
	Uncommitted bool
	// Trouble is the failure that is being retried, if there is one.
	Trouble string
}

// A Described is a Source that reads topics.
type Described interface {
	Topics() []Topic
}

// A Topic is how a broker keeps a set of partitions.
type Topic struct {
	Name      string
	Replicas  int           // the fewest of any partition
	Retention time.Duration // 0 if it is unlimited or unknown
}

// A Troubled is a Writer that retries.
type Troubled interface {
	// Trouble returns the failure that is being retried, if there is one.
	Trouble() string
}
