package model

import "unsafe"

// These loops run for every token. They take eight floats at a time, because in
// WebAssembly a turn of a loop costs more than the arithmetic in it.

// scaleLevels sets row to the signed levels times step.
func scaleLevels(row []float32, levels []byte, step float32) {
	for i := 0; i < len(levels); i += 8 {
		r, l := (*[8]float32)(row[i:]), (*[8]byte)(levels[i:])
		r[0] = float32(int8(l[0])) * step
		r[1] = float32(int8(l[1])) * step
		r[2] = float32(int8(l[2])) * step
		r[3] = float32(int8(l[3])) * step
		r[4] = float32(int8(l[4])) * step
		r[5] = float32(int8(l[5])) * step
		r[6] = float32(int8(l[6])) * step
		r[7] = float32(int8(l[7])) * step
	}
}

func addRow(sum, row []float32) {
	for i := 0; i < len(row); i += 8 {
		s, r := (*[8]float32)(sum[i:]), (*[8]float32)(row[i:])
		s[0] += r[0]
		s[1] += r[1]
		s[2] += r[2]
		s[3] += r[3]
		s[4] += r[4]
		s[5] += r[5]
		s[6] += r[6]
		s[7] += r[7]
	}
}

// bytesOf returns the memory of floats, which in WebAssembly is little-endian.
func bytesOf(floats []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(floats))), 4*len(floats))
}
