package connector

// A Format is how the values of a source's records or a sink's rows are encoded. Nil stands for JSON.
// A connector asks it for whatever else it needs through further interfaces.
type Format interface {
	// Name returns the word that job.yaml has for it.
	Name() string
}

// A FormatName is a Format with nothing more to it.
type FormatName string

// Name implements Format.
func (n FormatName) Name() string { return string(n) }
