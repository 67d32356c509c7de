package cluster

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/streamgen/streamgen/runtime/internal/filelock"
)

// A place is an instance's part of the state folder, which others on its machine may share.
type place struct {
	dir  string
	lock *os.File
}

// claimPlace takes the first that is free, so a restart finds the shards that it had.
func claimPlace(stateDir string) (*place, error) {
	for number := 1; ; number++ {
		dir := placeDir(stateDir, number)
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		lock, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			return nil, err
		}
		if err = filelock.Take(lock); err == nil {
			return &place{dir, lock}, nil
		} else if closing := lock.Close(); !errors.Is(err, filelock.ErrHeld) {
			return nil, errors.Join(err, closing)
		}
	}
}

func (p *place) shards() string { return filepath.Join(p.dir, "shards") }

func (p *place) scratch(c *Charter, shard int) string {
	return filepath.Join(p.shards(), fmt.Sprint(c.ID, "-", shard))
}

func (p *place) setup(c *Charter, shard int, sharers *atomic.Int64) Setup {
	return Setup{Scratch: p.scratch(c, shard), Records: filepath.Join(p.dir, "records", strconv.Itoa(shard)), Sharers: sharers}
}

// keepOnly deletes the copies of all other shards.
func (p *place) keepOnly(c *Charter, shards []int) error {
	found, err := os.ReadDir(p.shards())
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range found {
		if path := filepath.Join(p.shards(), entry.Name()); !slices.ContainsFunc(shards, func(n int) bool { return p.scratch(c, n) == path }) {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}

// HasRun reports whether an instance has ever used a state folder.
func HasRun(stateDir string) bool {
	_, err := os.Stat(placeDir(stateDir, 1))
	return err == nil
}

func placeDir(stateDir string, number int) string {
	return filepath.Join(stateDir, fmt.Sprint("instance-", number))
}
