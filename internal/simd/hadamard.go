package simd

// Hadamard applies the unscaled Walsh-Hadamard transform, in natural order, to x, whose length is a power of two.
func Hadamard[T float32 | float64](x []T) {
	const smallestKernel = 32
	if singles, ok := any(x).([]float32); ok && len(x) >= smallestKernel && len(x)&(len(x)-1) == 0 {
		active.hadamard(singles)
		return
	}
	hadamardGeneric(x)
}

func hadamardGeneric[T float32 | float64](x []T) {
	for span := 1; span < len(x); span *= 2 {
		for start := 0; start < len(x); start += 2 * span {
			low, high := x[start:start+span], x[start+span:start+2*span]
			for i, a := range low {
				low[i], high[i] = a+high[i], a-high[i]
			}
		}
	}
}
