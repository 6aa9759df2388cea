/* Finds a HIP library, by linking it or by the name in its argument, and says which one answered. */
#include <dlfcn.h>
#include <stdio.h>

#if defined(OTHER)
/* Stands for AMD's library. */
int hipDeviceGetName(char *name, int room, int device) { return snprintf(name, room, "another"), 0; }
int hipRuntimeGetVersion(int *version) { return *version = 0; }
#elif defined(TLS)
/* A library for which the loader must have static thread-local storage to spare. */
__attribute__((tls_model("initial-exec"))) __thread char storage[8000];
char *reach(void) { return storage; }
#else
#ifdef LINKED
int hipDeviceGetName(char *, int, int), hipRuntimeGetVersion(int *);
#endif

int main(int argc, char **argv) {
#ifndef LINKED
  void *library = dlopen(argv[1], RTLD_NOW);
  if (!library) return puts(dlerror()), 9;
  int (*hipDeviceGetName)(char *, int, int) = dlsym(library, "hipDeviceGetName");
  int (*hipRuntimeGetVersion)(int *) = dlsym(library, "hipRuntimeGetVersion");
#endif
  char name[64];
  int version;
  if (hipDeviceGetName(name, sizeof name, 0) || hipRuntimeGetVersion(&version)) return 8;
  printf("%s, HIP %d\n", name, version / 10000000);
}
#endif
