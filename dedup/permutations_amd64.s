//go:build !purego

#include "textflag.h"

// PERMUTE applies four functions to the shingle in Y12, whose high half is in Y13. It keeps the least values and the most.
// AVX2 multiplies only 32 bits by 32, and has no minimum of 64-bit integers. But the values are
// below 2^62, and those are in the same order when their bits are taken for floating-point numbers.
#define PERMUTE(a, aHigh, b, least, most) \
	VPMULUDQ aHigh, Y12, Y10; \
	VPMULUDQ a, Y13, Y11;     \
	VPADDQ   Y10, Y11, Y10;   \
	VPSLLQ   $32, Y10, Y10;   \
	VPMULUDQ a, Y12, Y11;     \
	VPADDQ   b, Y11, Y11;     \
	VPADDQ   Y10, Y11, Y10;   \
	VPSRLQ   $61, Y10, Y11;   \
	VPAND    Y14, Y10, Y10;   \
	VPADDQ   Y10, Y11, Y10;   \
	VMINPD   Y10, least, least; \
	VMAXPD   Y10, most, most

// func lowerAVX2(least *[8]uint64, p *permutationGroup, shingles []uint64) (isExact bool)
TEXT ·lowerAVX2(SB), NOSPLIT, $0-41
	MOVQ     least+0(FP), DI
	MOVQ     p+8(FP), DX
	MOVQ     shingles_base+16(FP), SI
	MOVQ     shingles_len+24(FP), CX
	VPCMPEQQ Y14, Y14, Y14
	VPSRLQ   $3, Y14, Y14              // the prime
	VMOVDQU  0(DX), Y0
	VMOVDQU  32(DX), Y1
	VPSRLQ   $32, Y0, Y2
	VPSRLQ   $32, Y1, Y3
	VMOVDQU  64(DX), Y4
	VMOVDQU  96(DX), Y5
	VMOVDQU  0(DI), Y6
	VMOVDQU  32(DI), Y7
	VPXOR    Y8, Y8, Y8
	VPXOR    Y9, Y9, Y9

shingle:
	VPBROADCASTD 0(SI), Y12
	VPBROADCASTD 4(SI), Y13
	PERMUTE(Y0, Y2, Y4, Y6, Y8)
	PERMUTE(Y1, Y3, Y5, Y7, Y9)
	ADDQ         $8, SI
	DECQ         CX
	JNZ          shingle

	VMOVDQU   Y6, 0(DI)
	VMOVDQU   Y7, 32(DI)
	VMAXPD    Y8, Y9, Y8
	VPCMPGTQ  Y8, Y14, Y8
	VMOVMSKPD Y8, AX
	CMPL      AX, $15
	SETEQ     isExact+40(FP)
	VZEROUPPER
	RET
