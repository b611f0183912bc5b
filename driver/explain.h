// --explain: why a kernel is as fast or as slow as it is.
#ifndef DRIVER_EXPLAIN_H
#define DRIVER_EXPLAIN_H

#include "driver/pipeline.h"

// Says more where the pipeline has assembled with remarks.
void explain_print(FILE *out, const pipeline *stages);

#endif
