package live

import (
	"crypto/rand"
	"os"
	"testing"
)

// onS3 gives the world's job a url on the S3 server of scripts/servers, and returns the flag that sets it.
func (w *world) onS3() string {
	endpoint := os.Getenv("STREAMGEN_TEST_S3")
	if endpoint == "" && os.Getenv("CI") != "" {
		w.t.Fatal("STREAMGEN_TEST_S3 is not set")
	} else if endpoint == "" {
		w.t.Skip("STREAMGEN_TEST_S3 is not set; see scripts/servers")
	}
	w.env = append(w.env, "AWS_ENDPOINT_URL="+endpoint, "AWS_ENDPOINT_URL_S3="+endpoint, "AWS_PROFILE=", "AWS_SESSION_TOKEN=",
		"AWS_ACCESS_KEY_ID=streamgen", "AWS_SECRET_ACCESS_KEY=only-for-tests",
		"AWS_CONFIG_FILE="+os.DevNull, "AWS_SHARED_CREDENTIALS_FILE="+os.DevNull, "AWS_EC2_METADATA_DISABLED=true")
	return "--set=checkpoint.url=s3://streamgen/" + rand.Text()
}

func TestKilledJobRestoresFromS3(t *testing.T) {
	w := newSums(t, 1)
	url := w.onS3()
	job := w.run(url)
	w.send(0, "10:1 70:2")
	job.await(w.table("minutes"), "a|60|1")
	w.send(0, "80:4")
	job.kill()
	check(os.RemoveAll(w.path(stateDir)))
	w.command("check", url).succeeds()

	job = w.run(url)
	w.send(0, "90:8 130:16")
	job.await(w.table("minutes"), "a|60|1", "a|120|14")
	job.kill()
	job.said("restoring from checkpoint.url")
	w.expect(w.file("minutes"), "a|60|1", "a|120|14")

	check(os.RemoveAll(w.path(stateDir)))
	check(os.RemoveAll(w.path("out")))
	w.run(url).refuses("minutes.jsonl is missing", "--reset minutes_file")
	job = w.run(url, "--reset=minutes_file")
	w.send(0, "190:0")
	job.await(w.table("minutes"), "a|60|1", "a|120|14", "a|180|16")
	job.stop()
}

func TestOtherRunsLeaveTheURLAlone(t *testing.T) {
	w := newSums(t, 1)
	const url = "--set=checkpoint.url=copies"
	job := w.run(url)
	w.send(0, "10:1 70:2")
	job.await(w.table("minutes"), "a|60|1")
	w.command("check", url, "--state=elsewhere").succeeds()
	w.command("state", url).succeeds() // the folder is in use
	job.stop()
	w.command("state", url, "--state=elsewhere").succeeds()
	w.command("state", "--set=checkpoint.url=unused", "--state=elsewhere").refuses("there is no checkpoint")
	check(os.WriteFile(w.path("in.jsonl"), []byte(orders("10:5")[0]), 0o666))
	aside := []string{url, "--in=orders=in.jsonl", "--out=minutes_table=-", "--out=minutes_file=-", "--out=late_file=-", "--out=invalid_file=-"}
	w.untouched("copies", func() {
		w.run(aside...).succeeds()
		w.run(append(aside, "--state=aside")...).succeeds().said("only in the folder")
		w.run(url, "--bounded", "--state="+stateDir).refuses("belongs to checkpoint.url")
		w.command("check", url, "--state=elsewhere").succeeds()
	})
	w.finish(w.run(url))
}
