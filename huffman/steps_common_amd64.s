//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define DATA SI
#define AT DI
#define LAST_BIT R13
#define READER R8
#define MEANINGS R9
#define OUT R10
#define CELLS R11
#define N R12
#define MAX_N R14
#define ENTRY R15
#define ROW BX
#define WINDOW DX

// func takeSteps(s *stepReader, c *stepCursor, window uint64)
TEXT ·takeSteps(SB), NOSPLIT, $0-24
	MOVQ s+0(FP), READER
	MOVQ stepReader_meanings(READER), MEANINGS
	MOVQ c+8(FP), CX
	MOVQ stepCursor_bitReader(CX), AX
	MOVQ bitReader_data(AX), DATA
	MOVQ (bitReader_data+8)(AX), LAST_BIT
	LEAQ 7(LAST_BIT*8), LAST_BIT
	MOVQ bitReader_at(AX), AT
	MOVQ stepCursor_symbols(CX), OUT
	MOVQ (stepCursor_symbols+8)(CX), N
	MOVQ (stepCursor_symbols+16)(CX), MAX_N
	SUBQ $const_longMatch, MAX_N
	MOVQ stepCursor_cells(CX), CELLS
	MOVL stepCursor_context(CX), ROW
	SHLL $const_stepTableBits, ROW
	MOVQ window+16(FP), WINDOW
	PCALIGN $32

next:
	CMPQ N, MAX_N
	JG   done
	CMPQ AT, LAST_BIT
	JA   done

	SHRQ  $(64-const_stepTableBits), WINDOW
	ORQ   ROW, WINDOW
	MOVL  stepReader_table(READER)(WINDOW*4), ENTRY
	TESTL ENTRY, ENTRY
	JZ    done

	// Load the window anew, and rotate the step's bits to its bottom.
	MOVQ   AT, AX
	SHRQ   $3, AX
	MOVQ   (DATA)(AX*1), WINDOW
	BSWAPQ WINDOW
	MOVL   AT, CX
	ANDL   $7, CX
	SHLQ   CX, WINDOW
	MOVL   ENTRY, CX
	ROLQ   CX, WINDOW

	// The value goes to AX, and the symbol to CX.
	SHRL  $const_symbolShift, CX
	MOVL  stepMeaning_mask(MEANINGS)(CX*8), AX
	ANDL  WINDOW, AX
	ADDL  AX, AX
	ADDL  stepMeaning_base(MEANINGS)(CX*8), AX
	TESTL $const_notEntry, ENTRY
	JNZ   other

	MOVL       AX, (OUT)(N*4)
	INCQ       N
	PREFETCHT0 (CELLS)(AX*8)

taken:
	MOVL ENTRY, ROW
	ANDL $const_contextMask, ROW
	ANDL $63, ENTRY
	ADDQ ENTRY, AT
	JMP  next

other:
	ADDQ    stepReader_lengths(READER), CX
	MOVBLZX (CX), CX
	TESTL   CX, CX
	JZ      spelled

	// A match: AX becomes where it starts, and ROW is free once it is known to be valid.
	SHRL $1, AX
	NEGQ AX
	ADDQ N, AX
	JL   done
	MOVL ENTRY, ROW
	SHRL $const_symbolShift, ROW
	XORL (OUT)(AX*4), ROW
	ANDL $1, ROW
	XORL (OUT)(AX*4), ROW
	MOVL ROW, (OUT)(N*4)
	MOVL 4(OUT)(AX*4), ROW
	MOVL ROW, 4(OUT)(N*4)
	MOVL 8(OUT)(AX*4), ROW
	MOVL ROW, 8(OUT)(N*4)
	ADDQ CX, N
	JMP  taken

spelled:
	MOVQ c+8(FP), CX
	ADDL stepCursor_nextSpelled(CX), AX
	ADDL $2, stepCursor_nextSpelled(CX)
	MOVL AX, (OUT)(N*4)
	INCQ N
	JMP  taken

done:
	MOVQ c+8(FP), CX
	MOVQ stepCursor_bitReader(CX), AX
	MOVQ AT, bitReader_at(AX)
	MOVQ N, (stepCursor_symbols+8)(CX)
	SHRL $const_stepTableBits, ROW
	MOVL ROW, stepCursor_context(CX)
	RET
