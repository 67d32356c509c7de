// Package golden tests the generator and the runtime together, through whole jobs.
//
//   - jobs holds jobs whose generated code is committed, so that a change to it shows in review, and is compiled, vetted and run.
//   - testdata/mistakes holds wrong jobs with the diagnostics that they must give.
//   - testdata/conformance holds jobs with their input and the output that Apache Flink gives for them.
//
// go test ./golden -update rewrites the generated code and the diagnostics.
package golden
