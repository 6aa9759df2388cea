// Loads and stores of every size, in every memory, by many patterns of lanes and with many sets of active ones.
// Each instruction runs often, so that compiled code serves it.
#include "kit.h"

enum { THREADS = 64, SLOTS = 256, ROUNDS = 8 * 6 };
typedef u32 three __attribute__((ext_vector_type(3)));
typedef u32 four __attribute__((ext_vector_type(4)));

// No two lanes have one slot, except in the last two patterns, which only loads use.
KIT u32 slot(u32 pattern, u32 t) {
  switch (pattern % 8) {
  case 0: return t + pattern;
  case 1: return SLOTS - THREADS + t;
  case 2: return 3 * t;
  case 3: return THREADS - 1 - t;
  case 4: return t ^ 5;
  case 5: return t / 16 * 40 + t % 16;
  case 6: return SLOTS - 1;
  default: return t / 8 + (t & 1);
  }
}

KIT bool is_active(u32 round, u32 t) {
  const u64 sets[] = {~0ull, ~1ull, 0x0fff'ffff, 1ull << 37 | 8, 0xffff'0000'0000'ff00, 0x9e37'79b9'7f4a'7c15};
  return sets[round / 8] >> t & 1;
}

template <class T> KIT T made(u32 seed) {
  if constexpr (sizeof(T) <= 8) return (T)mix64(seed);
  else if constexpr (__builtin_vectorelements(T) == 3) return T{mix(seed), seed, ~seed};
  else return T{mix(seed), seed, ~seed, 3 * seed};
}

template <class T> KIT u32 folded(u32 hash, T value) {
  if constexpr (sizeof(T) <= 8) return fold64(hash, value);
  else for (u32 i = 0; i < __builtin_vectorelements(T); i++) hash = fold(hash, value[i]);
  return hash;
}

template <class T, class Load, class Store> KIT u32 exercise(Load load, Store store) {
  u32 t = threadIdx.x, hash = 0;
  for (u32 i = t; i < SLOTS; i += THREADS) store(i, made<T>(i));
#pragma nounroll
  for (u32 round = 0; round < ROUNDS; round++) {
    __syncthreads();
    if (is_active(round, t) && round % 8 < 6) store(slot(round, t), made<T>(round * THREADS + t));
    __syncthreads();
    T value = made<T>(t);
    if (is_active(ROUNDS - 1 - round, t)) value = load(slot(round + 3, t));
    hash = folded(hash, value);
  }
  __syncthreads();
  return hash;
}

template <class T, class Pointer> KIT u32 through(Pointer cells) {
  return exercise<T>([=](u32 i) -> T { return cells[i]; }, [=](u32 i, T value) { cells[i] = value; });
}

template <class T> KIT u32 everywhere(void *global, void *shared) {
  // The cells end where the memory does.
  u32 skipped = SLOTS * (16 - sizeof(T));
  T *in_global = (T *)((char *)global + skipped), *in_lds = (T *)((char *)shared + skipped);
  u32 hash = fold(through<T>(in_global), through<T>(in_lds));
  return fold(hash, through<T>(opaque(in_global)));
}

__device__ u32 lds_sums(u32 *sums) {
  sums[threadIdx.x] = 0;
  __syncthreads();
#pragma nounroll
  for (u32 round = 0; round < ROUNDS; round++)
    if (is_active(round, threadIdx.x)) atomicAdd(&sums[slot(round, threadIdx.x) % THREADS], mix(round + threadIdx.x));
  __syncthreads();
  return sums[threadIdx.x];
}

template <class T> __device__ u32 on_stack() {
  T cells[SLOTS];
  u32 hash = 0;
  for (u32 i = 0; i < opaque(SLOTS); i++) cells[i] = made<T>(i);
#pragma nounroll
  for (u32 round = 0; round < ROUNDS; round++) {
    if (is_active(round, threadIdx.x)) {
      cells[slot(round, threadIdx.x)] = made<T>(round + threadIdx.x);
      // An address in a scalar register.
      cells[round] = made<T>(hash);
    }
    hash = folded(hash, cells[slot(round + 7, threadIdx.x)]);
    if (is_active(ROUNDS - 1 - round, threadIdx.x)) hash = folded(hash, cells[round / 2]);
  }
  return hash;
}

// What is outside the buffer reads as zero, and is not written.
KIT u32 in_buffer(u32 *global) {
  enum { INSIDE = SLOTS - 7 };
#ifdef __HIP__
#ifdef __GFX9__
  auto buffer = __builtin_amdgcn_make_buffer_rsrc(global, 0, 4 * INSIDE, 0x20000);
#else
  auto buffer = __builtin_amdgcn_make_buffer_rsrc(global, 0, 4 * INSIDE, 0x31004000);
#endif
  return exercise<u32>([=](u32 i) { return __builtin_amdgcn_raw_buffer_load_b32(buffer, 4 * i, 8, 0); },
                       [=](u32 i, u32 value) { __builtin_amdgcn_raw_buffer_store_b32(value, buffer, 4 * i, 8, 0); });
#else
  return exercise<u32>([=](u32 i) { return i + 2 < INSIDE ? global[i + 2] : 0; },
                       [=](u32 i, u32 value) { if (i + 2 < INSIDE) global[i + 2] = value; });
#endif
}

__device__ four cells[SLOTS];

extern "C" __global__ void k() {
  __shared__ four shared[SLOTS];
  u32 hashes[] = {everywhere<u8>(cells, shared),    everywhere<u16>(cells, shared),  everywhere<u32>(cells, shared),
                  everywhere<u64>(cells, shared),   everywhere<three>(cells, shared), everywhere<four>(cells, shared),
                  on_stack<u8>(),                   on_stack<u16>(),                 on_stack<u32>(),
                  on_stack<u64>(),                  on_stack<three>(),               on_stack<four>(),
                  lds_sums((u32 *)shared),          in_buffer((u32 *)cells)};
  for (int i = 0; i < COUNT(hashes); i++) printf("%d %d %08x\n", i, threadIdx.x, hashes[i]);
}
