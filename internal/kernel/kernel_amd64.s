//go:build !purego

#include "textflag.h"

// ADD_ROWS adds the values at index AX of the four rows, times scale, to the sum's.
#define ADD_ROWS(MOV, MUL, ADD, scale, sum, a, b, c, d) \
	MUL (R8)(AX*4), scale, a;  \
	MUL (R9)(AX*4), scale, b;  \
	MUL (R10)(AX*4), scale, c; \
	MUL (R11)(AX*4), scale, d; \
	ADD (DI)(AX*4), a, sum;    \
	ADD b, sum, sum;           \
	ADD c, sum, sum;           \
	ADD d, sum, sum;           \
	MOV sum, (DI)(AX*4)

// func addAVX2(sum []float32, rows *[4][]float32, scale float32)
TEXT ·addAVX2(SB), NOSPLIT, $0-36
	MOVQ         sum_base+0(FP), DI
	MOVQ         sum_len+8(FP), CX
	MOVQ         rows+24(FP), SI
	VBROADCASTSS scale+32(FP), Y0
	MOVQ         0(SI), R8
	MOVQ         24(SI), R9
	MOVQ         48(SI), R10
	MOVQ         72(SI), R11
	MOVQ         CX, DX
	ANDQ         $-8, DX
	XORQ         AX, AX

by8:
	CMPQ AX, DX
	JGE  by1
	ADD_ROWS(VMOVUPS, VMULPS, VADDPS, Y0, Y1, Y2, Y3, Y4, Y5)
	ADDQ $8, AX
	JMP  by8

by1:
	CMPQ AX, CX
	JGE  done
	ADD_ROWS(VMOVSS, VMULSS, VADDSS, X0, X1, X2, X3, X4, X5)
	INCQ AX
	JMP  by1

done:
	VZEROUPPER
	RET

// A search waits on memory, and the processor's own prefetching stops at each page.
#define AHEAD 2048

// func dotsAVX2(products, query, matrix []float32)
TEXT ·dotsAVX2(SB), NOSPLIT, $0-72
	MOVQ products_base+0(FP), DI
	MOVQ products_len+8(FP), R8
	MOVQ query_base+24(FP), BX
	MOVQ query_len+32(FP), CX
	MOVQ matrix_base+48(FP), SI
	MOVQ CX, R9
	ANDQ $-32, R9
	MOVQ CX, R10
	ANDQ $-8, R10

row:
	DECQ   R8
	JL     done
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3
	XORQ   AX, AX

by32:
	CMPQ        AX, R9
	JGE         by8
	PREFETCHT0  AHEAD(SI)(AX*4)
	PREFETCHT0  (AHEAD+64)(SI)(AX*4)
	VMOVUPS     (SI)(AX*4), Y4
	VMOVUPS     32(SI)(AX*4), Y5
	VMOVUPS     64(SI)(AX*4), Y6
	VMOVUPS     96(SI)(AX*4), Y7
	VFMADD231PS (BX)(AX*4), Y4, Y0
	VFMADD231PS 32(BX)(AX*4), Y5, Y1
	VFMADD231PS 64(BX)(AX*4), Y6, Y2
	VFMADD231PS 96(BX)(AX*4), Y7, Y3
	ADDQ        $32, AX
	JMP         by32

by8:
	CMPQ        AX, R10
	JGE         fold
	PREFETCHT0  AHEAD(SI)(AX*4)
	VMOVUPS     (SI)(AX*4), Y4
	VFMADD231PS (BX)(AX*4), Y4, Y0
	ADDQ        $8, AX
	JMP         by8

fold:
	VADDPS       Y1, Y0, Y0
	VADDPS       Y3, Y2, Y2
	VADDPS       Y2, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDPS       X1, X0, X0
	VMOVHLPS     X0, X0, X1
	VADDPS       X1, X0, X0
	VMOVSHDUP    X0, X1
	VADDSS       X1, X0, X0

by1:
	CMPQ        AX, CX
	JGE         store
	VMOVSS      (SI)(AX*4), X4
	VFMADD231SS (BX)(AX*4), X4, X0
	INCQ        AX
	JMP         by1

store:
	VMOVSS X0, (DI)
	ADDQ   $4, DI
	LEAQ   (SI)(CX*4), SI
	JMP    row

done:
	VZEROUPPER
	RET
