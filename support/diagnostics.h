// Errors in a source file, printed as they are found, with the line and an underline.
#ifndef SUPPORT_DIAGNOSTICS_H
#define SUPPORT_DIAGNOSTICS_H

#include <stdio.h>

#include "support/map.h"
#include "support/source.h"

enum { DIAGNOSTICS_MAX_ERRORS = 20 };

// Zero it, then set the first two fields.
typedef struct diagnostics {
    arena *memory;
    FILE *stream;    // NULL only counts
    int error_count; // those that were not shown too
    int shown_count;
    bool is_muted; // the last error was not shown, so neither are its notes
    map reported;
} diagnostics;

// Only the first error at a span is shown, so an unrolled loop or a second instance adds nothing.
// A span with no file prints as "error: text".
[[gnu::format(printf, 3, 4)]]
void diagnostics_error(diagnostics *report, source_span span, const char *format, ...);
bool diagnostics_has_error_at(const diagnostics *report, source_span span);
// These two add to the last error.
[[gnu::format(printf, 3, 4)]]
void diagnostics_note(diagnostics *report, source_span span, const char *format, ...);
[[gnu::format(printf, 2, 3)]]
void diagnostics_hint(diagnostics *report, const char *format, ...);

// Finds the candidate nearest to a misspelt name. Zero it, set `wanted`, and offer each candidate.
typedef struct {
    const char *wanted;
    const char *nearest; // NULL while none is near
    int distance;
} diagnostics_spelling;

void diagnostics_offer(diagnostics_spelling *spelling, const char *candidate);
// Adds "did you mean ...?" to the last error if a candidate was near.
void diagnostics_suggest(diagnostics *report, const diagnostics_spelling *spelling);

#endif
