package config

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// FileSink names the file or files to write. The path - is standard output.
type FileSink struct {
	Path string `config:"path,required"`
	Roll *Roll  `config:"roll"`
}

// Roll says when a file is complete and the next one begins.
type Roll struct {
	Size  Bytes         `config:"size,positive,off" default:"128MiB"`
	Every time.Duration `config:"every,positive,off" default:"1h"`
}

// Bytes is a size.
type Bytes int64

var (
	sizeText  = regexp.MustCompile(`^(\d+) ?(B|[kKMGT]B|[KMGT]iB)$`)
	sizeUnits = map[string]int64{"B": 1, "KB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12, "KIB": 1 << 10, "MIB": 1 << 20, "GIB": 1 << 30, "TIB": 1 << 40}
)

func parseBytes(text string) (any, bool) {
	m := sizeText.FindStringSubmatch(text)
	if m == nil {
		return nil, false
	}
	count, err := strconv.ParseInt(m[1], 10, 64)
	unit := sizeUnits[strings.ToUpper(m[2])]
	return Bytes(count * unit), err == nil && count <= math.MaxInt64/unit
}

// A PathField is a {Field} or {Field:layout} in the path of a file sink.
type PathField struct {
	Name, Layout string
	Start, End   int // in the path, with the braces
}

// The first alternative passes over a ${VAR}.
var pathField = regexp.MustCompile(`\$\{[^}]*\}|\{([^{}:]*)(?::([^{}]*))?\}`)

// PathFields returns the fields that a path names.
func PathFields(path string) (fields []PathField) {
	for _, at := range pathField.FindAllStringSubmatchIndex(path, -1) {
		if at[2] < 0 {
			continue
		}
		f := PathField{Name: path[at[2]:at[3]], Start: at[0], End: at[1]}
		if at[4] >= 0 {
			f.Layout = path[at[4]:at[5]]
		}
		fields = append(fields, f)
	}
	return fields
}

// Check returns what is wrong with the field's place in the path, given the fields that follow it.
func (f PathField) Check(path string, later []PathField) *Mistake {
	after := path[f.End:]
	if len(later) > 0 {
		after = path[f.End:later[0].Start]
	}
	switch {
	case len(later) > 0 && !strings.Contains(after, "/") && strings.IndexAny(after, "-_.,=+@ ") != 0:
		return &Mistake{Cause: "nothing shows where this field ends and the next begins, so different values could share a file", Fix: "put one of / - _ . right after it"}
	case strings.Contains(path[f.End:]+"/", "/../"):
		return &Mistake{Cause: "a .. follows this field", Fix: "write the path without it"}
	case f.Layout != "" && !strings.ContainsFunc(f.Layout, unicode.IsDigit) && time.Time{}.Format(f.Layout) == f.Layout:
		return &Mistake{Cause: f.Layout + " is no layout of a time", Fix: "write it as Go does, as in {" + f.Name + ":2006-01-02}"}
	}
	return nil
}
