// What compiled code leaves out or works out another way: values that only idle lanes or other lanes read later,
// masks that are joined, registers with computed numbers, and divisions.
#include "kit.h"

enum { ROUNDS = 40 };

// Lanes leave the loops at different rounds, and their values must outlast what the others go on to replace.
__device__ NOINLINE u32 left_behind(u32 seed) {
  u32 hash = 0;
#pragma nounroll
  for (u32 round = 0; round < ROUNDS; round++) {
    u32 value = mix(seed + round), previous;
    do {
      previous = value * 3;
      value = mix(value);
      if (value & 8) continue;
      hash += previous ^ value;
    } while (value % 5);
    hash = fold(hash, previous);
  }
  return hash;
}

// No lane reads its own value again.
__device__ NOINLINE u32 read_by_others(u32 seed) {
  u32 hash = 0;
#pragma nounroll
  for (u32 round = 0; round < ROUNDS; round++) {
    u32 value = mix(seed ^ round);
    if (value & 1) value = opaque(value) / 3;
    hash = fold(hash, shfl(value, round));
    hash = fold(hash, quad_perm<0x1b>(value + hash));
    hash = fold(hash, row_shr<3>(round, value * hash));
  }
  return hash;
}

__device__ NOINLINE u32 joined_masks(u32 seed) {
  u32 hash = 0;
#pragma nounroll
  for (u32 round = 0; round < ROUNDS; round++) {
    u32 a = mix(seed + round) % 8;
    u32 b = mix(seed - round) % 8;
    bool both = (a < 5) & (b > 2);
    bool either = (a == b) | (a + b > 9);
    if (hash % 3) hash = fold(hash, (both & !either ? a : 9) + (both | either ? b : 11));
    hash = fold(hash, ballot(both != either));
  }
  return hash;
}

// The indices are the same in all lanes, so that the array stays in registers.
KIT u32 indexed(u32 seed) {
  typedef u32 Cells __attribute__((ext_vector_type(32)));
  Cells cells;
  for (u32 i = 0; i < 32; i++) cells[i] = seed + i;
  u32 hash = 0;
#pragma nounroll
  for (u32 round = 0; round < 4 * ROUNDS; round++) {
    if (mix(seed + round) % 4 || round < ROUNDS) cells[mix(round) % 32] = hash + round;
    hash = fold(hash, cells[round % 32]);
  }
  return hash;
}

// Random bits, so some quotients overflow, some are denormal and some are NaN.
__device__ NOINLINE u32 quotients(u32 seed) {
  u32 hash = 0;
#pragma nounroll
  for (u32 round = 0; round < ROUNDS; round++) {
    u32 n = 2 * (seed * ROUNDS + round);
    hash = fold(hash, bits(as<float>(mix(n)) / as<float>(mix(n + 1))));
    hash = fold64(hash, bits(as<double>(mix64(n)) / as<double>(mix64(n + 1))));
    hash = fold(hash, bits((float)n / (float)round));
  }
  return hash;
}

extern "C" __global__ void k() {
  u32 t = threadIdx.x;
  u32 hashes[] = {left_behind(t), read_by_others(t), joined_masks(t), indexed(t), quotients(t)};
  for (int i = 0; i < COUNT(hashes); i++) printf("%d %d %08x\n", i, t, hashes[i]);
}
