package storage

import (
	"fmt"
	"strings"
)

// An address is the part of a remote path before the key: SCHEME://BUCKET, or SCHEME://ACCESS@BUCKET.
// The way of access is written in the path so that it can differ by bucket, and goes wherever the path goes, as to a worker.
type address struct {
	path         string // as it was written
	scheme, name string

	anonymous      bool
	requesterPays  bool
	billingProject string // which pays, in Google's store
}

func parseAddress(path string) (address, error) {
	scheme, name, found := strings.Cut(path, "://")
	access, afterAccess, hasAccess := strings.Cut(name, "@")
	if hasAccess {
		name = afterAccess
	}
	a := address{path: path, scheme: scheme, name: name}
	project, hasProject := strings.CutPrefix(access, "requester-pays:")
	switch {
	case !found:
		return a, fmt.Errorf("a slash is missing; write %s", strings.Replace(path, ":/", "://", 1))
	case scheme != "gs" && scheme != "s3":
		return a, fmt.Errorf("%s:// is not supported; give a local path, or one that starts with gs:// or s3://", scheme)
	case name == "" || strings.ContainsAny(name, "*?[{@"):
		return a, fmt.Errorf("the bucket must be named in full, as in %s://bucket/folder", scheme)
	case !hasAccess:
	case access == "anonymous":
		a.anonymous = true
	case scheme == "s3" && access == "requester-pays":
		a.requesterPays = true
	case scheme == "gs" && hasProject && project != "":
		a.requesterPays, a.billingProject = true, project
	default:
		return a, fmt.Errorf("what is before the @ is not a way of access; write %s, or %s", a.asAnonymous(), a.asRequesterPays())
	}
	return a, nil
}

func (a address) asAnonymous() string { return a.scheme + "://anonymous@" + a.name }

func (a address) asRequesterPays() string {
	if a.scheme == "gs" {
		return "gs://requester-pays:PROJECT@" + a.name
	}
	return "s3://requester-pays@" + a.name
}

// remedyForRefusal names the other ways of access too, since a store's refusal seldom says which it wants.
func (a address) remedyForRefusal() string {
	const checkCredentials = "check the credentials, and that they may list, read and write here"
	switch {
	case a.anonymous:
		return "leave out anonymous@ to use your credentials"
	case a.requesterPays:
		return checkCredentials
	}
	return fmt.Sprintf("%s; for a public bucket write %s, and for one that bills its readers %s", checkCredentials, a.asAnonymous(), a.asRequesterPays())
}

// withoutAccess returns a remote path without its way of access, which is no part of what the path names.
func withoutAccess(path string) string {
	root, key := Split(path)
	if a, err := parseAddress(root); err == nil {
		root = a.scheme + "://" + a.name
	}
	return Join(root, key)
}
