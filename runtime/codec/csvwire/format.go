package csvwire

// A Column is a field that is read from CSV.
type Column struct {
	Name   string
	Needed bool // a file without it is refused
	Kind   Kind
}

// Kind says which of a file's habits a column shows.
type Kind int

// The kinds of column.
const (
	Other Kind = iota
	Numeric
	Date // with no layout
)

// Source is the connector.Format of a source that reads these columns.
type Source []Column

// Name implements connector.Format.
func (Source) Name() string { return "csv" }

// Sink is the connector.Format of a sink that writes the columns of these names.
type Sink []string

// Name implements connector.Format.
func (Sink) Name() string { return "csv" }

// Header returns the line that names the columns.
func (s Sink) Header() (line []byte) {
	for i, name := range s {
		if i > 0 {
			line = append(line, ',')
		}
		line = AppendString(line, name)
	}
	return append(line, '\n')
}
