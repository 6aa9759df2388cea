// `malloc` and `free` for kernels. Clang's <new> builds on them.
//
// The heap is 64 MiB of a zeroed variable, which exists only in code that calls `malloc`. A block is a power
// of two with a header. It is cut from the end of what is used, or taken from a stack of free blocks of its
// size; blocks are never joined. The heap is one allocation, so an overrun from block to block is no fault.
#pragma once
#pragma clang system_header

#define HIPRUN_HEAP_INLINE __device__ inline __attribute__((always_inline))

struct __hiprun_heap {
  // Aligned as `malloc` promises. `next` is the place of the block below on a stack.
  struct alignas(16) Header { unsigned order, next; };
  static constexpr unsigned PLACES = (64 << 20) / sizeof(Header);

  // The top block's place in the low half, or 0, and in the high half a count that exposes a stale top.
  unsigned long long stacks[32];
  unsigned used;
  // Place 0 is no block.
  Header places[1 + PLACES];

  HIPRUN_HEAP_INLINE bool replace_top(unsigned order, unsigned long long *top, unsigned place) {
    unsigned long long counted = ((*top >> 32) + 1) << 32 | place;
    return __hip_atomic_compare_exchange_strong(&stacks[order], top, counted, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE,
                                                __HIP_MEMORY_SCOPE_AGENT);
  }

  HIPRUN_HEAP_INLINE unsigned pop(unsigned order) {
    unsigned long long top = __hip_atomic_load(&stacks[order], __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
    while (unsigned place = (unsigned)top) {
      unsigned below = __hip_atomic_load(&places[place].next, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
      if (replace_top(order, &top, below)) return place;
    }
    return 0;
  }

  HIPRUN_HEAP_INLINE unsigned cut(unsigned order) {
    unsigned start = __hip_atomic_load(&used, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    do {
      if (start + (1u << order) > PLACES) return 0;
    } while (!__hip_atomic_compare_exchange_strong(&used, &start, start + (1u << order), __ATOMIC_RELAXED,
                                                   __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT));
    places[1 + start].order = order;
    return 1 + start;
  }

  HIPRUN_HEAP_INLINE void *allocate(__SIZE_TYPE__ bytes) {
    if (bytes == 0 || bytes >= sizeof places) return nullptr;
    unsigned order = 32 - __builtin_clz((unsigned)((bytes + sizeof(Header) - 1) / sizeof(Header)));
    unsigned place = pop(order);
    if (!place) place = cut(order);
    return place ? &places[place + 1] : nullptr;
  }

  HIPRUN_HEAP_INLINE void release(void *block) {
    Header *header = (Header *)block - 1;
    unsigned order = header->order;
    unsigned long long top = __hip_atomic_load(&stacks[order], __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    do __hip_atomic_store(&header->next, (unsigned)top, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    while (!replace_top(order, &top, (unsigned)(header - places)));
  }

  HIPRUN_HEAP_INLINE static __hiprun_heap &get() {
    static __hiprun_heap heap;
    return heap;
  }
};

extern "C" {
__device__ inline void *malloc(__SIZE_TYPE__ bytes) { return __hiprun_heap::get().allocate(bytes); }
__device__ inline void free(void *block) {
  if (block) __hiprun_heap::get().release(block);
}
}
