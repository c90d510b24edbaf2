// Package ballast keeps the garbage collector from running while the command starts.
//
// Beam and the cloud clients make some megabytes of descriptors before main, and Go would collect a heap that small a dozen
// times. The ballast counts as live, so the first collection comes later. It is never touched, so it takes no memory itself.
// The package imports nothing, which makes it one of the first to be initialized.
package ballast

var ballast []byte //nolint:unused // it only has to be live

func init() { ballast = make([]byte, 32<<20) }
