package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
)

// ErrDamaged means that the state cannot be read, through no fault of the disk's.
var ErrDamaged = errors.New("damaged (corrupt or incomplete)")

// explain adds the folder and the way out to an error, or to the earlier failure that caused it.
func (s *Store) explain(err error) error {
	if err == nil {
		return nil
	}
	err = cmp.Or(s.fs.Blown(), err)
	errno, fromSystem := errors.AsType[syscall.Errno](err)
	switch _, newer := errors.AsType[newerFormat](err); {
	case errno == syscall.ENOSPC, errno == syscall.EDQUOT:
		return fmt.Errorf("the disk that holds the state in %s is full: %w. Make room and start the job again; it goes on from its last checkpoint", s.dir, err)
	case newer:
		return fmt.Errorf("cannot use the state in %s: %w", s.dir, err)
	case fromSystem && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot use the state in %s: %w. Mend that and start the job again; it goes on from its last checkpoint", s.dir, err)
	}
	return s.damaged(err)
}

// damaged does not wrap its cause: a file that is missing must not pass for there being no state.
func (s *Store) damaged(cause error) error {
	return fmt.Errorf("the state in %s is %w: %s. Restore the whole folder from an up-to-date copy, "+
		"or start over with an empty state folder and, for Kafka, a new group", s.dir, ErrDamaged, cause.Error())
}
