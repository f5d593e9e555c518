// Package e2e tests the pregen binary and image under the real programs that run them: kpt, kustomize, podman,
// kubectl and a Kubernetes control plane.
//
// The tests are behind the build tag e2e. "make e2e" installs the missing hosts and runs them. They start every
// server that they talk to, on loopback, and pull no image.
package e2e
