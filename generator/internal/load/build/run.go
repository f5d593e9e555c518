package build

// Run runs a command of the repository's in its root, and reads the objects that it prints.
func (r *Repository) Run(command []string) Result {
	return Failed(r.Place(".").Errorf("%s is not run yet", command))
}
