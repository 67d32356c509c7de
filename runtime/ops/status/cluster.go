package status

import "time"

// Cluster is an instance's place among those that run a job together.
type Cluster struct {
	ID        string  `json:"id"`
	Instance  string  `json:"instance"`
	Instances int     `json:"instances"`
	Shards    int     `json:"shards"` // of the whole job
	Owned     []Shard `json:"owned"`  // none on a standby
}

// A Shard is one that the instance owns.
type Shard struct {
	Number     int    `json:"number"`
	Epoch      uint64 `json:"epoch"` // rises each time that it is taken
	Phase      Phase  `json:"phase"`
	Checkpoint uint64 `json:"checkpoint"` // its last
	// FirstGroup and LastGroup are its key groups, both included.
	FirstGroup int      `json:"firstGroup"`
	LastGroup  int      `json:"lastGroup"`
	Partitions []string `json:"partitions"`
}

// Elsewhere is the shard of another instance that holds a source's watermark lowest.
type Elsewhere struct {
	Shard     int       `json:"shard"`
	Watermark time.Time `json:"watermark,omitzero"`
	Heard     time.Time `json:"heard,omitzero"` // when news of it last came, if any has
}
