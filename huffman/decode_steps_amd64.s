//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func decodeSteps(r *bitReader, table *stepTable, meanings *stepMeaning, actions *[blockSymbols]action, cells *cell, n int, row, window uint64) (newN int, newRow uint64)
TEXT ·decodeSteps(SB), NOSPLIT, $0-80
	MOVQ r+0(FP), AX
	MOVQ bitReader_data(AX), SI
	MOVQ (bitReader_data+8)(AX), R13 // the record's length
	MOVQ bitReader_at(AX), DI
	MOVQ table+8(FP), R8
	MOVQ meanings+16(FP), R9
	MOVQ actions+24(FP), R10
	MOVQ cells+32(FP), R11
	MOVQ n+40(FP), R12
	MOVQ row+48(FP), BX
	MOVQ window+56(FP), DX

next:
	MOVQ DI, AX
	SHRQ $3, AX
	CMPQ R12, $const_blockSymbols
	JAE  done
	CMPQ AX, R13
	JA   done

	// The window still has the bits that pick the entry.
	SHRQ  $(64-const_stepTableBits), DX
	ORQ   BX, DX
	MOVL  (R8)(DX*4), R15
	TESTL R15, R15
	JZ    done

	// Load the window anew, and rotate the step's bits to its bottom.
	MOVQ   (SI)(AX*1), DX
	BSWAPQ DX
	MOVL   DI, CX
	ANDL   $7, CX
	SHLQ   CX, DX
	MOVL   R15, CX
	ROLQ   CX, DX
	ANDL   $63, CX
	ADDQ   CX, DI
	MOVL   R15, BX
	ANDL   $const_contextMask, BX

	SHRL   $const_symbolShift, R15
	IMUL3Q $stepMeaning__size, R15, R15
	MOVL   stepMeaning_mask(R9)(R15*1), AX
	ANDL   DX, AX
	ADDQ   AX, AX
	ADDQ   stepMeaning_base(R9)(R15*1), AX
	MOVQ   AX, (R10)(R12*8)
	INCQ   R12

	// A match's distance is no place, but a prefetch of any address does no harm.
	ANDL       $-2, AX
	PREFETCHT0 (R11)(AX*8)
	JMP        next

done:
	MOVQ r+0(FP), AX
	MOVQ DI, bitReader_at(AX)
	MOVQ R12, newN+64(FP)
	MOVQ BX, newRow+72(FP)
	RET
