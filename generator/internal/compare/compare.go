// Package compare tells what a cluster will see of the difference between two renders.
package compare
