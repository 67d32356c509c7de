package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"slices"
	"strconv"
)

// pinned is streamgen on the first so many cores, with a worker for each.
type pinned struct {
	streamgen
	cores int
}

func (p pinned) command(ctx context.Context, b *bench, w *workload, path string) ([]string, error) {
	command, err := p.streamgen.command(ctx, b, w, path)
	return slices.Concat([]string{"taskset", "--cpu-list", fmt.Sprint("0-", p.cores-1)}, command, []string{"--parallelism", strconv.Itoa(p.cores)}), err
}

// scaling writes a table of what streamgen gains from a second core.
func (b *bench) scaling(ctx context.Context, out io.Writer, workloads []*workload, path string) error {
	fmt.Fprintln(out, "| workload | events | M events a second, 1 core | 2 cores | gain | cores busy of 2 |\n| --- | --: | --: | --: | --: | --: |")
	for _, w := range workloads {
		log.Printf("%s: the reference output", w.name)
		_, want, err := b.trial(ctx, w, engines[reference], filesPath, w.Events)
		if err != nil {
			return err
		}
		// The two take turns, so that a change in the machine's load falls on both.
		var runs [2][]cost
		for turn := range 2 * repeats {
			c, got, err := b.trial(ctx, w, pinned{cores: 1 + turn%2}, path, w.Events)
			if err == nil {
				err = got.match(want)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
			runs[turn%2] = append(runs[turn%2], c)
		}
		one, two, millions := medianByWall(runs[0]), medianByWall(runs[1]), float64(w.Events)/1e6
		fmt.Fprintf(out, "| %s | %gM | %.3g | %.3g | %.2fx | %.2f |\n", w.name, millions,
			millions/one.WallSeconds, millions/two.WallSeconds, one.WallSeconds/two.WallSeconds, two.CPUSeconds/two.WallSeconds)
	}
	return nil
}

func medianByWall(runs []cost) cost {
	slices.SortFunc(runs, func(a, b cost) int { return cmp.Compare(a.WallSeconds, b.WallSeconds) })
	return runs[len(runs)/2]
}
