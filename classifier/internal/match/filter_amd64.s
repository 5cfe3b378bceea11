//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// HASH stores the slots of the 16 grams of the block at this offset.
#define HASH(offset, slots) \
	VPOR    offset(SI)(AX*1), Y2, Y0     \
	VPOR    (offset+2)(SI)(AX*1), Y2, Y1 \
	VPMULLD Y4, Y0, Y0                   \
	VPMULLD Y4, Y1, Y1                   \
	VPSRLVD Y3, Y0, Y0                   \
	VPSRLVD Y3, Y1, Y1                   \
	VMOVDQU Y0, (slots)                  \
	VMOVDQU Y1, 32(slots)

// PROBE takes a closer look at a gram if the slot that was stored at this offset is in use.
#define PROBE(offset, closer, back) \
	MOVL offset(R10), BX \
	CMPB (DI)(BX*1), DX  \
	JNE  closer          \
back:

// CLOSER returns the place of the gram within the block if the slot has its tag, and otherwise goes back.
#define CLOSER(within, closer, back) \
closer:                               \
	MOVBLZX (DI)(BX*1), BX            \
	MOVL    within(SI)(AX*1), R9      \
	ORL     R8, R9                    \
	IMULL   $const_tagMultiplier, R9  \
	SHRL    $29, R9                   \
	BTL     R9, BX                    \
	JCC     back                      \
	ADDQ    $within, AX               \
	JMP     done

// func skipAVX2(f *filter, text []byte, from int) int
TEXT ·skipAVX2(SB), NOSPLIT, $256-48
	MOVQ         f+0(FP), BX
	MOVQ         text_base+8(FP), SI
	MOVQ         text_len+16(FP), CX
	SUBQ         $34, CX             // a block's grams reach this far
	MOVQ         from+32(FP), AX
	MOVQ         filter_slots(BX), DI
	VPBROADCASTD filter_fold(BX), Y2
	VPBROADCASTD filter_shift(BX), Y3
	VPBROADCASTD multiplier<>(SB), Y4
	MOVL         filter_fold(BX), R8
	XORL         DX, DX
	LEAQ         127(SP), R10
	ANDQ         $-128, R10          // the slots of this block; those of the next are at R10^64
	JMP          check

block:
	HASH(0, R10)

	// Slots that were just stored are slow to load, so hashing keeps a block ahead.
hashed:
	LEAQ 32(AX), R12
	MOVQ R10, R11
	XORQ $64, R11
	CMPQ R12, CX
	JGT  probe
	HASH(32, R11)

probe:
	PROBE(0, at0, past0)
	PROBE(32, at2, past2)
	PROBE(4, at4, past4)
	PROBE(36, at6, past6)
	PROBE(8, at8, past8)
	PROBE(40, at10, past10)
	PROBE(12, at12, past12)
	PROBE(44, at14, past14)
	PROBE(16, at16, past16)
	PROBE(48, at18, past18)
	PROBE(20, at20, past20)
	PROBE(52, at22, past22)
	PROBE(24, at24, past24)
	PROBE(56, at26, past26)
	PROBE(28, at28, past28)
	PROBE(60, at30, past30)
	MOVQ R12, AX
	MOVQ R11, R10
	CMPQ AX, CX
	JLE  hashed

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

	CLOSER(0, at0, past0)
	CLOSER(2, at2, past2)
	CLOSER(4, at4, past4)
	CLOSER(6, at6, past6)
	CLOSER(8, at8, past8)
	CLOSER(10, at10, past10)
	CLOSER(12, at12, past12)
	CLOSER(14, at14, past14)
	CLOSER(16, at16, past16)
	CLOSER(18, at18, past18)
	CLOSER(20, at20, past20)
	CLOSER(22, at22, past22)
	CLOSER(24, at24, past24)
	CLOSER(26, at26, past26)
	CLOSER(28, at28, past28)
	CLOSER(30, at30, past30)

DATA multiplier<>+0(SB)/4, $const_multiplier
GLOBL multiplier<>(SB), RODATA|NOPTR, $4
