// hiprtc SOURCE-TEXT [OPTION]... OUTPUT: compiles with AMD's run-time compiler, whose header conda-forge lacks.
#include <stdio.h>
#include <stdlib.h>

int hiprtcCreateProgram(void **program, const char *source, const char *name, int headers, char **texts, char **names);
int hiprtcCompileProgram(void *program, int count, char **options);
int hiprtcGetProgramLogSize(void *program, size_t *size);
int hiprtcGetProgramLog(void *program, char *log);
int hiprtcGetCodeSize(void *program, size_t *size);
int hiprtcGetCode(void *program, char *code);

int main(int argc, char **argv) {
  void *program;
  size_t size;
  char *bytes;
  if (argc < 3 || hiprtcCreateProgram(&program, argv[1], "kernel.hip", 0, NULL, NULL)) return 2;
  if (hiprtcCompileProgram(program, argc - 3, argv + 2)) {
    if (!hiprtcGetProgramLogSize(program, &size) && !hiprtcGetProgramLog(program, bytes = calloc(size + 1, 1)))
      fputs(bytes, stderr);
    return 1;
  }
  if (hiprtcGetCodeSize(program, &size) || hiprtcGetCode(program, bytes = malloc(size))) return 1;
  FILE *output = fopen(argv[argc - 1], "wb");
  return !output || fwrite(bytes, 1, size, output) != size || fclose(output);
}
