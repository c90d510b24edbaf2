//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

func add(sum []float32, rows *[Group][]float32, scale float32) {
	if hasAVX2 {
		addAVX2(sum, rows, scale)
	} else {
		addGo(sum, rows, scale)
	}
}

func dots(products, query, matrix []float32) {
	if hasAVX2 {
		dotsAVX2(products, query, matrix)
	} else {
		dotsGo(products, query, matrix)
	}
}

//go:noescape
func addAVX2(sum []float32, rows *[Group][]float32, scale float32)

//go:noescape
func dotsAVX2(products, query, matrix []float32)
