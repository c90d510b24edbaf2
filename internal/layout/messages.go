package layout

import (
	"fmt"

	"github.com/corpuspack/corpuspack/document"
	"github.com/corpuspack/corpuspack/huffman"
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

// CheckCodebook fails unless the packer, which is the folder's, is the pack's own.
func CheckCodebook(file *huffman.File, packer *huffman.Packer, folder string) error {
	if file.Fingerprint() != packer.Fingerprint() {
		return fmt.Errorf("its header names the codebook %v, and %s is %v; put the codebook that was written with it there",
			file.Fingerprint(), CodebookPath(folder), packer.Fingerprint())
	}
	return nil
}
