//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func makeKeysBMI(c *chunker, blocks []blockEnds, found []chunk, buckets []cacheBucket) (longs int)
//
// Places are counted from the window's start. Here and below, the shifts rely on the sizes of
// a chunkKey (16 bytes), a chunk (32) and a cacheBucket (64), and on spaceFollows being the top bit.
TEXT ·makeKeysBMI(SB), NOSPLIT, $24-88
	MOVQ c+0(FP), SI
	MOVQ blocks_base+8(FP), AX
	MOVQ AX, block-8(SP)
	MOVQ blocks_len+16(FP), AX
	SHLQ $6, AX
	MOVQ AX, limit-16(SP)
	MOVQ buckets_len+64(FP), AX
	DECQ AX
	MOVQ AX, mask-24(SP)
	MOVQ found_base+32(FP), DI
	MOVQ chunker_start(SI), R8
	SUBQ chunker_at(SI), R8    // the next chunk's start
	XORL R9, R9                // the block's start
	XORL R12, R12              // long chunks so far
	LEAQ ·keyMasks(SB), R13

block:
	MOVQ  block-8(SP), AX
	MOVQ  blockEnds_ends(AX), R10
	MOVQ  blockEnds_flags(AX), R11
	ADDQ  $blockEnds__size, block-8(SP)
	TESTQ R10, R10
	JZ    blockDone

chunk:
	TZCNTQ R10, BX
	SHRXQ  BX, R11, CX
	ANDL   $1, CX              // a space follows
	ADDQ   R9, BX              // the end
	MOVQ   chunker_at(SI), AX
	LEAL   (AX)(R8*1), DX
	MOVL   DX, chunk_start(DI)
	ADDL   BX, AX
	MOVL   AX, chunk_end(DI)
	RORXL  $1, CX, AX
	MOVL   AX, chunk_space(DI)
	MOVQ   BX, R15
	SUBQ   R8, R15             // the length
	CMPQ   R15, $const_maxInlineChunk
	JA     long

	MOVQ       (chunker_window+const_margin)(SI)(R8*1), AX
	MOVQ       (chunker_window+const_margin+8)(SI)(R8*1), DX
	SHLQ       $4, R15
	ANDQ       chunkKey_lo(R13)(R15*1), AX
	ANDQ       chunkKey_hi(R13)(R15*1), DX
	SHLQ       $52, R15
	ORQ        R15, DX
	MOVQ       AX, (chunk_key+chunkKey_lo)(DI)
	MOVQ       DX, (chunk_key+chunkKey_hi)(DI)
	XORQ       ·hashSeeds+0(SB), AX
	XORQ       ·hashSeeds+8(SB), DX
	MULQ       DX
	XORL       DX, AX
	MOVL       AX, chunk_hash(DI)
	ANDQ       mask-24(SP), AX
	SHLQ       $6, AX
	ADDQ       buckets_base+56(FP), AX
	PREFETCHT0 (AX)

chunkDone:
	LEAQ  (BX)(CX*1), R8
	ADDQ  $chunk__size, DI
	BLSRQ R10, R10
	JNZ   chunk

blockDone:
	ADDQ $64, R9
	CMPQ R9, limit-16(SP)
	JB   block
	ADDQ chunker_at(SI), R8
	MOVQ R8, chunker_start(SI)
	MOVQ R12, longs+80(FP)
	RET

long:
	MOVQ DI, AX
	SUBQ found_base+32(FP), AX
	SHRQ $5, AX
	MOVW AX, chunker_longs(SI)(R12*2)
	INCQ R12
	JMP  chunkDone

// func copyHitsAVX2(dst []token, chunks []chunk, buckets []cacheBucket) (tokens, hits int)
TEXT ·copyHitsAVX2(SB), NOSPLIT, $0-88
	MOVQ dst_base+0(FP), DI
	MOVQ chunks_base+24(FP), SI
	MOVQ chunks_len+32(FP), CX
	MOVQ buckets_base+48(FP), R8
	MOVQ buckets_len+56(FP), R9
	DECQ R9
	SHLQ $5, CX
	ADDQ SI, CX
	JMP  more

chunk:
	MOVL    chunk_hash(SI), AX
	ANDQ    R9, AX
	SHLQ    $6, AX
	ADDQ    R8, AX
	VMOVDQU chunk_key(SI), X0
	VPXOR   cacheEntry_key(AX), X0, X1
	VPTEST  X1, X1
	JNZ     second

found:
	MOVL    cacheEntry_count(AX), BX
	TESTL   BX, BX
	JZ      done
	VMOVDQU cacheEntry_tokens(AX), X1 // with the count, which the next chunk's tokens overwrite
	VMOVDQU X1, (DI)
	LEAQ    (DI)(BX*4), DI
	MOVL    (cacheEntry_tokens-4)(AX)(BX*4), DX
	ORL     chunk_space(SI), DX
	MOVL    DX, -4(DI)
	ADDQ    $chunk__size, SI

more:
	CMPQ SI, CX
	JB   chunk

done:
	VZEROUPPER
	SUBQ dst_base+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, tokens+72(FP)
	SUBQ chunks_base+24(FP), SI
	SHRQ $5, SI
	MOVQ SI, hits+80(FP)
	RET

second:
	VPXOR   (cacheEntry__size+cacheEntry_key)(AX), X0, X1
	VPTEST  X1, X1
	JNZ     done
	VMOVDQU (AX), Y2
	VMOVDQU cacheEntry__size(AX), Y3
	VMOVDQU Y3, (AX)
	VMOVDQU Y2, cacheEntry__size(AX)
	JMP     found

// func prefetch(bucket *cacheBucket)
TEXT ·prefetch(SB), NOSPLIT, $0-8
	MOVQ       bucket+0(FP), AX
	PREFETCHT0 (AX)
	RET
