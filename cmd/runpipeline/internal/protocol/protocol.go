// Package protocol is how the binary talks to the Python package: the tokenizer's requests and answers,
// and the blocks in which documents travel. docs/protocol.md specifies it.
package protocol

import "fmt"

// Version is that of the protocol. A change that an earlier package could not read needs a new one, beside the old.
const Version = "1"

// Variable is the environment variable in which a program names the version that it speaks.
const Variable = "CORPUSPACK_PROTOCOL"

// Check returns an error unless this build speaks the version.
func Check(version string) error {
	if version == Version {
		return nil
	}
	if version == "" {
		return fmt.Errorf("the caller has not named its protocol; set %s=%s", Variable, Version)
	}
	return fmt.Errorf("the Python package speaks protocol %.20q, and this runpipeline only %q; install both from one release", version, Version)
}
