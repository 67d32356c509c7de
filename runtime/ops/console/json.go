package console

import (
	"fmt"
	"io"
	"log/slog"
)

// JSONHandler spells durations and event times as the text log does, and not as counts of nanoseconds.
func JSONHandler(out io.Writer) slog.Handler {
	return slog.NewJSONHandler(out, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if value, ok := a.Value.Any().(fmt.Stringer); ok && a.Value.Kind() != slog.KindTime {
			a.Value = slog.StringValue(fmt.Sprint(value))
		}
		return a
	}})
}
