package naming

import (
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

const (
	argoHook         = "argocd.argoproj.io/hook"
	argoDeletePolicy = "argocd.argoproj.io/hook-delete-policy"
	helmHook         = "helm.sh/hook"
	ttlField         = "ttlSecondsAfterFinished"
)

// noPrune tells kpt, Argo CD, Flux and Helm to leave a Job that was replaced.
var noPrune = map[string]string{
	"cli-utils.sigs.k8s.io/on-remove":    "keep",
	"argocd.argoproj.io/sync-options":    "Prune=false",
	"argocd.argoproj.io/compare-options": "IgnoreExtraneous",
	"kustomize.toolkit.fluxcd.io/prune":  "disabled",
	"helm.sh/resource-policy":            "keep",
}

func isHook(o *object.Object) bool {
	return o.Annotation(argoHook) != "" || o.Annotation(helmHook) != ""
}

func (n *Namer) keepsOld(o *object.Object) bool {
	if own := o.Annotation(object.KeepOldAnnotation); own != "" {
		return strings.EqualFold(own, "true")
	}
	return n.config.Jobs.KeepOld
}

func withNoPrune(value map[string]any) map[string]any {
	for key, option := range noPrune {
		if strings.HasPrefix(key, "argocd.") {
			value = withOption(value, key, option)
		} else {
			value = object.WithAnnotation(value, key, option)
		}
	}
	return value
}

// withHookPolicy lets an Argo CD hook replace its last run. Under a stable
// name, one that failed would block the next. No policy at all means the same.
func withHookPolicy(value map[string]any) map[string]any {
	if object.Annotation(value, argoHook) == "" || object.Annotation(value, argoDeletePolicy) == "" {
		return value
	}
	return withOption(value, argoDeletePolicy, "BeforeHookCreation")
}

// withOption adds to an annotation that lists options, in place of another value for the same one.
func withOption(value map[string]any, key, option string) map[string]any {
	options := object.Words(object.Annotation(value, key))
	if slices.Contains(options, option) {
		return value
	}
	name, _, _ := strings.Cut(option, "=")
	options = slices.DeleteFunc(options, func(other string) bool { return strings.HasPrefix(other, name+"=") })
	return object.WithAnnotation(value, key, strings.Join(append(options, option), ","))
}

// checkLifetime warns of a Job that would run again, or never go away.
func (r *renaming) checkLifetime(j *job) {
	if own := strings.ToLower(j.Annotation(object.KeepOldAnnotation)); own != "" && own != "true" && own != "false" {
		r.report(j.Object, j.Object.Place(annotationField(object.KeepOldAnnotation)).Errorf(`is neither true nor false`).
			Curef(`write "true" or "false"`))
	}
	if j.ID.Kind != object.Job {
		return
	}
	switch ttl := object.Get(j.Value, "spec", ttlField); {
	case ttl == nil && r.keepsOld(j.Object):
		r.report(j.Object, j.Object.Place("spec").Warnf(diag.KeepOld, "old Jobs are kept and have no TTL, so they pile up").
			Curef("set %s, or delete them yourself", ttlField))
	case ttl != nil && !isHook(j.Object):
		r.report(j.Object, j.Object.Place("spec."+ttlField).Warnf(diag.TTL, "once the TTL has deleted this Job, the next apply runs it again").
			Curef("remove the TTL, or allow this if the Job is safe to repeat"))
	}
}

func annotationField(key string) string { return "metadata.annotations." + key }
