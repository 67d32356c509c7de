package disk

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// formatVersion covers the head and the layout of keys. Every version's head starts with it and ends in a CRC-32.
const formatVersion = 1

// headBytes is the size of a head before its id: the version, whether it is ready, the number and the checksum.
const headBytes = 1 + 1 + 8 + 8

// A head names the newest checkpoint that Commit has reported. It is overwritten in place, within one disk sector.
type head struct {
	id     string
	ready  bool // creation has finished
	number uint64
	sum    uint64 // of all changes so far
}

// A newerFormat is the version of a head that a later build wrote.
type newerFormat byte

func (v newerFormat) Error() string {
	return fmt.Sprintf("it has format %d, and this build knows only %d; run the newer build that wrote it", byte(v), formatVersion)
}

func (h head) write(file vfs.File) error {
	b := []byte{formatVersion, 0}
	if h.ready {
		b[1] = 1
	}
	b = append(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, h.number), h.sum), h.id...)
	if _, err := file.WriteAt(binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b)), 0); err != nil {
		return err
	}
	return file.SyncData()
}

func decodeHead(b []byte) (head, error) {
	end := len(b) - crc32.Size
	if end < headBytes || crc32.ChecksumIEEE(b[:end]) != binary.BigEndian.Uint32(b[end:]) {
		return head{}, errors.New("the file " + headName + " fails its checksum")
	}
	if b[0] != formatVersion {
		return head{}, newerFormat(b[0])
	}
	return head{string(b[headBytes:end]), b[1] == 1, binary.BigEndian.Uint64(b[2:]), binary.BigEndian.Uint64(b[10:])}, nil
}

// A seal is the record in Pebble of which checkpoint it holds.
type seal struct {
	number, previousSum, sum uint64
	label                    string
}

func sealKey(number uint64) []byte { return binary.BigEndian.AppendUint64([]byte(sealSpace), number) }

func sealValue(previousSum, sum uint64, label string) []byte {
	return append(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, previousSum), sum), label...)
}

func decodeSeal(key, value []byte) seal {
	return seal{binary.BigEndian.Uint64(key[len(sealSpace):]), binary.BigEndian.Uint64(value), binary.BigEndian.Uint64(value[8:]), string(value[16:])}
}

// reconcile returns the head that goes with a database, given the id and the seals that it holds.
func (h head) reconcile(id string, seals []seal) (head, error) {
	if id == "" || len(seals) != 1 {
		return h, fmt.Errorf("changes up to checkpoint %d are missing from %s", h.number, databaseName)
	}
	switch s := seals[0]; {
	case id != h.id:
		return h, fmt.Errorf("%s and %s come from different state folders", headName, databaseName)
	case s.number == h.number && s.sum == h.sum:
	case s.number == h.number+1 && s.previousSum == h.sum: // a crash came between the two writes
		h.number, h.sum = s.number, s.sum
	case s.number < h.number:
		return h, fmt.Errorf("checkpoint %d was complete, but %s has gone back to checkpoint %d", h.number, databaseName, s.number)
	default:
		return h, fmt.Errorf("checkpoint %d in %s does not follow from checkpoint %d in %s", s.number, databaseName, h.number, headName)
	}
	return h, nil
}
