package huffman

var Tune = map[string]int{}

func tune(name string, usual int) int {
	if v, ok := Tune[name]; ok {
		return v
	}
	return usual
}
