package review_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/cli/review"
	"github.com/pregen-dev/pregen/generator/internal/compare"
	"github.com/pregen-dev/pregen/generator/internal/compare/immutable"
)

var update = flag.Bool("update", false, "rewrite the expected files in testdata")

func TestGolden(t *testing.T) {
	r := realistic()
	for name, got := range map[string]string{"report.txt": review.Text(r, false), "report.md": review.Markdown(r)} {
		path := filepath.Join("testdata", name)
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
		}
		want, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, string(want), got, name)
	}
}

func field(path string, before, after any) compare.Field {
	return compare.Field{Path: path, Before: before, After: after}
}

func edit(app, object string, fields ...compare.Field) compare.Change {
	return compare.Change{App: app, Object: object, Type: compare.Changed, Fields: fields}
}

func realistic() compare.Report {
	prod, staging := everywhere("prod"), everywhere("staging")
	web := edit("shop", "Deployment/shop/web",
		field("spec.replicas", int64(2), int64(3)), field("spec.selector.matchLabels.tier", nil, "front"))
	web.Immutable = []immutable.Field{{Path: "spec.selector", Cure: "keep the selector, or give the Deployment a new name"}}
	nginx := "server {\n  listen 80;\n  root /srv;\n  gzip on;\n  client_max_body_size 1m;\n  location / {\n    index index.html;\n  }\n}\n"
	dashboard := `{"panels":[` + strings.Repeat(`{"type":"graph","span":6},`, 40) + `{"type":"stat","threshold":80}]}`
	prod.Changes = append(prod.Changes, web,
		compare.Change{App: "legacy", Object: "Service/legacy/reports", Type: compare.Removed},
		compare.Change{App: "legacy", Object: "PersistentVolumeClaim/legacy/reports", Type: compare.Removed},
		edit("shop", "ConfigMap/shop/nginx", field("data[nginx.conf]", nginx, strings.Replace(nginx, "1m", "20m", 1))),
		edit("monitoring", "ConfigMap/monitoring/dashboard", field("data[shop.json]", dashboard, strings.Replace(dashboard, "80", "95", 1))),
		edit("shop", "StatefulSet/shop/cache",
			field("spec.template.spec.containers[redis].resources", nil, map[string]any{"limits": map[string]any{"cpu": "1", "memory": "1Gi"}})),
		compare.Change{App: "platform", FromApp: "shop", Object: "Namespace/shop", Type: compare.Moved},
	)
	for i := range 8 {
		staging.Changes = append(staging.Changes, compare.Change{
			App: "tenants", Type: compare.Rerun, Rule: "tenant-defaults/seed", Causes: []string{"the salt changed"},
			Object: fmt.Sprintf("Job/team-%02d/seed-5c0e7a91d2", i+1), FromObject: fmt.Sprintf("Job/team-%02d/seed-b84f3e60c7", i+1),
		})
	}
	staging.Unbuilt = append(staging.Unbuilt, "search")
	staging.Reasons = append(staging.Reasons, compare.Reason{
		App: "search", Side: compare.Head, Cause: "apps/search/kustomization.yaml: ingress.yaml does not exist", Cure: "add the file, or take it off the list",
	})
	staging.Unstable = []string{"Secret/monitoring/grafana"}
	return compare.Report{Clusters: []compare.Cluster{prod, staging}}
}

// everywhere returns what happens in each cluster.
func everywhere(name string) compare.Cluster {
	c := compare.Cluster{Name: name, Changes: []compare.Change{
		{
			App: "shop", Object: "Job/shop/migrate-7d1f0c22ab", FromObject: "Job/shop/migrate-03be91a6f4", Type: compare.Rerun,
			Causes: []string{"the image changed", "ConfigMap flags: key LEVEL"},
			Fields: []compare.Field{field("spec.template.spec.containers[migrate].image", "shop/migrate:41", "shop/migrate:42")},
		},
		edit("shop", "ConfigMap/shop/flags", field("data.LEVEL", "1", "2")),
		{App: "shop", Object: "PodDisruptionBudget/shop/web", Type: compare.Added},
	}}
	for _, app := range []string{"billing", "cart", "mail"} {
		c.Changes = append(c.Changes, edit(app, "Deployment/"+app+"/"+app,
			field("spec.template.spec.containers["+app+"].image", "ghcr.io/acme/runtime:1.8.2", "ghcr.io/acme/runtime:1.9.0")))
	}
	for i := range 12 {
		c.Changes = append(c.Changes, compare.Change{
			App: "tenants", Object: fmt.Sprintf("NetworkPolicy/team-%02d/default-deny", i+1), Type: compare.Added, Rule: "tenant-defaults/deny-all",
		})
	}
	for _, app := range []string{"cert-manager", "ingress-nginx", "loki"} {
		c.Unbuilt = append(c.Unbuilt, app)
		c.Reasons = append(c.Reasons, compare.Reason{App: app, Side: compare.Both, Cause: "the chart " + app + " is remote", Cure: "vendor the chart"})
	}
	return c
}
