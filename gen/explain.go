package gen

import "github.com/streamgen/streamgen/gen/internal/explain"

// Explain describes the job's plan: its steps, shuffles and state, and each sink's key and guarantee.
func (r *Result) Explain() string { return explain.Text(r.plan) }
