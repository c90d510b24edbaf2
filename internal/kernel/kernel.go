// Package kernel has the two loops in which vector arithmetic spends its time.
// Each has an AVX2 form, and a twin in Go for other processors and the purego build tag.
package kernel

// Group is how many rows [Add] takes at once.
const Group = 4

// Add adds each row times scale to sum, in order. It rounds after every product
// and every sum, so the bits are the same on any processor.
func Add(sum []float32, rows *[Group][]float32, scale float32) {
	if min(len(rows[0]), len(rows[1]), len(rows[2]), len(rows[3])) < len(sum) {
		panic("kernel.Add: a row is shorter than the sum")
	}
	add(sum, rows, scale)
}

// Dots sets each of products to the dot product of query and the next row of a
// matrix of its width. The last bits depend on the processor.
func Dots(products, query, matrix []float32) {
	dots(products, query, matrix[:len(products)*len(query)])
}

func addGo(sum []float32, rows *[Group][]float32, scale float32) {
	a, b, c, d := rows[0][:len(sum)], rows[1][:len(sum)], rows[2][:len(sum)], rows[3][:len(sum)]
	for i := range sum {
		// The conversions forbid fusing a product with the sum.
		sum[i] = sum[i] + float32(a[i]*scale) + float32(b[i]*scale) + float32(c[i]*scale) + float32(d[i]*scale)
	}
}

func dotsGo(products, query, matrix []float32) {
	for n := range products {
		var a, b, c, d float32
		q, row := query, matrix[n*len(query):]
		for ; len(q) >= 4 && len(row) >= 4; q, row = q[4:], row[4:] {
			a, b, c, d = a+q[0]*row[0], b+q[1]*row[1], c+q[2]*row[2], d+q[3]*row[3]
		}
		for i := range q {
			a += q[i] * row[i]
		}
		products[n] = (a + b) + (c + d)
	}
}
