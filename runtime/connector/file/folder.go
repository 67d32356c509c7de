package file

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"runtime"

	"github.com/zeebo/xxh3"

	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/internal/filelock"
)

// ledgerName lists the files that a sink has made. The names of its own files carry their formats' versions.
const ledgerName = "files.v1"

// A folder is where a sink with several files writes them. No name or link can lead out of it.
type folder struct {
	*os.Root
	lock    *os.File
	own     string // the hidden folder of the sink's own records
	durable bool   // the run keeps state
	log     *slog.Logger
}

func openFolder(p *pattern, env connector.SinkEnv) (_ *folder, err error) {
	hidden := fmt.Sprintf(".streamgen-%016x", xxh3.HashString(fmt.Sprint(p.Names, p.Rolls)))
	f := &folder{own: fmt.Sprintf("%s/%016x", hidden, xxh3.HashString(env.Job+"/"+cmp.Or(env.FirstName, env.Name))), durable: env.State != connector.State{}, log: env.Log}
	parents := foldersToSync(filepath.Join(p.Folder, hidden))
	if err := os.MkdirAll(p.Folder, 0o777); err != nil {
		return nil, err
	}
	if f.Root, err = os.OpenRoot(p.Folder); err != nil {
		return nil, err
	}
	if err = f.MkdirAll(f.own, 0o777); err == nil {
		f.lock, err = f.OpenFile(hidden+"/lock", os.O_WRONLY|os.O_CREATE, 0o666)
	}
	if err == nil {
		err = filelock.Take(f.lock)
	}
	if errors.Is(err, filelock.ErrHeld) {
		err = errBusy(filepath.Join(p.Folder, p.Names))
	}
	if err == nil && f.durable {
		err = errors.Join(syncFolders(parents...), f.sync([]string{f.own}))
	}
	if err != nil {
		return nil, errors.Join(err, f.close())
	}
	p.folds = f.has(hidden + "/LOCK")
	return f, nil
}

func (f *folder) close() (err error) {
	if f.lock != nil {
		err = f.lock.Close()
	}
	return errors.Join(err, f.Close())
}

func (f *folder) has(name string) bool {
	_, err := f.Lstat(name)
	return err == nil
}

// size is -1 unless name is a regular file.
func (f *folder) size(name string) int64 {
	if info, err := f.Lstat(name); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return -1
}

// with opens a file for as long as use takes.
func (f *folder) with(name string, flag int, use func(*os.File) error) error {
	file, err := f.OpenFile(name, flag, 0o666)
	if err != nil {
		return fmt.Errorf("in %s: %w", f.Name(), err)
	}
	return errors.Join(use(file), file.Close())
}

func (f *folder) append(name string, data []byte) error {
	return f.with(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

func (f *folder) truncate(name string, size int64) error {
	return f.with(name, os.O_WRONLY, func(file *os.File) error { return errors.Join(file.Truncate(size), file.Sync()) })
}

// sync makes files durable, with their names. It passes over those that a reader has taken away.
func (f *folder) sync(names []string) error {
	seen := map[string]bool{}
	for _, name := range names {
		for flag := os.O_WRONLY; f.durable && !seen[name]; name, flag = path.Dir(name), os.O_RDONLY {
			if seen[name] = true; name == f.own {
				flag = os.O_RDONLY
			}
			if flag == os.O_RDONLY && runtime.GOOS == "windows" { // which cannot sync a folder
				break
			}
			if err := f.with(name, flag, (*os.File).Sync); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// makeWay readies a name for a new file. Whatever has that name is kept under a hidden one.
func (f *folder) makeWay(name string) error {
	if !f.has(name) {
		return f.MkdirAll(path.Dir(name), 0o777)
	}
	hidden := name
	for n := 1; f.has(hidden); n++ {
		hidden = path.Join(path.Dir(name), oldName(path.Base(name), n))
	}
	f.log.Warn("a file that this run does not account for is in the way, and is renamed", "folder", f.Name(), "file", name, "kept_as", hidden)
	return f.Rename(name, hidden)
}

// remove also removes the folders that this leaves empty.
func (f *folder) remove(name string) error {
	if err := f.Remove(name); err != nil {
		return err
	}
	for name = path.Dir(name); name != "." && f.removeIfEmpty(name); {
		name = path.Dir(name)
	}
	return nil
}

func (f *folder) removeIfEmpty(name string) bool {
	info, err := f.Lstat(name)
	return err == nil && info.IsDir() && f.Remove(name) == nil
}

// A note is a line of the ledger, with a checksum of the file's first bytes, or of an undo log, with the file's size.
type note struct {
	Name string
	Size int64
	Sum  uint64
}

func noteOfStart(name string, start []byte) note {
	start = start[:min(len(start), tailBytes)]
	return note{name, int64(len(start)), xxh3.Hash(start)}
}

// record adds notes to one of the sink's own files, durably. It comes before what they describe.
func (f *folder) record(log string, notes []note) error {
	if len(notes) == 0 {
		return nil
	}
	text := []byte("\n") // a crash may have cut the last line
	for _, n := range notes {
		text = fmt.Appendf(text, "%q %d %x;\n", n.Name, n.Size, n.Sum)
	}
	if err := f.append(f.own+"/"+log, text); err != nil {
		return err
	}
	return f.sync([]string{f.own + "/" + log})
}

// notes visits the whole lines of one of the sink's own files, from an offset.
func (f *folder) notes(log string, offset int64, visit func(note) error) error {
	if !f.has(f.own + "/" + log) {
		return nil
	}
	return f.with(f.own+"/"+log, os.O_RDONLY, func(file *os.File) error {
		if _, err := file.Seek(offset, io.SeekStart); err != nil {
			return err
		}
		lines := bufio.NewScanner(file)
		for lines.Scan() {
			var n note
			if _, err := fmt.Sscanf(lines.Text(), "%q %d %x;", &n.Name, &n.Size, &n.Sum); err != nil {
				continue
			}
			if err := visit(n); err != nil {
				return err
			}
		}
		return lines.Err()
	})
}

// forget applies drop to the files that the ledger lists from an offset on, unless others have taken their place, and unlists them.
func (f *folder) forget(offset int64, drop func(name string) error) error {
	var dropped []string
	err := f.notes(ledgerName, offset, func(n note) error {
		if size := f.size(n.Name); size < 0 || size > 0 && f.noteOf(n.Name, n.Name, n.Size) != n {
			return nil
		}
		dropped = append(dropped, n.Name)
		return drop(n.Name)
	})
	if err == nil {
		err = f.sync(dropped)
	}
	if ledger := f.own + "/" + ledgerName; err == nil && f.size(ledger) > offset {
		err = f.truncate(ledger, offset)
	}
	return err
}

// noteOf describes up to size first bytes of a file, under the name that it has or will have.
func (f *folder) noteOf(file, name string, size int64) note {
	start := make([]byte, min(max(size, 0), tailBytes))
	_ = f.with(file, os.O_RDONLY, func(file *os.File) error { // one that cannot be read matches nothing, and is left alone
		n, err := io.ReadFull(file, start)
		start = start[:n]
		return err
	})
	return noteOfStart(name, start)
}

// tidy removes the sink's own files, except the ledger, those set aside and those to keep.
func (f *folder) tidy(keep func(name string) bool) error {
	entries, err := fs.ReadDir(f.FS(), f.own)
	for _, entry := range entries {
		if name := entry.Name(); err == nil && name != ledgerName && name[0] != '.' && !keep(name) {
			err = f.Remove(f.own + "/" + name)
		}
	}
	return err
}
