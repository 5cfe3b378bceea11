//go:build !purego

#include "textflag.h"

// By low nibble, the bytes that a comparison with the space misjudges: tab, caret and DEL.
DATA exceptions<>+0(SB)/8, $0x0101010101010001
DATA exceptions<>+8(SB)/8, $0x7f5e010101010901
GLOBL exceptions<>(SB), RODATA|NOPTR, $16

DATA space<>+0(SB)/1, $0x20
GLOBL space<>(SB), RODATA|NOPTR, $1

// COPY copies 32 bytes, and sets a bit of mask for each that needs a closer look.
#define COPY(offset, mask) \
	VMOVDQU   offset(SI), Y0 \
	VMOVDQU   Y0, offset(DI) \
	VPSHUFB   Y0, Y2, Y1     \
	VPCMPEQB  Y0, Y1, Y1     \
	VPCMPGTB  Y0, Y3, Y0     \
	VPXOR     Y0, Y1, Y0     \
	VPMOVMSKB Y0, mask

// SI reads raw, DI writes text, R11 is the start of text and R9 that of spans.
//
// func plainLinesAVX2(text []byte, raw []byte, spans []Span) (read, lines int)
TEXT ·plainLinesAVX2(SB), NOSPLIT, $0-88
	MOVQ text_base+0(FP), R11
	MOVQ text_len+8(FP), R13      // where the line begins in text
	LEAQ (R11)(R13*1), DI
	MOVQ raw_base+24(FP), SI
	MOVQ SI, R12                  // where it begins in raw
	MOVQ raw_len+32(FP), R8
	LEAQ -68(SI)(R8*1), R8        // no step may begin beyond this
	MOVQ spans_base+48(FP), R9
	MOVQ spans_len+56(FP), R10
	SUBQ $64, R10                 // nor with more lines than this
	XORL DX, DX                   // lines
	VBROADCASTI128 exceptions<>(SB), Y2
	VPBROADCASTB   space<>(SB), Y3

scan:
	CMPQ SI, R8
	JGT  done
	CMPQ DX, R10
	JGT  done
	COPY(0, CX)
	COPY(32, BX)
	SHLQ $32, BX
	ORQ  BX, CX
	JNZ  closer

next:
	ADDQ $64, SI
	ADDQ $64, DI
	JMP  scan

	// Line ends are copied too, so that the block need not be read again after one.
closer:
	TZCNTQ  CX, BX
	LEAQ    (DI)(BX*1), R14
	MOVWLZX (SI)(BX*1), AX
	CMPB    AX, $'\n'
	JEQ     ended
	CMPL    AX, $0x0a0d
	JNE     other
	CMPL    BX, $63
	JEQ     other
	BTRQ    BX, CX
	INCL    BX

ended:
	SUBQ  R11, R14
	MOVL  R13, (R9)(DX*8)
	MOVL  R14, 4(R9)(DX*8)
	INCQ  DX
	LEAQ  1(SI)(BX*1), R12
	LEAQ  1(DI)(BX*1), R13
	SUBQ  R11, R13
	BTRQ  BX, CX
	TESTQ CX, CX
	JNZ   closer
	JMP   next

	// From here on, SI and DI stand at the byte in question, and the next block begins after it.
other:
	ADDQ    BX, SI
	ADDQ    BX, DI
	MOVBLZX AX, AX
	CMPB    AX, $'\r'
	JNE     colour

carriage:
	CMPQ SI, R8
	JGT  done
	INCQ SI
	CMPB (SI), $'\r'
	JEQ  carriage
	CMPB (SI), $'\n'
	JNE  done
	MOVQ DI, R14
	INCQ SI
	MOVQ SI, R12
	SUBQ R11, R14
	MOVL R13, (R9)(DX*8)
	MOVL R14, 4(R9)(DX*8)
	MOVQ R14, R13
	INCQ DX
	JMP  scan

colour:
	CMPW (SI), $0x5b1b            // ESC [
	JNE  caret
	ADDQ $2, SI
	CMPB (SI), $'8'               // hidden text
	JEQ  done

parameters:
	CMPQ    SI, R8
	JGT     done
	MOVBLZX (SI), AX
	INCQ    SI
	CMPB    AX, $'m'
	JEQ     scan
	CMPB    AX, $'K'
	JEQ     scan
	SUBL    $'0', AX
	CMPL    AX, $(';'-'0')
	JBE     parameters
	JMP     done

caret:
	CMPB AX, $'^'
	JNE  letter

carets:
	CMPW (SI), $0x5b5e            // ^[
	JEQ  done
	MOVB $'^', (DI)
	INCQ SI
	INCQ DI
	CMPQ SI, R8
	JGT  done
	CMPB (SI), $'^'
	JEQ  carets
	JMP  scan

letter:
	SUBL    $0xc3, AX
	CMPL    AX, $(0xdf-0xc3)
	JHI     drawing
	MOVWLZX (SI), AX
	MOVW    AX, (DI)
	ANDL    $0xc000, AX
	CMPL    AX, $0x8000
	JNE     done
	ADDQ    $2, SI
	ADDQ    $2, DI
	JMP     scan

drawing:
	MOVL (SI), AX
	MOVL AX, (DI)
	ANDL $0xc0c0ff, AX
	CMPL AX, $0x8080e2
	JNE  done
	ADDQ $3, SI
	ADDQ $3, DI
	CMPQ SI, R8
	JGT  done
	CMPB (SI), $0xe2
	JEQ  drawing
	JMP  scan

done:
	SUBQ raw_base+24(FP), R12
	MOVQ R12, read+72(FP)
	MOVQ DX, lines+80(FP)
	VZEROUPPER
	RET
