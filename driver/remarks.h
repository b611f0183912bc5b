// Reads the remarks that tileiras writes about its own choices.
#ifndef DRIVER_REMARKS_H
#define DRIVER_REMARKS_H

#include "support/vector.h"

// No text is NULL.
typedef struct {
    const char *file; // empty for no place
    int line, column;
    const char *name; // as in "RemarkMemoryTmaLoadFailed"
    bool has_passed;
    const char *text, *instruction, *reason;
} tileiras_remark;

typedef VECTOR(tileiras_remark) tileiras_remarks;

// Skips whatever it does not know.
tileiras_remarks remarks_parse(arena *memory, const char *yaml);

#endif
