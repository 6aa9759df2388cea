// Stands in front of libamdhip64 6.3.3, and answers a memory fault as HIP 7 does according to its source: nothing
// aborts, and a wait fails with hipErrorIllegalAddress.
#include <dlfcn.h>
#include <stdatomic.h>
#include <unistd.h>

enum { NOT_READY = 600, ILLEGAL_ADDRESS = 700 };

static atomic_int has_faulted;

static int note_fault(const void *event, void *data) {
  has_faulted = 1;
  return 0;
}

int hipStreamQuery(void *stream);

int hipStreamSynchronize(void *stream) {
  int (*listen)(__typeof__(&note_fault), void *) = dlsym(RTLD_DEFAULT, "hsa_amd_register_system_event_handler");
  int status = NOT_READY;
  listen(note_fault, 0);
  while (!has_faulted && (status = hipStreamQuery(stream)) == NOT_READY) usleep(1000);
  return has_faulted ? ILLEGAL_ADDRESS : status;
}

int hipDeviceSynchronize(void) { return hipStreamSynchronize(0); }
