// measure RUNS COMMAND...: runs a command with its stdout on /dev/null, and prints the median wall time and the median
// CPU time in seconds, and the highest peak of resident memory in KiB. Fails if the command does.
//
// A child's peak starts at its parent's, so this is a small program and not part of a larger one.
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static double seconds(struct timeval time) { return time.tv_sec + time.tv_usec * 1e-6; }

static int by_size(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count) {
  qsort(values, count, sizeof *values, by_size);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

int main(int argc, char **argv) {
  if (argc < 3 || atoi(argv[1]) < 1) {
    fprintf(stderr, "usage: %s RUNS COMMAND...\n", argv[0]);
    return 2;
  }
  int runs = atoi(argv[1]);
  double walls[runs], cpus[runs];
  long peak = 0;
  for (int run = 0; run < runs; run++) {
    double start = now();
    pid_t child = fork();
    if (child == 0) {
      if (freopen("/dev/null", "w", stdout)) execvp(argv[2], argv + 2);
      perror(argv[2]);
      _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
      fprintf(stderr, "%s failed\n", argv[2]);
      return 1;
    }
    walls[run] = now() - start;
    cpus[run] = seconds(usage.ru_utime) + seconds(usage.ru_stime);
    if (usage.ru_maxrss > peak) peak = usage.ru_maxrss;
  }
  printf("%.6f %.6f %ld\n", median(walls, runs), median(cpus, runs), peak);
  return 0;
}
