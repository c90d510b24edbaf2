//go:build !amd64 || purego

package tokenizer

func classify(classes []byteClasses, text []byte) { classifyGo(classes, text) }
