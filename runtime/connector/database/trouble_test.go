package database_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database"
)

func TestTroubleShowsFromTheSecondFailureUntilRowsAreTaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var w connector.Writer
		var seen []string
		look := func() { seen = append(seen, w.(connector.Troubled).Trouble()) }
		store := storeFunc(func(context.Context, []connector.Row) error {
			if look(); len(seen) < 3 {
				return errors.New("refused")
			}
			return nil
		})
		env := connector.SinkEnv{Env: connector.Env{Log: slog.New(slog.DiscardHandler)}, Table: table}
		w = database.NewWriter(store, &config.Sink{Batch: config.Batch{Size: 1}}, env)
		if err := w.Write(t.Context(), 1, connector.Rows{connector.AppendRow(nil, row(1, "a"))}); err != nil {
			t.Fatal(err)
		}
		look()
		if diff := cmp.Diff([]string{"", "", "refused", ""}, seen); diff != "" {
			t.Error(diff)
		}
	})
}
