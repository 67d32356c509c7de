package engine

import (
	"encoding/binary"
	"time"

	"github.com/streamgen/streamgen/runtime/connector"
)

// routes say where the lines in an outlet's buffer go, if its sink is a connector.Router.
type routes struct {
	bytes []byte
	ends  []routeEnd
}

type routeEnd struct{ route, line int }

func (o *Output[T]) appendRoute(b []byte, row *T) []byte {
	for _, f := range o.sink.router.Fields() {
		b = connector.AppendRoute(b, o.codec.Field(row, f.Name), f.Layout)
	}
	return b
}

// route notes where the line that has just been added goes.
func (o *outlet) route(withRoute []byte) {
	o.routes.bytes, o.routes.ends = withRoute, append(o.routes.ends, routeEnd{len(withRoute), len(o.buffer)})
}

// withRoute puts a row's route behind the line that would delete it, so that this goes to the row's file.
func (o *Output[T]) withRoute(line []byte, row *T) []byte {
	return binary.LittleEndian.AppendUint32(o.appendRoute(line, row), uint32(len(line)))
}

func (o *outlet) removeRouted(noted []byte) {
	end := len(noted) - 4
	line := binary.LittleEndian.Uint32(noted[end:])
	o.buffer = append(o.buffer, noted[:line]...)
	o.route(append(o.routes.bytes, noted[line:end]...))
}

// write gives an appender its lines, and empties the routes.
func (s *sink) write(lines []byte, r *routes) error {
	if s.router == nil {
		return s.appender.Append(lines)
	}
	var start routeEnd
	for _, end := range r.ends {
		if err := s.router.Route(r.bytes[start.route:end.route], lines[start.line:end.line]); err != nil {
			return err
		}
		start = end
	}
	r.bytes, r.ends = r.bytes[:0], r.ends[:0]
	return nil
}

// tellHolders stops at the first sink that fails.
func (r *Run) tellHolders(tell func(connector.Holder) error) error {
	for _, s := range r.sinks {
		if holder, ok := s.appender.(connector.Holder); ok {
			if err := tell(holder); err != nil {
				return s.blame(err)
			}
		}
	}
	return nil
}

func (r *Run) tickHolders(now time.Time) error {
	return r.tellHolders(func(h connector.Holder) error {
		changed, err := h.Tick(now)
		if changed {
			r.rowsWait.Store(true)
		}
		return err
	})
}
