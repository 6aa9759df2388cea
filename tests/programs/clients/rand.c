/* Draws from Debian's binary rocRAND, with each generator that is named as an argument. */
#include <stdio.h>
#include <string.h>

int hipMalloc(void *, size_t), hipMemcpyDtoH(void *, void *, size_t);
int rocrand_create_generator(void *, int), rocrand_set_seed(void *, unsigned long long),
    rocrand_generate(void *, void *, size_t), rocrand_generate_normal(void *, void *, size_t, float, float),
    rocrand_destroy_generator(void *);

enum { COUNT = 16384, SOBOL = 501 };

static void draw(const char *name, int kind) {
  static unsigned bits[COUNT];
  static float normal[COUNT];
  void *device, *generator;
  int status = hipMalloc(&device, sizeof bits);
  status |= rocrand_create_generator(&generator, kind);
  if (kind != SOBOL) status |= rocrand_set_seed(generator, 0);
  status |= rocrand_generate(generator, device, COUNT);
  status |= hipMemcpyDtoH(bits, device, sizeof bits);
  status |= rocrand_generate_normal(generator, device, COUNT, 0, 1);
  status |= hipMemcpyDtoH(normal, device, sizeof normal);
  status |= rocrand_destroy_generator(generator);
  double sum = 0, squares = 0;
  for (int i = 0; i < COUNT; i++) sum += normal[i], squares += normal[i] * normal[i];
  printf("%s: status %d, %08x %08x %08x %08x, mean %.3f, variance %.3f\n", name, status, bits[0], bits[1], bits[2],
         bits[3], sum / COUNT, squares / COUNT);
}

int main(int argc, char **argv) {
  const char *names[] = {"xorwow", "mrg32k3a", "mtgp32", "philox", "sobol32"};
  int kinds[] = {401, 402, 403, 404, SOBOL};
  for (int argument = 1; argument < argc; argument++)
    for (int index = 0; index < 5; index++)
      if (!strcmp(argv[argument], names[index])) draw(names[index], kinds[index]);
}
