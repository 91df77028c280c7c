//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// This is fastCheck.filter and fastCheck.advance, with X, Y and Z in the lanes of one register.
// The fourth lane holds whatever field comes next, and is masked off or kept.

// func fastCheckAVX2(how *fastCheck, toCheck *int32, rs *replica, ds *drift, positions *motion.Position, headings *motion.Heading, from, to int, angles float64) int
TEXT ·fastCheckAVX2(SB), NOSPLIT, $0-80
	MOVQ         how+0(FP), AX
	VBROADCASTSD fastCheck_scale(AX), Y8
	MOVQ         fastCheck_limit(AX), R8
	MOVWLZX      fastCheck_shape(AX), R9
	MOVBQZX      fastCheck_faces(AX), R10
	NEGQ         R10                   // all ones if the entities face the way they move
	VPBROADCASTD fastCheck_lead(AX), X14
	MOVQ         toCheck+8(FP), R11
	MOVQ         rs+16(FP), DI
	MOVQ         ds+24(FP), BX
	MOVQ         positions+32(FP), SI
	MOVQ         headings+40(FP), DX
	MOVQ         to+56(FP), R12
	VMOVSD       angles+64(FP), X9
	VPXOR        X10, X10, X10
	VPCMPEQD     X11, X11, X11
	VPSRLQ       $16, X11, X12         // three int16s of each four
	VPSLLDQ      $12, X11, X13         // -1 in the fourth int32
	MOVQ         from+48(FP), CX       // the row
	XORL         R13, R13              // how many need a full check

row:
	PREFETCHT0 3072(DI)
	PREFETCHT0 1024(BX)
	PREFETCHT0 1536(SI)
	CMPW       replica_shape(DI), R9
	JNE        toCheck
	CMPW       drift_ticksUntilRecheck(BX), $0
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
	VBLENDPD    $7, replica_last(DI), Y10, Y1
	VSUBPD      Y1, Y0, Y0
	VPMOVSXWD   drift_stepError(BX), X6
	VPSUBD      X11, X6, X6             // steps, plus one
	VPSHUFD     $0xff, X6, X7
	VCVTDQ2PD   X7, Y7
	VPANDN      replica_vel(DI), X13, X3
	VCVTDQ2PD   X3, Y1
	VMULPD      Y7, Y1, Y1
	VSUBPD      Y1, Y0, Y0
	VCVTTPD2DQY Y0, X2                  // legError; what does not fit becomes the least int32
	VPMOVSXWD   drift_legError(BX), X4
	VPSUBD      X4, X2, X5
	VPANDN      X5, X13, X5             // stepError
	VPTEST      X3, X3
	JEQ         resting
	VPADDD      X3, X5, X3              // the step
	VPTEST      X3, X3
	JEQ         toCheck
	VPMULLD     X14, X5, X7
	VPSRAD      $2, X7, X7
	VPADDD      X2, X7, X7              // the error that is ahead
	VPACKSSDW   X7, X2, X7
	VPAND       X12, X7, X7
	VPMADDWD    X7, X7, X7
	VPSRLQ      $32, X7, X3
	VPADDD      X3, X7, X7
	VPSRLDQ     $8, X7, X3
	VPMAXUD     X3, X7, X7
	VMOVD       X7, AX
	CMPQ        AX, R8
	JHI         toCheck
	VPADDD      X13, X4, X4             // ticksUntilRecheck, less one
	VPBLENDD    $8, X4, X2, X2
	VPBLENDD    $8, X6, X5, X5
	VPACKSSDW   X5, X2, X4
	VMOVDQU     X4, drift_legError(BX)

next:
	ADDQ $replica__size, DI
	ADDQ $drift__size, BX
	ADDQ $24, SI
	INCQ CX
	CMPQ CX, R12
	JLT  row
	MOVQ R13, ret+72(FP)
	VZEROUPPER
	RET

resting:
	VPTEST X5, X5
	JEQ    next

toCheck:
	MOVL CX, (R11)(R13*4)
	INCQ R13
	JMP  next
