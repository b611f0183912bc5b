// The calling thread's error message.
#ifndef RUNTIME_ERROR_H
#define RUNTIME_ERROR_H

#include "runtime/ctile.h"

// Replaces the message, and returns `status`. No argument may point into the old message.
[[gnu::cold, gnu::format(printf, 2, 3)]]
ctile_status ctile_fail(ctile_status status, const char *format, ...);
[[gnu::cold, gnu::format(printf, 1, 2)]]
void ctile_error_append(const char *format, ...);
// Opens the message with "name: ", and returns `status`.
[[gnu::cold]]
ctile_status ctile_error_prefix(ctile_status status, const char *name);

#endif
