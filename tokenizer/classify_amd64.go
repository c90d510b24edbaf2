//go:build !purego

package tokenizer

import "golang.org/x/sys/cpu"

func classify(classes []byteClasses, text []byte) {
	if cpu.X86.HasAVX2 {
		classifyAVX2(classes, text[:len(classes)*blockBytes])
	} else {
		classifyGo(classes, text)
	}
}

//go:noescape
func classifyAVX2(classes []byteClasses, text []byte)
