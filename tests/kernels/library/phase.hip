// The start of a request in the phase protocol: claim a packet whose two phases agree, then fill it.
#include "kit.h"

struct Buffer { u32 *device_phase, *host_phase, *occupied; u64 *headers, *payloads; u64 doorbell; u32 packets; };

extern "C" __global__ void k() {
  Buffer *buffer = (Buffer *)KIT_IMPLICIT(u64)[80 / 8];
  for (u32 i = 0;; i++) {
    if (i >= buffer->packets) i = 0;
    u32 bit = 1u << i % 32;
    if (atomicOr(&buffer->occupied[i / 32], bit) & bit) continue;
    if (atomicLoad(&buffer->device_phase[i]) == atomicLoad(&buffer->host_phase[i])) {
      buffer->headers[2 * i] = 1;
      return;
    }
    atomicAnd(&buffer->occupied[i / 32], ~bit);
  }
}
