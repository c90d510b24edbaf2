package pipeline

import "github.com/corpuspack/corpuspack/transforms"

func (o Options) patternsStep() transforms.Step { return nil }

func (o Options) checkPatterns() error { return nil }
