package job_test

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/streamgen/streamgen/golden/jobs/model"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

func TestStatusFindsAJobThatIsStartingAndNoOther(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("in.jsonl", nil, 0o666); err != nil {
		t.Fatal(err)
	}
	ask := func() string {
		var said strings.Builder
		model.NewModelJob().Command(t.Context(), []string{"status", "--state", "state"}, &said, &said)
		return said.String()
	}
	j, starting := model.NewModelJob(), ""
	for i := range j.Graph.Sinks {
		j.Graph.Sinks[i].Open = func(context.Context, *config.Sink, connector.SinkEnv) (connector.Sink, error) {
			starting = ask()
			return nil, errors.New("it is down")
		}
	}
	line := files + " --state state --http 127.0.0.1:0"
	j.Command(t.Context(), strings.Fields(line), io.Discard, io.Discard)
	if !strings.Contains(starting, "restoring its state and connecting") {
		t.Errorf("while it starts: %s", starting)
	}
	if said := ask(); !strings.Contains(said, "no job with the state in state is serving") {
		t.Errorf("once it has ended: %s", said)
	}
}
