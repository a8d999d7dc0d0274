// The workloads of compute.c, as one would write them in Go.
package main

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
)

func main() {}

type random uint32

func (r *random) next() uint32 {
	*r = *r*1664525 + 1013904223
	return uint32(*r >> 8)
}

//go:wasmexport hash
func hash(rounds uint32) uint64 {
	seed, data := random(1), make([]byte, 1<<14)
	for i := range data {
		data[i] = byte(seed.next())
	}
	for range rounds {
		sum := sha256.Sum256(data)
		copy(data, sum[:])
	}
	return binary.LittleEndian.Uint64(data)
}

//go:wasmexport matmul
func matmul(rounds uint32) uint64 {
	const n = 96
	seed, total := random(2), 0.0
	a, b, c := make([]float64, n*n), make([]float64, n*n), make([]float64, n*n)
	for i := range a {
		a[i], b[i] = float64(seed.next()%100)/8, float64(seed.next()%100)/8
	}
	for round := range rounds {
		for i := range n {
			for j := range n {
				sum := 0.0
				for k := range n {
					sum += a[i*n+k] * b[k*n+j]
				}
				c[i*n+j] = sum
			}
		}
		total += c[round%n]
	}
	return uint64(total)
}

//go:wasmexport sort
func sort(rounds uint32) (sum uint64) {
	seed, v := random(3), make([]uint32, 1<<14)
	for range rounds {
		for i := range v {
			v[i] = seed.next()
		}
		slices.Sort(v)
		sum += uint64(v[len(v)/3])
	}
	return sum
}

func fibonacci(n uint32) uint64 {
	if n < 2 {
		return uint64(n)
	}
	return fibonacci(n-1) + fibonacci(n-2)
}

//go:wasmexport recurse
func recurse(rounds uint32) (sum uint64) {
	for round := range rounds {
		sum += fibonacci(23 + round%3)
	}
	return sum
}

//go:wasmexport scan
func scan(rounds uint32) uint64 {
	const alphabet = "etaoin shrdlu ETAOIN cmfw, yp.\n7"
	seed, letters := random(4), make([]byte, 1<<16)
	for i := range letters {
		letters[i] = alphabet[seed.next()%32]
	}
	text, lines := string(letters), 0
	var counts [1 << 10]int
	for range rounds {
		for line := range strings.Lines(text) {
			lines++
			word := uint32(0)
			for _, c := range line {
				if unicode.IsLetter(c) || unicode.IsDigit(c) {
					word = word*31 + uint32(unicode.ToLower(c))
				} else if word != 0 {
					counts[word%uint32(len(counts))]++
					word = 0
				}
			}
		}
	}
	return uint64(lines + counts['e'])
}
