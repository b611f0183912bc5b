// Source files and the spans that point into them.
#ifndef SUPPORT_SOURCE_H
#define SUPPORT_SOURCE_H

#include <stdint.h>

#include "support/vector.h"

enum { SOURCE_MAX_BYTES = 4 << 20 };

// The text has no byte-order mark, ends its lines with '\n' alone, and is followed by a zero.
typedef struct source_file {
    const char *path;
    const char *text;
    uint32_t size;
    VECTOR(uint32_t) line_starts;
} source_file;

typedef struct {
    const source_file *file; // NULL for no place
    uint32_t begin, end;     // byte offsets
} source_span;

// Both count from 1, and the column counts bytes.
typedef struct {
    int line, column;
} source_position;

// Both give NULL and set errno on failure: EFBIG past SOURCE_MAX_BYTES.
source_file *source_read(arena *memory, const char *path);
source_file *source_from_memory(arena *memory, const char *path, const char *text, size_t size);

source_position source_locate(source_span span);
// What the span covers, on one line, with comments dropped and each run of spaces shrunk to one.
char *source_text(arena *memory, source_span span);

#endif
