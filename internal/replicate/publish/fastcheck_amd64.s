//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// This is fastCheck.filter and fastCheck.advance, with X, Y and Z in the lanes of one register.
// The fourth lane holds whatever field comes next, and is masked off or kept.

// func fastCheckAVX2(how *fastCheck, toCheck *int32, rs *replica, positions *motion.Position, headings *motion.Heading, rows int, angles float64) int
TEXT ·fastCheckAVX2(SB), NOSPLIT, $0-64
	MOVQ         how+0(FP), AX
	VBROADCASTSD fastCheck_scale(AX), Y8
	MOVQ         fastCheck_limit(AX), R8
	MOVWLZX      fastCheck_shape(AX), R9
	MOVBQZX      fastCheck_faces(AX), R10
	NEGQ         R10                   // all ones if the entities face the way they move
	MOVQ         toCheck+8(FP), R11
	MOVQ         rs+16(FP), DI
	MOVQ         positions+24(FP), SI
	MOVQ         headings+32(FP), DX
	MOVQ         rows+40(FP), R12
	VMOVSD       angles+48(FP), X9
	VPXOR        X10, X10, X10
	VPCMPEQD     X11, X11, X11
	VPSRLDQ      $10, X11, X12         // the first three int16s
	VPSLLDQ      $12, X11, X13         // -1 in the fourth int32
	XORL         CX, CX                // the row
	XORL         R13, R13              // how many need a full check

row:
	PREFETCHT0 1024(DI)
	PREFETCHT0 768(SI)
	CMPW       replica_shape(DI), R9
	JNE        toCheck
	CMPW       replica_ticksUntilRecheck(DI), $0
	JEQ        toCheck
	TESTQ      DX, DX
	JEQ        position
	TESTQ      R10, replica_vel(DI)
	JNE        position
	VMULSD     (DX)(CX*8), X9, X0
	VCVTTSD2SIQ X0, AX
	CMPW       replica_heading(DI), AX
	JNE        toCheck

position:
	VBLENDPD    $7, (SI), Y10, Y0
	VMULPD      Y8, Y0, Y0
	VROUNDPD    $3, Y0, Y0              // the position in whole quanta
	VMOVUPD     replica_last(DI), Y1
	VBLENDPD    $7, Y1, Y10, Y2
	VSUBPD      Y2, Y0, Y2
	VCVTTPD2DQY Y2, X2                  // the step; what does not fit becomes the least int32
	VPANDN      replica_vel(DI), X13, X3
	VPTEST      X3, X3
	JEQ         resting
	VPTEST      X2, X2
	JEQ         toCheck
	VPSUBD      X3, X2, X2              // stepError
	VPMOVSXWD   replica_legError(DI), X4
	VPADDD      X2, X4, X4              // legError
	VPADDD      X13, X4, X4             // and ticksUntilRecheck, less one
	VPACKSSDW   X2, X4, X4
	VPAND       X12, X4, X5
	VPMADDWD    X5, X5, X5
	VMOVQ       X5, AX
	MOVL        AX, BX
	SHRQ        $32, AX
	ADDQ        BX, AX
	CMPQ        AX, R8
	JHI         toCheck
	VBLENDPD    $7, Y0, Y1, Y0
	VMOVUPD     Y0, replica_last(DI)
	VMOVDQU     X4, replica_legError(DI)

next:
	ADDQ $replica__size, DI
	ADDQ $24, SI
	INCQ CX
	CMPQ CX, R12
	JLT  row
	MOVQ R13, ret+56(FP)
	VZEROUPPER
	RET

resting:
	VPTEST X2, X2
	JEQ    next

toCheck:
	MOVL CX, (R11)(R13*4)
	INCQ R13
	JMP  next
