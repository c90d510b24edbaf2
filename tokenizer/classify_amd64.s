//go:build !purego

#include "textflag.h"

#define SPLAT(value, Y) \
	MOVL $value, AX; \
	VMOVD AX, X0; \
	VPBROADCASTB X0, Y

// BETWEEN sets the bytes of out whose bytes in Y0 are from low to low+span.
#define BETWEEN(low, span, out) \
	VPSUBB low, Y0, Y3; \
	VPMINUB span, Y3, out; \
	VPCMPEQB Y3, out, out

#define STORE(Y, offset) \
	VPMOVMSKB Y, AX; \
	MOVL AX, offset(DI)

// HALF classifies 32 bytes, into one half of each of a block's three words.
#define HALF(from, to) \
	VMOVDQU from(SI), Y0; \
	VPCMPEQB Y8, Y0, Y1; \
	STORE(Y1, to); \
	BETWEEN(Y9, Y13, Y1); \
	BETWEEN(Y10, Y13, Y2); \
	VPOR Y1, Y2, Y1; \
	STORE(Y1, (8+to)); \
	VPCMPEQB Y11, Y0, Y1; \
	BETWEEN(Y12, Y14, Y2); \
	VPOR Y1, Y2, Y1; \
	STORE(Y1, (16+to))

// func classifyAVX2(classes []byteClasses, text []byte)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-48
	MOVQ classes_base+0(FP), DI
	MOVQ classes_len+8(FP), CX
	MOVQ text_base+24(FP), SI
	SPLAT(0x20, Y8)
	SPLAT(0x09, Y9)
	SPLAT(0x1C, Y10)
	SPLAT(0xC2, Y11)
	SPLAT(0xE1, Y12)
	SPLAT(4, Y13)
	SPLAT(2, Y14)

block:
	DECQ CX
	JS   done
	HALF(0, 0)
	HALF(32, 4)
	ADDQ $64, SI
	ADDQ $24, DI
	JMP  block

done:
	VZEROUPPER
	RET
