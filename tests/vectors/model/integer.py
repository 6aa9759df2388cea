"""Vector integer operations and comparisons, on Python's unbounded integers."""

import operator
from collections.abc import Sequence

from .operation import define


def signed(value: int, bits: int) -> int:
    value &= (1 << bits) - 1
    return value - (value >> bits - 1 << bits) if bits else 0


def first(bits: Sequence[bool]) -> int:
    return bits.index(True) if True in bits else -1


def bits_of(value: int, count: int) -> list[bool]:
    return [bool(value >> bit & 1) for bit in range(count)]


def first_unlike_sign(value: int, count: int) -> int:
    return first([bit != (value < 0) for bit in reversed(bits_of(value, count))])


def reverse(value: int, count: int) -> int:
    return int(f"{value:0{count}b}"[::-1], 2)


def limit(value: int, least: int, most: int) -> int:
    return min(max(value, least), most)


def pack(values: Sequence[int], bits: int) -> int:
    return sum(value % (1 << bits) << bits * index for index, value in enumerate(values))


def prng(a: int) -> int:
    return (a << 1 ^ (197 if a >> 31 else 0)) & 0xFFFFFFFF


def permute_byte(data: int, selector: int) -> int:
    if selector >= 12:
        return 0xFF if selector >= 13 else 0
    if selector >= 8:
        return 0xFF * (data >> 8 * [1, 3, 5, 7][selector - 8] + 7 & 1)
    return data >> 8 * selector & 0xFF


def sad(a: Sequence[int], b: Sequence[int], masked: bool = False) -> int:
    return sum(abs(x - y) for x, y in zip(a, b, strict=True) if y or not masked)


def quad_sad(a: list[int], b: list[int], sums: list[int], masked: bool, bits: int) -> int:
    return pack([sad(a[at : at + 4], b, masked) + sums[at] for at in range(4)], bits)


def dot(a: Sequence[int], b: Sequence[int], c: int) -> int:
    return sum(x * y for x, y in zip(a, b, strict=True)) + c


for n in (16, 32):
    b, u, i = f"b{n}", f"u{n}", f"i{n}"
    define(f"mov_{b}", f"{b} {b}", lambda a: a)
    define(f"not_{b}", f"{b} {b}", operator.invert)
    define(f"and_{b}", f"{b} {b} {b}", operator.and_)
    define(f"or_{b}", f"{b} {b} {b}", operator.or_)
    define(f"xor_{b}", f"{b} {b} {b}", operator.xor)
    define(f"cndmask_{b}", f"{b} {b} {b}", lambda a, b, flag: b if flag else a, takes_flag=True)
    define(f"mul_lo_{u} mul_lo_{i}", f"{u} {u} {u}", operator.mul)
    define(f"subrev_{u} subrev_nc_{u}", f"{u} {u} {u}", lambda a, b: b - a, saturates=True)
    for t in (u, i):
        define(f"add_{t} add_nc_{t}", f"{t} {t} {t}", operator.add, saturates=True)
        define(f"sub_{t} sub_nc_{t}", f"{t} {t} {t}", operator.sub, saturates=True)
        define(f"min_{t}", f"{t} {t} {t}", min)
        define(f"max_{t}", f"{t} {t} {t}", max)
        three = f"{t} {t} {t} {t}"
        define(f"min3_{t}", three, min)
        define(f"max3_{t}", three, max)
        define(f"med3_{t}", three, lambda *values: sorted(values)[1])
        define(f"minmax_{t}", three, lambda a, b, c: max(min(a, b), c))
        define(f"maxmin_{t}", three, lambda a, b, c: min(max(a, b), c))

for n in (16, 32, 64):
    count = f"u{min(n, 32)}.shift"
    define(f"lshlrev_b{n}", f"b{n} {count} b{n}", lambda by, a, n=n: a << by % n)
    define(f"lshrrev_b{n}", f"b{n} {count} b{n}", lambda by, a, n=n: a >> by % n)
    define(f"ashrrev_i{n}", f"i{n} {count} i{n}", lambda by, a, n=n: a >> by % n)

for s, low24 in (("u", lambda a: a & 0xFFFFFF), ("i", lambda a: signed(a, 24))):
    w, h = f"{s}32", f"{s}16"
    define(f"mul_hi_{w}", f"{w} {w} {w}", lambda a, b: a * b >> 32)
    define(f"mul_{w}_{s}24", f"{w} {w} {w}", lambda a, b, f=low24: f(a) * f(b), saturates=True)
    define(f"mul_hi_{w}_{s}24", f"{w} {w} {w}", lambda a, b, f=low24: f(a) * f(b) >> 32)
    define(f"mad_{w}_{s}24", f"{w} {w} {w} {w}", lambda a, b, c, f=low24: f(a) * f(b) + c, saturates=True)
    define(f"mad_{h} mad_legacy_{h}", f"{h} {h} {h} {h}", lambda a, b, c: a * b + c, saturates=True)
    define(f"mad_{w}_{h}", f"{w} {h} {h} {w}", lambda a, b, c: a * b + c, saturates=True)
    define(f"mad_{s}64_{w} mad_co_{s}64_{w}", f"{s}64 {w} {w} {s}64", lambda a, b, c: a * b + c, gives_flag=True)
    define(f"cvt_{w}_{h}", f"{w} {h}", lambda a: a)
    for count, bits in ((2, 16), (4, 8), (8, 4)):
        packed = f"{count}{s}{bits}"
        names = f"dot{count}_{w}_{s}{bits} dot{count}c_{w}_{s}{bits}"
        define(names, f"{w} {packed} {packed} {w}", dot, saturates=True)

CARRY = {"gives_flag": True, "saturates": True}
TWO, THREE = "u32 u32 u32", "u32 u32 u32 u32"
define("add_co_u32", TWO, operator.add, **CARRY)
define("sub_co_u32", TWO, operator.sub, **CARRY)
define("subrev_co_u32", TWO, lambda a, b: b - a, **CARRY)
define("addc_co_u32 add_co_ci_u32", TWO, lambda a, b, c: a + b + c, takes_flag=True, **CARRY)
define("subb_co_u32 sub_co_ci_u32", TWO, lambda a, b, c: a - b - c, takes_flag=True, **CARRY)
define("subbrev_co_u32 subrev_co_ci_u32", TWO, lambda a, b, c: b - a - c, takes_flag=True, **CARRY)

define("mov_b64", "b64 b64", lambda a: a)
define("xnor_b32", TWO, lambda a, b: ~(a ^ b))
define("or3_b32", THREE, lambda a, b, c: a | b | c)
define("xor3_b32", THREE, lambda a, b, c: a ^ b ^ c)
define("and_or_b32", THREE, lambda a, b, c: a & b | c)
define("bfi_b32", THREE, lambda a, b, c: a & b | ~a & c)
define("add3_u32", THREE, lambda a, b, c: a + b + c)
define("xad_u32", THREE, lambda a, b, c: (a ^ b) + c)
define("lshl_or_b32", "u32 u32 u32.shift u32", lambda a, by, c: a << by % 32 | c)
define("lshl_add_u32", "u32 u32 u32.shift u32", lambda a, by, c: (a << by % 32) + c)
define("lshl_add_u64", "u64 u64 u32.shift u64", lambda a, by, c: (a << by % 8) + c)
define("add_lshl_u32", "u32 u32 u32 u32.shift", lambda a, b, by: a + b << by % 32)
define("bfe_u32", "u32 u32 u32.shift u32.shift", lambda a, at, size: a >> at % 32 & (1 << size % 32) - 1)
define("bfe_i32", "i32 i32 u32.shift u32.shift", lambda a, at, size: signed(a >> at % 32, size % 32))
define("bfm_b32", "u32 u32.shift u32.shift", lambda size, at: (1 << size % 32) - 1 << at % 32)
define("alignbit_b32", "u32 u32 u32 u16.shift", lambda a, b, by: (a << 32 | b) >> by % 32)
define("alignbyte_b32", "u32 u32 u32 u16.shift", lambda a, b, by: (a << 32 | b) >> 8 * (by % 4))
define(
    "perm_b32",
    "u32 u32 u32 u32.bytes",
    lambda a, b, c: pack([permute_byte(a << 32 | b, each) for each in c.to_bytes(4, "little")], 8),
)
define("bfrev_b32", "u32 u32", lambda a: reverse(a, 32))
define("bcnt_u32_b32", TWO, lambda a, b: sum(bits_of(a, 32)) + b)
define("ffbh_u32 clz_i32_u32", "i32 u32", lambda a: first(bits_of(a, 32)[::-1]))
define("ffbl_b32 ctz_i32_b32", "i32 u32", lambda a: first(bits_of(a, 32)))
define("ffbh_i32 cls_i32", "i32 i32", lambda a: first_unlike_sign(a, 32))
define("prng_b32", "u32 u32", prng)

define("cvt_pk_u16_u32", TWO, lambda *values: pack([min(a, 0xFFFF) for a in values], 16))
define("cvt_pk_i16_i32", "u32 i32 i32", lambda *values: pack([limit(a, -32768, 32767) for a in values], 16))
define("sat_pk_u8_i16", "u16 2i16", lambda values: pack([limit(a, 0, 255) for a in values], 8))
for s, least in (("u", 0), ("i", -128)):
    define(
        f"ashr_pk_{s}8_i32",
        "u16 i32 i32 u32.shift",
        lambda a, b, by, least=least: pack([limit(x >> by % 32, least, least + 255) for x in (a, b)], 8),
    )
define(
    "lerp_u8",
    "u32 4u8 4u8 4u8",
    lambda a, b, c: pack([x + y + (z & 1) >> 1 for x, y, z in zip(a, b, c, strict=True)], 8),
)
define("sad_u8", "u32 4u8 4u8 u32", lambda a, b, c: sad(a, b) + c, saturates=True)
define("sad_hi_u8", "u32 4u8 4u8 u32", lambda a, b, c: (sad(a, b) << 16) + c, saturates=True)
define("msad_u8", "u32 4u8 4u8 u32", lambda a, b, c: sad(a, b, True) + c, saturates=True)
define("sad_u16", "u32 2u16 2u16 u32", lambda a, b, c: sad(a, b) + c, saturates=True)
define("sad_u32", THREE, lambda a, b, c: abs(a - b) + c, saturates=True)
define("qsad_pk_u16_u8", "u64 8u8 4u8 4u16", lambda a, b, c: quad_sad(a, b, c, False, 16))
define("mqsad_pk_u16_u8", "u64 8u8 4u8 4u16", lambda a, b, c: quad_sad(a, b, c, True, 16))

RELATIONS = {
    "f": lambda a, b: False,
    "lt": operator.lt,
    "eq": operator.eq,
    "le": operator.le,
    "gt": operator.gt,
    "ne": operator.ne,
    "ge": operator.ge,
    "t": lambda a, b: True,
}
for t in ("i16", "u16", "i32", "u32", "i64", "u64"):
    for relation, test in RELATIONS.items():
        define(f"cmp_{relation}_{t} cmpx_{relation}_{t}", f"- {t} {t}", test)
