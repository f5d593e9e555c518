//go:build e2e

package e2e

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type cluster struct {
	*controlPlane
	api *apiClient
}

// applySetKind is a parent for kubectl's pruning. Only a cluster-scoped one can span namespaces.
const applySetKind = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: releases.example.com
  labels:
    applyset.kubernetes.io/is-parent-type: "true"
spec:
  group: example.com
  scope: Cluster
  names: {kind: Release, plural: releases}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
`

// sharedCluster starts with the first test that needs it, and stops after the last of all.
var sharedCluster = sync.OnceValues(func() (*cluster, error) {
	plane, err := startControlPlane(filepath.Join(scratch, "cluster"))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	teardowns = append(teardowns, func() error {
		cancel()
		defer plane.stop()
		return plane.alive()
	})
	api, err := plane.client()
	if err != nil {
		return nil, err
	}
	go api.standInForKubelet(ctx)

	for _, args := range [][]string{
		{"kpt", "live", "install-resource-group"},
		{"kubectl", "create", "--filename=-"},
		{"kubectl", "wait", "--for=condition=Established", "--timeout=" + patience.String(), "--filename=-"},
	} {
		cmd := command(scratch, args[0], args[1:]...)
		cmd.Env = append(cmd.Environ(), "KUBECONFIG="+plane.kubeconfig())
		cmd.Stdin = strings.NewReader(applySetKind)
		if out, err := cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%s: %w\n%s", args, err, out)
		}
	}
	return &cluster{plane, api}, nil
})

// An applier is one way to get a package into the cluster.
type applier struct {
	program    string
	serverSide bool
}

var (
	kptAppliers = []applier{{"kpt", false}, {"kpt", true}}
	appliers    = append([]applier{{"kubectl", false}, {"kubectl", true}}, kptAppliers...)
)

// A release is a package on its way to the cluster. Its namespaces are its own: they start with name, not with "demo".
type release struct {
	*workspace
	*cluster
	applier
	name string
}

var releaseCount atomic.Int32

// forEachApplier runs a test in parallel, each time on a new release of the content.
func forEachApplier(t *testing.T, with []applier, content files, test func(t *testing.T, r *release)) {
	t.Helper()
	c, err := sharedCluster()
	require.NoError(t, err)
	for _, a := range with {
		t.Run(fmt.Sprintf("%s server-side=%t", a.program, a.serverSide), func(t *testing.T) {
			t.Parallel()
			r := &release{newWorkspace(t, nil), c, a, fmt.Sprintf("release%03d", releaseCount.Add(1))}
			r.env = []string{"KUBECONFIG=" + c.kubeconfig(), "KUBECTL_APPLYSET=true"}
			r.write(files{"Kptfile": kptfile(r.name, execPregen)})
			r.put(content)
			r.createInventory()
			test(t, r)
		})
	}
}

// put writes files, moving their objects to the release's namespaces.
func (r *release) put(content files) {
	r.t.Helper()
	for name, text := range content {
		r.write(files{name: strings.ReplaceAll(text, "demo", r.name)})
	}
}

func (r *release) createInventory() {
	r.t.Helper()
	if r.program == "kpt" {
		r.run("kpt", "live", "init", "--name="+r.name, "--inventory-id="+r.name, "--namespace="+r.name)
		return
	}
	sum := sha256.Sum256([]byte(r.name + "..Release.example.com"))
	r.pipe(fmt.Sprintf(`apiVersion: example.com/v1
kind: Release
metadata:
  name: %s
  labels:
    applyset.kubernetes.io/id: applyset-%s-v1
  annotations:
    applyset.kubernetes.io/tooling: kubectl/v1
    applyset.kubernetes.io/contains-group-kinds: ""
`, r.name, base64.RawURLEncoding.EncodeToString(sum[:])), "kubectl", "create", "--filename=-")
}

// deploy renders and applies with pruning, and returns the release's live objects once the controllers are done.
func (r *release) deploy() objects {
	r.t.Helper()
	r.apply()
	var live objects
	r.await(func(t *assert.CollectT) {
		live = r.live(t)
		for _, o := range live {
			assert.True(t, settled(o), "%s: %v", id(o), field(o, "status"))
		}
	})
	return live
}

func (r *release) apply() {
	r.t.Helper()
	serverSide := fmt.Sprintf("--server-side=%t", r.serverSide)
	if r.program == "kpt" {
		r.run("kpt", "fn", "render", "--allow-exec", "--truncate-output=false")
		r.run("kpt", "live", "apply", serverSide, "--reconcile-timeout="+patience.String(), "--prune-timeout="+patience.String())
		return
	}
	r.pipe(r.run("pregen", "render", "."), "kubectl", "apply", serverSide, "--prune", "--applyset=releases.example.com/"+r.name, "--filename=-")
}

func (r *release) await(condition func(t *assert.CollectT)) {
	r.t.Helper()
	require.EventuallyWithT(r.t, condition, patience, 200*time.Millisecond)
}

var liveKinds = []string{
	"/api/v1/namespaces", "/api/v1/configmaps", "/api/v1/secrets", "/apis/apps/v1/deployments",
	"/apis/batch/v1/jobs", "/apis/batch/v1/cronjobs", "/apis/networking.k8s.io/v1/networkpolicies",
}

func (r *release) live(t require.TestingT) objects {
	var all objects
	for _, path := range liveKinds {
		all = append(all, r.list(t, path)...)
	}
	return all
}

func (r *release) list(t require.TestingT, path string) objects {
	listed, err := r.api.list(path)
	require.NoError(t, err)
	return listed.where(func(o object) bool { return strings.HasPrefix(o.GetNamespace()+o.GetName(), r.name) })
}

// settled reports whether the controllers have made their last write to an object.
func settled(o object) bool {
	conditions, _ := field(o, "status", "conditions").([]any)
	has := func(key, value string) bool {
		return slices.ContainsFunc(conditions, func(condition any) bool { return condition.(map[string]any)[key] == value })
	}
	switch {
	case o.GetDeletionTimestamp() != nil:
		return false
	case o.GetKind() == "Deployment":
		return field(o, "status", "observedGeneration") == o.GetGeneration() && has("reason", "NewReplicaSetAvailable") &&
			field(o, "status", "availableReplicas") == field(o, "spec", "replicas")
	case o.GetKind() == "Job" && containerField(o, "image") == endlessImage:
		return field(o, "status", "ready") == int64(1)
	case o.GetKind() == "Job":
		return has("type", "Complete")
	}
	return true
}

// versions maps each object to the fields that show whether it was replaced or written to.
func (all objects) versions() map[string]string {
	versions := map[string]string{}
	for _, o := range all {
		versions[id(o)] = fmt.Sprintf("uid %s, generation %d, resourceVersion %s", o.GetUID(), o.GetGeneration(), o.GetResourceVersion())
	}
	return versions
}
