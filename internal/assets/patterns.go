package assets

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/corpuspack/corpuspack/internal/storage"
	"github.com/corpuspack/corpuspack/matcher"
)

// maxPatternsBytes is for a corpus that was named by mistake. It is enough for several million phrases.
const maxPatternsBytes = 500_000_000

// Patterns reads a file or a stream of patterns, and returns them with the fingerprint of its bytes.
func Patterns(ctx context.Context, path string) (patterns *matcher.Patterns, fingerprint string, err error) {
	const remedy = "give the path of a JSON Lines file of patterns"
	in, _, err := storage.Open(ctx, path)
	if err != nil {
		return nil, "", fmt.Errorf("%w; %s", err, remedy)
	}
	defer func() { _ = in.Close() }() // it was only read
	file, err := io.ReadAll(io.LimitReader(in, maxPatternsBytes+1))
	if err != nil {
		return nil, "", fmt.Errorf("%w; %s", err, remedy)
	} else if len(file) > maxPatternsBytes {
		return nil, "", fmt.Errorf("%s: the file has over 500 MB; %s, or divide it", path, remedy)
	}
	if patterns, err = matcher.Parse(file); err != nil {
		return nil, "", fmt.Errorf("%s: %w", path, err)
	}
	return patterns, fmt.Sprintf("%.16x", sha256.Sum256(file)), nil
}
