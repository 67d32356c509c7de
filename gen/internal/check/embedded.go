package check

import "slices"

// IsGo reports whether the application sends the source's events as Go values.
func (s *Source) IsGo() bool { return s.Spec.Connector.Value == "go" }

// IsTimed reports whether the source's events have times of their own.
func (s *Source) IsTimed() bool { return !s.Spec.IsProctime() && len(s.Spec.Table) == 0 }

// IsValuesOnly reports whether no record could give an event its time.
func (j *Job) IsValuesOnly(s *Source) bool {
	return s.IsTimed() && (s.Time == nil || slices.ContainsFunc(s.Time.Reads, func(p Path) bool { return j.isNeverRead(s.Out.Type, p) }))
}

// Identity returns the fields by which a row of the sink replaces an earlier one, if it does.
func (s *Sink) Identity() (key []Path, replaces bool) {
	if !s.IsDatabase() && !s.From.IsUpdating() {
		return nil, false
	}
	for _, field := range s.Key {
		key = append(key, field.Path)
	}
	if len(key) > 0 {
		return key, true
	}
	found := rowKeyOf(s.From, true)
	return slices.Concat(found.key, found.window), found.lacks == ""
}
