package job

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/streamgen/streamgen/runtime/cluster"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/file"
	"github.com/streamgen/streamgen/runtime/engine"
	"github.com/streamgen/streamgen/runtime/state"
)

// checkCluster refuses what cannot run on more than one machine.
func (j *Job) checkCluster(c engine.Config) (err error) {
	refuse := func(format string, args ...any) { err = errors.Join(err, fmt.Errorf("--cluster: "+format, args...)) }
	switch o := j.Options; {
	case !o.Cluster:
		return nil
	case j.backfill != nil:
		refuse("a backfill runs on one machine, beside the cluster; leave out --cluster")
	case c.Settings.Checkpoint.URL == "":
		refuse("the instances hand state over through checkpoint.url; set it to a folder or s3:// url that all of them share")
	case c.Bounded && o.State == "":
		refuse("a run that ends uses the live job's checkpoint.url only if it is given --state")
	case o.Parallelism != 0:
		refuse("each shard has one worker, so --parallelism does not apply; see cluster.shards")
	case c.Settings.Cluster.Shards > state.Groups:
		refuse("cluster.shards is %d; give at most %d", c.Settings.Cluster.Shards, state.Groups)
	}
	for _, s := range j.Graph.Sources {
		if c.Settings.Sources[s.Name].Kafka == nil {
			refuse("source %s does not read Kafka, so no other instance could take it over", s.Name)
		}
	}
	for _, s := range j.Graph.Sinks {
		switch sink := c.Settings.Sinks[s.Name]; {
		case sink.Go != nil || sink.File != nil && sink.File.Path != file.Standard:
			refuse("sink %s stays on one machine, and cannot be fenced; write to Kafka or a database", s.Name)
		case sink.Kafka != nil && sink.Kafka.Delivery != "exactly-once":
			refuse("sink %s cannot be fenced without transactions; remove its delivery: %s", s.Name, sink.Kafka.Delivery)
		}
	}
	return err
}

// terms are what the instances of a cluster must agree on, or their results would depend on who has which shard.
func (j *Job) terms(c engine.Config, url string) map[string]string {
	terms := map[string]string{
		"job.yaml or its generated code": j.Graph.Digest, "checkpoint.url": url, "--cluster": "", "--bounded or --batch": fmt.Sprint(c.Bounded, c.Batch),
	}
	for name, s := range c.Settings.Sources {
		w := s.Watermark
		terms["topic, group or watermark of source "+name] = fmt.Sprint(s.Kafka.Topics, s.Kafka.Group, w.Bound, w.MaxFuture, w.IdleTimeout, w.Quiet)
	}
	for _, s := range j.Graph.Sinks {
		terms["the topic or table of sink "+s.Name] = c.Settings.Sinks[s.Name].Target()
	}
	for term, value := range terms {
		terms[term] = engine.Fingerprint(value)
	}
	return terms
}

// asCluster connects to what a cluster needs. The caller closes its Kafka.
func (j *Job) asCluster(ctx context.Context, c engine.Config) (*cluster.Job, error) {
	first := c.Settings.Sources[j.Graph.Sources[0].Name].Kafka
	if j.Graph.Cluster == nil || first == nil {
		return nil, errors.New("a cluster needs Kafka sources, and code from this release of streamgen; run go generate")
	}
	remote, err := j.remoteOptions(ctx, c)
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname() // it is only for people
	cj := &cluster.Job{
		Instance: connector.Instance{Name: fmt.Sprint(host, " pid ", os.Getpid()), Terms: j.terms(c, remote.Bucket.String())},
		Remote:   remote, Dir: j.stateDir(c), Shards: c.Settings.Cluster.Shards, Bounded: c.Bounded, Log: c.Log,
		Start: func(ctx context.Context, s cluster.Setup) (*engine.Run, error) { return j.startPart(ctx, c, s) },
	}
	cj.Kafka, err = j.Graph.Cluster(ctx, first, connector.Env{Job: j.Graph.Name, Name: "cluster", DryRun: c.DryRun, Log: c.Log})
	return cj, err
}

// OpenPart is Open for one of the runs of an instance.
func (j *Job) OpenPart(ctx context.Context, s cluster.Setup) (*engine.Run, error) {
	c, err := j.configure()
	if err != nil {
		return nil, err
	}
	return j.startPart(ctx, c, s)
}

// startPart opens one of an instance's runs.
func (j *Job) startPart(ctx context.Context, c engine.Config, s cluster.Setup) (*engine.Run, error) {
	settings := *c.Settings
	c.Settings, c.Store, c.Shard, c.Fence, c.Halted, c.DryRun = &settings, s.Store, s.Shard, s.Fence, s.Halted, s.DryRun
	if s.Shard != nil {
		settings.Parallelism, c.Log = 1, c.Log.With("shard", s.Shard.Number)
	}
	j.giveAside(&c, s.Records)
	if err := errors.Join(giveHolder(&c, s.Scratch), j.giveMemory(&c, s.Scratch, s.Sharers)); err != nil {
		return nil, errors.Join(err, s.Store.Close())
	}
	return engine.Open(ctx, j.placed(c), c)
}

// withCluster calls use if the run is given --cluster, or its state is a cluster's.
func (j *Job) withCluster(ctx context.Context, c engine.Config, use func(*cluster.Job, *cluster.Charter) error) error {
	if !j.Options.Cluster && (!j.usesURL(c) || j.stateDir(c) == "" || j.Options.Store != nil) {
		return nil
	}
	remote, err := j.remoteOptions(ctx, c)
	if err != nil {
		return err
	}
	asking, cancel := context.WithTimeout(ctx, remote.Patience)
	defer cancel()
	charter, err := cluster.ReadCharter(asking, remote.Bucket)
	if err != nil || charter == nil && !j.Options.Cluster {
		return err
	}
	cj, err := j.asCluster(ctx, c)
	if err != nil {
		return err
	}
	return errors.Join(use(cj, charter), cj.Kafka.Close())
}
