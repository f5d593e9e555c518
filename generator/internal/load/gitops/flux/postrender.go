package flux

// postRender passes a release's objects through its post-renderers, and sets its common metadata.
func (b *builder) postRender(spec releaseSpec) {
	if len(spec.PostRenderers) > 0 {
		b.warnf("spec.postRenderers", "is built without its post-renderers").Curef("allow this")
	}
	for i, o := range b.app.Objects {
		b.app.Objects[i] = spec.CommonMetadata.on(o, verbatim)
	}
}
