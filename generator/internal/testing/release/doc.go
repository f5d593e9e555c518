// Package release pins what pregen has released. Its tests stay for good, and
// hold every later version to two promises:
//
//   - What was written against a release keeps working: Go programs, commands,
//     flags, config keys, annotations, warning codes and readers of explain's JSON.
//   - What users stored is read whole and left unchanged: rendered packages, Job
//     names, stand-in values and ownership marks.
//
// The scripts in testdata/v1 pin format version 1, released as commit 900b06e.
// Their files under want/ are that release's output. If one fails, correct the
// code, not the script. They pin no wording, and let a later version add warnings
// and JSON fields. The tests use only the public package, so that no change to
// the inside needs a change here.
//
// # Testing a binary
//
// The scripts run this checkout, unless -binary gives another pregen's absolute path:
//
//	go test ./generator/internal/testing/release -binary /path/to/pregen
//
// The Go program of program_test.go is linked into the test binary, so -binary
// skips its script unless -program names a test binary too. To build the release's,
// copy this folder into a checkout of it, and run there:
//
//	go test -c -o /path/to/program ./generator/internal/testing/release \
//		-ldflags '-X github.com/pregen-dev/pregen/generator/internal/cli.version=900b06e'
//
// # Adding a case
//
// Write its input and an empty want/ file, and add -record to the flags above.
// That refuses any binary but the release's: output of the code under test would
// prove nothing. A script that reads a want/ file back needs a second run.
package release
