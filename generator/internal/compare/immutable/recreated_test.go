package immutable

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

func TestRecreated(t *testing.T) {
	const (
		flux    = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"
		helm    = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n"
		argo    = "apiVersion: argoproj.io/v1alpha1\nkind: Application\n"
		argoSet = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\n"
		force   = "kustomize.toolkit.fluxcd.io/force: Enabled"
	)
	annotated := func(entries string) string { return "metadata: {annotations: {" + entries + "}}" }
	syncs := func(options string) string { return annotated("argocd.argoproj.io/sync-options: '" + options + "'") }
	policy := func(options string) string { return "spec: {syncPolicy: {syncOptions: [" + options + "]}}" }
	for name, c := range map[string]struct {
		value, declared string
		want            bool
	}{
		"plain":                      {"{}", "", false},
		"Helm hook":                  {annotated("helm.sh/hook: pre-upgrade"), "", true},
		"Helm hook of a release":     {annotated("helm.sh/hook: pre-upgrade"), helm, true},
		"Helm hook under Argo CD":    {annotated("helm.sh/hook: pre-upgrade"), argo, true},
		"Helm hook in Kustomization": {annotated("helm.sh/hook: pre-upgrade"), flux, false},
		"hook deleted on success":    {annotated("helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-succeeded"), "", true},
		"hook deleted on failure":    {annotated("helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed"), "", false},
		"Argo CD hook":               {annotated("argocd.argoproj.io/hook: PreSync"), argo, true},
		"Argo CD hook under Helm":    {annotated("argocd.argoproj.io/hook: PreSync"), helm, false},
		"Argo CD hook that stays":    {annotated("argocd.argoproj.io/hook: Sync, argocd.argoproj.io/hook-delete-policy: HookFailed"), argo, false},
		"Skip":                       {annotated("argocd.argoproj.io/hook: Skip"), argo, false},
		"force annotation":           {annotated(force), "", true},
		"force label":                {"metadata: {labels: {" + force + "}}", flux, true},
		"force under Argo CD":        {annotated(force), argo, false},
		"force in commonMetadata":    {"{}", flux + "spec: {commonMetadata: {labels: {" + force + "}}}", true},
		"spec.force":                 {"{}", flux + "spec: {force: true}", true},
		"no spec.force":              {"{}", flux + "spec: {force: false}", false},
		"Replace":                    {syncs("Replace=true"), argo, false},
		"Force":                      {syncs("Force=true"), argo, true},
		"both":                       {syncs("Force=true, Replace=true"), "", true},
		"both on the Application":    {"{}", argo + policy("Force=true, Replace=true"), false},
		"both on a CRD":              {"apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n" + syncs("Force=true,Replace=true"), argo, false},
		"Force, server-side":         {syncs("Force=true"), argo + policy("ServerSideApply=true"), false},
		"Force, server-side set":     {syncs("Force=true"), argoSet + "spec: {template: {" + policy("ServerSideApply=true") + "}}", false},
		"Force, client-side again":   {syncs("Force=true,ServerSideApply=false"), argo + policy("ServerSideApply=true"), true},
		"Force, Application replace": {syncs("Force=true"), argo + policy("ServerSideApply=true, Replace=true"), true},
	} {
		t.Run(name, func(t *testing.T) {
			var declared *object.Object
			if c.declared != "" {
				declared = object.New(parse(t, c.declared), object.Origin{})
			}
			assert.Equal(t, c.want, Recreated(parse(t, c.value), declared))
		})
	}
}
