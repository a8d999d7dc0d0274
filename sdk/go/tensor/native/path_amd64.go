package native

func fastPaths() (paths []Path) {
	// Bits of CPUID's leaves 1 and 7, and of the state that the system saves.
	const (
		fma, xsave, avx                   = 1 << 12, 1 << 27, 1 << 28
		avx2, avx512F, avx512DQ, avx512VL = 1 << 5, 1 << 16, 1 << 17, 1 << 31
		vnni                              = 1 << 11
		savesAVX, savesAVX512             = 0x06, 0xe6
	)
	has := func(bits, wanted uint32) bool { return bits&wanted == wanted }
	leaves, _, _ := cpuid(0)
	_, _, basic := cpuid(1)
	if leaves < 7 || !has(basic, fma|xsave|avx) {
		return nil
	}
	_, extended, further := cpuid(7)
	if has(savedState(), savesAVX512) && has(extended, avx512F|avx512DQ|avx512VL) && has(further, vnni) {
		paths = append(paths, Path{"avx512", &kernels{
			64, 32, false, largestAVX512, quantizeAVX512, tileAVX512, geluAVX512,
			productAVX512, softmaxAVX512, addAVX512, centerAVX512, rescaleAVX512,
		}})
	}
	if has(savedState(), savesAVX) && has(extended, avx2) {
		paths = append(paths, Path{"avx2", &kernels{
			16, 16, true, largestAVX2, quantizeAVX2, tileAVX2, geluAVX2,
			productAVX2, softmaxAVX2, addAVX2, centerAVX2, rescaleAVX2,
		}})
	}
	return paths
}
