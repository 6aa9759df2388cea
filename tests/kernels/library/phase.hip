// hostcall.hip over the phase protocol. This file's entry point takes the place of the device library's.
// With -DMARKED it has the static variable by which an unstripped object shows its protocol.
#include "hostcall.hip"

struct Header { ulong lanes; uint service; };
struct Payload { ulong slots[64][8]; };
struct Buffer { uint *device_phase, *host_phase, *occupied; Header *headers; Payload *payloads; ulong *doorbell; uint packets; };

#ifdef MARKED
static __device__ __attribute__((used)) ulong marker asm("last_signal_time");
#endif

static __device__ bool is_ours(const Buffer &buffer, uint packet) {
  return __atomic_load_n(buffer.device_phase + packet, __ATOMIC_ACQUIRE) ==
         __atomic_load_n(buffer.host_phase + packet, __ATOMIC_ACQUIRE);
}

static __device__ void give_back(const Buffer &buffer, uint packet) {
  __atomic_fetch_and(buffer.occupied + packet / 32, ~(1u << packet % 32), __ATOMIC_RELEASE);
}

static __device__ uint claim(const Buffer &buffer) {
  for (uint packet = 0;; packet = (packet + 1) % buffer.packets) {
    uint bit = 1u << packet % 32;
    if (__atomic_fetch_or(buffer.occupied + packet / 32, bit, __ATOMIC_RELAXED) & bit) continue;
    if (is_ours(buffer, packet)) return packet;
    give_back(buffer, packet);
  }
}

extern "C" __device__ __attribute__((used, noinline)) long2_t
__ockl_hostcall_internal(Buffer *buffer, uint service, ulong a, ulong b, ulong c, ulong d, ulong e, ulong f, ulong g, ulong h) {
  uint lane = __lane_id();
  ulong lanes = __ballot(1);
  bool leads = lane == __builtin_ctzl(lanes);
  uint packet = __builtin_amdgcn_readfirstlane(leads ? claim(*buffer) : 0);
  volatile ulong *slot = buffer->payloads[packet].slots[lane];
  ulong words[] = {a, b, c, d, e, f, g, h};
  for (int i = 0; i < 8; i++) slot[i] = words[i];
  __builtin_amdgcn_wave_barrier();
  if (leads) {
    buffer->headers[packet] = {lanes, service};
    __atomic_store_n(buffer->device_phase + packet, buffer->device_phase[packet] ^ 1, __ATOMIC_RELEASE);
    __atomic_fetch_add(buffer->doorbell + 1, 1, __ATOMIC_RELEASE);
    while (!is_ours(*buffer, packet)) __builtin_amdgcn_s_sleep(1);
  }
  __builtin_amdgcn_wave_barrier();
  long2_t answer = {(long)slot[0], (long)slot[1]};
  __builtin_amdgcn_wave_barrier();
  if (leads) give_back(*buffer, packet);
  return answer;
}
