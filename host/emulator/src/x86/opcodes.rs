//! Vector opcodes, each with its mnemonic. Lanes are unsigned words or f32 unless a name says otherwise.

use super::Form::{self, *};
use super::Opcode;

const fn opcode(form: Form, prefix: u8, map: u8, byte: u8) -> Opcode {
    Opcode { form, prefix, map, byte, has_quadwords: false, immediate: None }
}

const fn quadwords(form: Form, prefix: u8, map: u8, byte: u8) -> Opcode {
    Opcode { has_quadwords: true, ..opcode(form, prefix, map, byte) }
}

pub const LOAD: Opcode = opcode(Unary, 0, 1, 0x10); // vmovups
pub const STORE: Opcode = opcode(Narrowing, 0, 1, 0x11); // vmovups
pub const BROADCAST: Opcode = opcode(Widening, 1, 2, 0x58); // vpbroadcastd
pub const BROADCAST_BYTE: Opcode = opcode(Widening, 1, 2, 0x78); // vpbroadcastb
pub const BROADCAST_QUAD: Opcode = opcode(Unary, 1, 2, 0x1a); // vbroadcastf128
pub const VECTOR_OF_WORD: Opcode = opcode(Unary, 1, 1, 0x6e); // vmovd
pub const WORD_OF_VECTOR: Opcode = opcode(Narrowing, 1, 1, 0x7e); // vmovd
pub const INSERT_QUAD: Opcode = opcode(Binary, 1, 3, 0x18); // vinsertf128

pub const ADD: Opcode = opcode(Commutative, 1, 1, 0xfe); // vpaddd
pub const ADD_BYTES_SATURATING: Opcode = opcode(Commutative, 1, 1, 0xdc); // vpaddusb
pub const SUBTRACT: Opcode = opcode(Binary, 1, 1, 0xfa); // vpsubd
pub const MULTIPLY: Opcode = opcode(Commutative, 1, 2, 0x40); // vpmulld
pub const MULTIPLY_WIDE: Opcode = quadwords(Commutative, 1, 1, 0xf4); // vpmuludq
pub const MULTIPLY_WIDE_SIGNED: Opcode = quadwords(Commutative, 1, 2, 0x28); // vpmuldq
pub const DOT_HALVES: Opcode = opcode(Commutative, 1, 1, 0xf5); // vpmaddwd
pub const DOT_BYTES: Opcode = opcode(Binary, 1, 2, 0x04); // vpmaddubsw
pub const MIN: Opcode = opcode(Commutative, 1, 2, 0x3b); // vpminud
pub const MAX: Opcode = opcode(Commutative, 1, 2, 0x3f); // vpmaxud
pub const MIN_SIGNED: Opcode = opcode(Commutative, 1, 2, 0x39); // vpminsd
pub const MAX_SIGNED: Opcode = opcode(Commutative, 1, 2, 0x3d); // vpmaxsd
pub const AND: Opcode = opcode(Commutative, 1, 1, 0xdb); // vpand
pub const NOT_AND: Opcode = opcode(Binary, 1, 1, 0xdf); // vpandn
pub const OR: Opcode = opcode(Commutative, 1, 1, 0xeb); // vpor
pub const XOR: Opcode = opcode(Commutative, 1, 1, 0xef); // vpxor
pub const LEFT: Opcode = opcode(Binary, 1, 2, 0x47); // vpsllvd
pub const RIGHT: Opcode = opcode(Binary, 1, 2, 0x45); // vpsrlvd
pub const RIGHT_SIGNED: Opcode = opcode(Binary, 1, 2, 0x46); // vpsravd
pub const LEFT_BY: Opcode = opcode(Shift(6), 1, 1, 0x72); // vpslld
pub const RIGHT_BY: Opcode = opcode(Shift(2), 1, 1, 0x72); // vpsrld
pub const RIGHT_SIGNED_BY: Opcode = opcode(Shift(4), 1, 1, 0x72); // vpsrad
pub const HALVES_RIGHT_SIGNED_BY: Opcode = opcode(Shift(4), 1, 1, 0x71); // vpsraw
pub const EQUAL: Opcode = opcode(Commutative, 1, 1, 0x76); // vpcmpeqd
pub const GREATER: Opcode = opcode(Binary, 1, 1, 0x66); // vpcmpgtd

pub const UNPACK_LOW: Opcode = opcode(Binary, 1, 1, 0x62); // vpunpckldq
pub const UNPACK_HIGH: Opcode = opcode(Binary, 1, 1, 0x6a); // vpunpckhdq
pub const SHUFFLE: Opcode = opcode(Binary, 0, 1, 0xc6); // vshufps
pub const SHUFFLE_BYTES: Opcode = opcode(Binary, 1, 2, 0x00); // vpshufb
pub const PERMUTE: Opcode = opcode(Binary, 1, 2, 0x36); // vpermd
pub const EXTEND_BYTES: Opcode = opcode(Widening, 1, 2, 0x31); // vpmovzxbd
pub const EXTEND_HALVES: Opcode = opcode(Widening, 1, 2, 0x33); // vpmovzxwd

pub const ADD_FLOATS: Opcode = opcode(Binary, 0, 1, 0x58); // vaddps
pub const SUBTRACT_FLOATS: Opcode = opcode(Binary, 0, 1, 0x5c); // vsubps
pub const MULTIPLY_FLOATS: Opcode = opcode(Binary, 0, 1, 0x59); // vmulps
pub const DIVIDE_FLOATS: Opcode = opcode(Binary, 0, 1, 0x5e); // vdivps
pub const MIN_FLOATS: Opcode = opcode(Binary, 0, 1, 0x5d); // vminps
pub const MAX_FLOATS: Opcode = opcode(Binary, 0, 1, 0x5f); // vmaxps
pub const SQUARE_ROOT: Opcode = opcode(Unary, 0, 1, 0x51); // vsqrtps
pub const ROUND: Opcode = opcode(Unary, 1, 3, 0x08); // vroundps
pub const MULTIPLY_ADD: Opcode = opcode(MultiplyAdd, 1, 2, 0x98); // vfmadd132ps
pub const NEGATED_MULTIPLY_ADD: Opcode = opcode(MultiplyAdd, 1, 2, 0x9c); // vfnmadd132ps
pub const COMPARE_FLOATS: Opcode = opcode(Binary, 0, 1, 0xc2); // vcmpps
pub const SINGLE_OF_INTEGER: Opcode = opcode(Unary, 0, 1, 0x5b); // vcvtdq2ps
pub const INTEGER_OF_SINGLE: Opcode = opcode(Unary, 2, 1, 0x5b); // vcvttps2dq
pub const DOUBLE_OF_INTEGER: Opcode = opcode(Widening, 2, 1, 0xe6); // vcvtdq2pd
pub const INTEGER_OF_DOUBLE: Opcode = quadwords(Unary, 1, 1, 0xe6); // vcvttpd2dq
pub const DOUBLE_OF_SINGLE: Opcode = opcode(Widening, 0, 1, 0x5a); // vcvtps2pd
pub const SINGLE_OF_DOUBLE: Opcode = quadwords(Unary, 1, 1, 0x5a); // vcvtpd2ps
pub const SINGLE_OF_HALF: Opcode = opcode(Widening, 1, 2, 0x13); // vcvtph2ps
pub const HALF_OF_SINGLE: Opcode = opcode(Narrowing, 1, 3, 0x1d); // vcvtps2ph

// Only with AVX2.

pub const BLEND_BY_SIGNS: Opcode = opcode(Binary, 1, 3, 0x4a); // vblendvps
pub const STORE_BY_SIGNS: Opcode = opcode(Binary, 1, 2, 0x8e); // vpmaskmovd
pub const TEST: Opcode = opcode(Unary, 1, 2, 0x17); // vptest
pub const SIGNS: Opcode = opcode(Unary, 0, 1, 0x50); // vmovmskps

// Only with AVX-512.

pub const TRUTH_TABLE: Opcode = opcode(Ternary, 1, 3, 0x25); // vpternlogd
pub const BROADCAST_GENERAL: Opcode = opcode(Widening, 1, 2, 0x7c); // vpbroadcastd
pub const SCALE: Opcode = opcode(Binary, 1, 2, 0x2c); // vscalefps
pub const LOW_HALVES: Opcode = opcode(Narrowing, 2, 2, 0x33); // vpmovdw
pub const COMPARE: Opcode = opcode(Binary, 1, 3, 0x1e); // vpcmpud
pub const BLEND_BY_MASK: Opcode = opcode(Binary, 1, 2, 0x64); // vpblendmd
pub const MASK_OF_SIGNS: Opcode = opcode(Widening, 2, 2, 0x39); // vpmovd2m
pub const WORDS_OF_MASK: Opcode = opcode(Unary, 2, 2, 0x38); // vpmovm2d
pub const QUADWORDS_OF_MASK: Opcode = quadwords(Unary, 2, 2, 0x38); // vpmovm2q
pub const MASK_OF_COMMON_BITS: Opcode = opcode(Binary, 1, 2, 0x27); // vptestmd
pub const TEST_MASKS: Opcode = opcode(Unary, 0, 1, 0x98); // kortestw
pub const LOAD_MASK: Opcode = opcode(Unary, 0, 1, 0x90); // kmovw
pub const BITS_OF_MASK: Opcode = opcode(Unary, 0, 1, 0x93); // kmovw
