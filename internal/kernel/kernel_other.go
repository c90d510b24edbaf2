//go:build !amd64 || purego

package kernel

func add(sum []float32, rows *[Group][]float32, scale float32) { addGo(sum, rows, scale) }

func dots(products, query, matrix []float32) { dotsGo(products, query, matrix) }
