// Package manifest reads and writes objects as YAML or JSON text: files, streams
// and ResourceLists. It opens no file. The libraries parse and emit; what pregen did not change goes out
// as it came in.
package manifest
