//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// PROBE leaves the loop if the slot that was stored at this offset is in use.
#define PROBE(offset, found) \
	MOVL offset(SP), BX  \
	CMPB (DI)(BX*1), DX  \
	JNE  found

// FOUND returns the place of a gram within the block.
#define FOUND(label, within) \
label:               \
	ADDQ $within, AX \
	JMP  done

// func skipAVX2(f *filter, text []byte, from int) int
TEXT ·skipAVX2(SB), NOSPLIT, $64-48
	MOVQ         f+0(FP), BX
	MOVQ         text_base+8(FP), SI
	MOVQ         text_len+16(FP), CX
	SUBQ         $34, CX             // a block's grams reach this far
	MOVQ         from+32(FP), AX
	MOVQ         filter_slots(BX), DI
	VPBROADCASTD filter_fold(BX), Y2
	VPBROADCASTD filter_shift(BX), Y3
	VPBROADCASTD multiplier<>(SB), Y4
	XORL         DX, DX
	JMP          check

block:
	VPOR    0(SI)(AX*1), Y2, Y0
	VPOR    2(SI)(AX*1), Y2, Y1
	VPMULLD Y4, Y0, Y0
	VPMULLD Y4, Y1, Y1
	VPSRLVD Y3, Y0, Y0
	VPSRLVD Y3, Y1, Y1
	VMOVDQU Y0, 0(SP)
	VMOVDQU Y1, 32(SP)
	PROBE(0, done)
	PROBE(32, at2)
	PROBE(4, at4)
	PROBE(36, at6)
	PROBE(8, at8)
	PROBE(40, at10)
	PROBE(12, at12)
	PROBE(44, at14)
	PROBE(16, at16)
	PROBE(48, at18)
	PROBE(20, at20)
	PROBE(52, at22)
	PROBE(24, at24)
	PROBE(56, at26)
	PROBE(28, at28)
	PROBE(60, at30)
	ADDQ    $32, AX

check:
	CMPQ AX, CX
	JLE  block

	// The last block may reach past the text, as long as it stays on the same page of memory.
	LEAQ 31(CX), BX
	CMPQ AX, BX
	JGT  done
	LEAQ (SI)(AX*1), BX
	ANDL $4095, BX
	CMPL BX, $(4096-34)
	JLE  block

done:
	MOVQ AX, ret+40(FP)
	VZEROUPPER
	RET

	FOUND(at2, 2)
	FOUND(at4, 4)
	FOUND(at6, 6)
	FOUND(at8, 8)
	FOUND(at10, 10)
	FOUND(at12, 12)
	FOUND(at14, 14)
	FOUND(at16, 16)
	FOUND(at18, 18)
	FOUND(at20, 20)
	FOUND(at22, 22)
	FOUND(at24, 24)
	FOUND(at26, 26)
	FOUND(at28, 28)
	FOUND(at30, 30)

DATA multiplier<>+0(SB)/4, $const_multiplier
GLOBL multiplier<>(SB), RODATA|NOPTR, $4
