// Source files and the spans that point into them.
#ifndef SUPPORT_SOURCE_H
#define SUPPORT_SOURCE_H

#include <stdint.h>

typedef struct source_file source_file;

typedef struct {
    const source_file *file;
    uint32_t begin, end; // byte offsets
} source_span;

#endif
