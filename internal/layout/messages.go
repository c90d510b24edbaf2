package layout

import (
	"fmt"

	"github.com/corpuspack/corpuspack/document"
)

// Remedies that end messages.
const (
	ForceOrMove = "pass --force to replace it, or choose another --output"
	RestoreFile = "restore the file, or run the job again with --force"
)

// AllSkipped starts the error of a job that has skipped all its text. The first skip follows.
const AllSkipped = "no document with any text is left, and the first that was skipped is"

// UnreadWarning words the loss of attributes such as LOWER from a file.
func UnreadWarning(path string, unread []document.Attr) string {
	return fmt.Sprintf("%s: %s left out; spaCy does not load such columns, but works them out from the text", path, document.JoinAttrs(unread))
}
