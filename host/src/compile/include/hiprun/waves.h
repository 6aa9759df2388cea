// The `_sync` votes and shuffles, and barriers that vote.
#pragma once
#pragma clang system_header

// CUDA's masks have 32 bits. Where a wave has 64 lanes, such a mask is no harm to a function that only
// looks at neighbours, and gives wrong results in one that numbers the lanes.
#if defined(__GFX8__) || defined(__GFX9__) || (defined(__AMDGCN__) && defined(HIPRUN_WAVE64))
#define HIPRUN_NARROW_MASK(what, level)                                                                   \
  __attribute__((diagnose_if(sizeof(Mask) < 8, "a wave of this target has 64 lanes, and this mask has 32 bits: " \
                             what "; use a 64-bit mask such as ~0ull, or --target gfx1100 for 32 lanes", level)))
#else
#define HIPRUN_NARROW_MASK(what, level)
#endif
#define HIPRUN_NUMBERS_LANES HIPRUN_NARROW_MASK("the result would be wrong", "error")
#define HIPRUN_LOOKS_NEARBY HIPRUN_NARROW_MASK("all 64 take part", "warning")

HIPRUN_INLINE void __syncwarp(unsigned long long = 0) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

HIPRUN_INLINE unsigned long long __lanemask_eq() { return 1ull << __lane_id(); }
HIPRUN_INLINE unsigned long long __lanemask_lt() { return (__lanemask_eq() - 1) & __activemask(); }
HIPRUN_INLINE unsigned long long __lanemask_gt() { return -2 * __lanemask_eq() & __activemask(); }

template <class Mask> HIPRUN_INLINE unsigned long long __ballot_sync(Mask mask, int vote) HIPRUN_NUMBERS_LANES {
  return __ballot(vote) & mask;
}
template <class Mask> HIPRUN_INLINE int __any_sync(Mask mask, int vote) HIPRUN_NUMBERS_LANES {
  return (__ballot(vote) & mask) != 0;
}
template <class Mask> HIPRUN_INLINE int __all_sync(Mask mask, int vote) HIPRUN_NUMBERS_LANES {
  return (__ballot(!vote) & mask) == 0;
}

template <class Mask, class T> HIPRUN_INLINE T __shfl_sync(Mask, T value, int lane, int width) {
  return __shfl(value, lane, width);
}
template <class Mask, class T> HIPRUN_INLINE T __shfl_sync(Mask, T value, int lane) HIPRUN_NUMBERS_LANES {
  return __shfl(value, lane);
}
#define HIPRUN_SHUFFLE(name)                                                                         \
  template <class Mask, class T> HIPRUN_INLINE T name##_sync(Mask, T value, int by, int width) {     \
    return name(value, by, width);                                                                   \
  }                                                                                                  \
  template <class Mask, class T> HIPRUN_INLINE T name##_sync(Mask, T value, int by) HIPRUN_LOOKS_NEARBY { \
    return name(value, by);                                                                          \
  }
HIPRUN_SHUFFLE(__shfl_up) HIPRUN_SHUFFLE(__shfl_down) HIPRUN_SHUFFLE(__shfl_xor)

// Calls `visit(lane, that lane's value)` for each active lane. All of them stay in the loop together.
template <class T, class Visit> HIPRUN_INLINE void __hiprun_each_lane(T value, Visit visit) {
  for (unsigned long long left = __activemask(); left; left &= left - 1) {
    int lane = __builtin_ctzll(left);
    visit(lane, __hiprun_from_lane(value, lane));
  }
}

template <class T> HIPRUN_INLINE unsigned long long __match_any(T value) {
  typedef typename std::conditional<sizeof(T) == 8, unsigned long long, unsigned>::type Bits;
  Bits own = __builtin_bit_cast(Bits, value);
  unsigned long long same = 0;
  __hiprun_each_lane(own, [&](int lane, Bits other) { same |= (unsigned long long)(other == own) << lane; });
  return same;
}
template <class Mask, class T> HIPRUN_INLINE unsigned long long __match_any_sync(Mask mask, T value) HIPRUN_NUMBERS_LANES {
  return __match_any(value) & mask;
}
template <class T> HIPRUN_INLINE unsigned long long __match_all(T value, int *all) {
  *all = __match_any(value) == __activemask();
  return *all ? __activemask() : 0;
}
template <class Mask, class T>
HIPRUN_INLINE unsigned long long __match_all_sync(Mask mask, T value, int *all) HIPRUN_NUMBERS_LANES {
  unsigned long long lanes = __activemask() & mask;
  *all = (__match_any(value) & mask) == lanes;
  return *all ? lanes : 0;
}

#define HIPRUN_REDUCE(name, combined)                                                          \
  template <class Mask, class T> HIPRUN_INLINE T name(Mask mask, T value) HIPRUN_NUMBERS_LANES { \
    T total = value;                                                                           \
    int first = __builtin_ctzll(__activemask() & mask);                                        \
    __hiprun_each_lane(value, [&](int lane, T next) {                                          \
      if (mask >> lane & 1) total = lane == first ? next : combined;                           \
    });                                                                                        \
    return total;                                                                              \
  }
HIPRUN_REDUCE(__reduce_add_sync, total + next)
HIPRUN_REDUCE(__reduce_min_sync, min(total, next))
HIPRUN_REDUCE(__reduce_max_sync, max(total, next))
HIPRUN_REDUCE(__reduce_and_sync, total & next)
HIPRUN_REDUCE(__reduce_or_sync, total | next)
HIPRUN_REDUCE(__reduce_xor_sync, total ^ next)

// The first lane that gets here in each wave clears the count, and then adds the wave's votes.
__device__ inline int __syncthreads_count(int vote) {
  __shared__ int count;
  int votes = __popcll(__ballot(vote));
  bool leads = __lanemask_lt() == 0;
  if (leads) atomicExch(&count, 0);
  __syncthreads();
  if (leads) atomicAdd(&count, votes);
  __syncthreads();
  int total = count;
  __syncthreads();
  return total;
}
HIPRUN_INLINE int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
HIPRUN_INLINE int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }
