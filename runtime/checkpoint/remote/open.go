package remote

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/streamgen/streamgen/runtime/checkpoint/disk"
)

// Options say where checkpoints go.
type Options struct {
	Bucket Bucket
	Head   Head   // by default, NewHead(Bucket)
	Job    string // another job's checkpoint is not restored
	ID     string // of a store that has no checkpoint yet; by default it is drawn at random
	// Patience is how long one request may be retried. 0 means for ever.
	Patience time.Duration
	Log      *slog.Logger // may be nil
}

// Open opens the store in a state folder, and brings it to the published checkpoint. It publishes nothing itself.
// Once ctx is done, opening ends, and each request of a later commit is given only a few seconds.
func Open(ctx context.Context, dir string, o Options) (*Store, error) {
	s := &Store{site: newSite(ctx, o), random: rand.Text(), untidy: true}
	local, damage := openVerified(dir, disk.Options{Log: o.Log})
	if damage != nil && !errors.Is(damage, disk.ErrDamaged) {
		return nil, damage
	}
	s.local = local
	err := s.site.withPublished(ctx, func(m *manifest) (err error) {
		if s.local == nil {
			if m == nil {
				return damage
			}
			if err := s.site.checkJob(m); err != nil {
				return err
			}
			s.site.Log.Warn("the state folder is damaged, so it is restored from checkpoint.url", "state", dir)
			if s.local, err = disk.Open(dir, disk.Options{Discard: true, Log: o.Log}); err != nil {
				return err
			}
		}
		return s.reconcile(ctx, dir, m)
	})
	if err != nil && s.local != nil {
		err = errors.Join(err, s.local.Close())
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// openVerified reads the whole store, since damage that shows only later could not be mended.
func openVerified(dir string, o disk.Options) (*disk.Store, error) {
	local, err := disk.Open(dir, o)
	if err != nil {
		return nil, err
	}
	if err := local.Scan("", func(_, _ []byte) error { return nil }); err != nil {
		return nil, errors.Join(err, local.Close())
	}
	return local, nil
}

// A verdict is what a state folder needs to agree with the url.
type verdict int

const (
	toUpload verdict = iota // it has what the url never had
	inStep
	toCatchUp
	toRestore
)

// judge compares a local store, which is nil if there is none, with the published manifest, which is too.
func (s *site) judge(ctx context.Context, dir string, local *disk.Store, m *manifest) (verdict, error) {
	if local == nil || local.Latest() == 0 {
		if m == nil {
			return toUpload, s.checkUnused(ctx)
		}
		return toRestore, s.checkJob(m)
	}
	name, usedHere := strings.CutPrefix(local.Label(), s.labelPrefix())
	held, _ := parseStem(name)
	const wayOut = "Put its files back, or set checkpoint.url to an empty place, to which the state folder is then uploaded"
	switch {
	case m == nil && usedHere:
		return 0, s.explain(fmt.Errorf("it is empty, but the state in %s has published checkpoint %d there. %s", dir, local.Latest(), wayOut))
	case m == nil:
		return toUpload, nil
	case m.ID != local.ID():
		return 0, s.explain(fmt.Errorf("it holds checkpoint %d of job %s, of another history than the state in %s. "+
			"Give each job a url of its own, or delete the state folder to go on from the url", m.latest().Number, m.Job, dir))
	case m.latest().Number < local.Latest() && usedHere:
		return 0, s.explain(fmt.Errorf("it has gone back to checkpoint %d, which is older than checkpoint %d that the state in %s has published there. %s",
			m.latest().Number, local.Latest(), dir, wayOut))
	case m.latest().Number < local.Latest():
		return toUpload, nil
	case usedHere && held == m.latest():
		return inStep, nil
	case usedHere && (m.needs(held) || held == m.Base.Of):
		return toCatchUp, nil
	}
	return toRestore, nil
}

func (s *site) checkJob(m *manifest) error {
	if m.Job == s.Job {
		return nil
	}
	return s.explain(fmt.Errorf("it holds the state of job %s, not of %s. Give each job a url of its own", m.Job, s.Job))
}

// checkUnused keeps a job from starting over where only the head is lost. A first checkpoint may have been left unfinished.
func (s *site) checkUnused(ctx context.Context) error {
	names, err := s.list(ctx)
	for _, name := range names {
		if of, ok := parseStem(name); ok && of.Number > 1 {
			return s.explain(damage{headName, "is missing"})
		}
	}
	return err
}

func (s *Store) reconcile(ctx context.Context, dir string, m *manifest) error {
	v, err := s.site.judge(ctx, dir, s.local, m)
	if err != nil {
		return err
	}
	if v == toUpload {
		return s.uploadLocal(ctx)
	}
	s.manifest = *m
	if v == toRestore {
		s.site.Log.Info("restoring from checkpoint.url", "url", s.site.Bucket.String(), "checkpoint", m.latest().Number)
		return s.site.restore(ctx, s.local, m)
	}
	if err := s.site.catchUp(ctx, s.local, m); err != nil {
		return err
	}
	missing, err := s.site.missing(ctx, m)
	if missing == "" {
		return err
	}
	s.site.Log.Warn("checkpoint.url has lost a file; see that nothing else deletes there", "file", missing)
	return s.uploadLocal(ctx)
}

// missing returns a file of a checkpoint that the url lacks, as far as the manifest names them.
func (s *site) missing(ctx context.Context, m *manifest) (string, error) {
	names, err := s.list(ctx)
	if err != nil {
		return "", err
	}
	slices.Sort(names)
	for _, name := range slices.Concat(m.Base.partFiles(m.Base.Parts), manifestFiles(m.since(m.Base.Number))) {
		if _, found := slices.BinarySearch(names, name); !found {
			return name, nil
		}
	}
	return "", nil
}

func (s *Store) uploadLocal(ctx context.Context) error {
	if s.Latest() > 0 {
		s.site.Log.Info("uploading the state to checkpoint.url", "url", s.site.Bucket.String(), "checkpoint", s.Latest())
		return s.startFrom(ctx, s.local.Snapshot(""))
	}
	if s.site.ID == "" {
		return nil
	}
	stage, err := s.local.Stage()
	if err != nil {
		return err
	}
	return errors.Join(stage.Install(s.site.ID, 0, ""), stage.Close())
}
