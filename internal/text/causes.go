package text

// Causes undoes errors.Join, so that each error can have a line of its own.
func Causes(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	var all []error
	for _, cause := range joined.Unwrap() {
		all = append(all, Causes(cause)...)
	}
	return all
}
