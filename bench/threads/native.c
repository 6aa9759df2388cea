// native KERNEL COUNT [FILE]: the work of kernels.hip on 0, 1, 2 and so on, as plain loops. FILE gets the result.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 4096, BLOCK = 256 };

static void softmax(const float *in, float *out) {
  float peak = -INFINITY, sum = 0;
  for (int i = 0; i < BLOCK; i++) peak = in[i] * 0x1p-6f > peak ? in[i] * 0x1p-6f : peak;
  for (int i = 0; i < BLOCK; i++) sum += out[i] = expf(in[i] * 0x1p-6f - peak);
  for (int i = 0; i < BLOCK; i++) out[i] /= sum;
}

int main(int argc, char **argv) {
  unsigned count = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
  float *in = malloc(count * sizeof *in), *out = calloc(count, sizeof *out);
  if (!count || !in || !out) return 1;
  for (unsigned i = 0; i < count; i++) in[i] = i;

  if (!strcmp(argv[1], "scale"))
    for (unsigned i = 0; i < count; i++) out[i] = 2 * in[i] + 1;
  if (!strcmp(argv[1], "stencil"))
    for (unsigned i = WIDTH; i < count - WIDTH; i++)
      out[i] = (in[i - WIDTH] + in[i - 1] + in[i] + in[i + 1] + in[i + WIDTH]) * 0.2f;
  if (!strcmp(argv[1], "gather"))
    for (unsigned i = 0; i < count; i++) out[i] = in[i * 2654435761u & (count - 1)];
  if (!strcmp(argv[1], "reduction"))
    for (unsigned i = 0; i < count; i++) out[i / BLOCK] += in[i];
  if (!strcmp(argv[1], "softmax"))
    for (unsigned i = 0; i < count; i += BLOCK) softmax(in + i, out + i);

  if (argc < 4) return 0;
  FILE *file = fopen(argv[3], "wb");
  return !file || fwrite(out, sizeof *out, count, file) != count || fclose(file);
}
