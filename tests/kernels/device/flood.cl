// As `flood` of twins.hip. OpenCL stores only literal strings, so the calls differ instead.
__kernel void flood(void) {
  uint id = get_global_id(0);
  for (uint round = 0; round < id % 4; round++) {
    if (round % 2) printf("%u %u odd\n", id, round);
    else printf("%u %u %ld\n", id, round, -(long)id);
  }
}
