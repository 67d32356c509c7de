package renamed

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/job"
)

func TestLettersOutlastARename(t *testing.T) {
	story := func(shards int, renames bool) map[string][]string {
		s := newShop(t)
		deploy := func(j *job.Job, files string) {
			s.Job, j.Options.Out = j, []string{files + "=" + os.DevNull}
			j.Options.Store = &s.Store
		}
		send := func(second int) {
			for i, key := range "abcdefgh" {
				s.Send(0, fmt.Sprintf("%c@%d:%d", key, second, 1+i%3))
				s.Partition("others", 0).Add(fmt.Sprintf(`{"k":"%c","t":%d,"n":1}`, key, second+1))
			}
		}
		deploy(s.first(), "files")
		f := s.Found(shards)
		send(10)
		f.Wait(time.Second)
		for away := 1; away < shards; away++ {
			f.Kill(away)
		}
		send(20)
		f.Wait(time.Second)
		if f.KillAll(); renames {
			deploy(s.second(), "archive")
		}
		for number := range shards {
			f.Restart(number)
		}
		send(70)
		f.Wait(time.Second)
		f.Dissolve()
		send(130)
		s.Wait(time.Second)
		return s.results()
	}
	want := story(1, false)
	if len(want["minutes"]) != 16 {
		t.Errorf("one shard has made the windows %q", want["minutes"])
	}
	if diff := cmp.Diff(want, story(3, true)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
