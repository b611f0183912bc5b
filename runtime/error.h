// The calling thread's error message.
#ifndef RUNTIME_ERROR_H
#define RUNTIME_ERROR_H

#include "runtime/ctile.h"

// Replaces the message, and returns `status`. No argument may point into the old message.
ctile_status ctile_fail(ctile_status status, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));
void ctile_error_append(const char *format, ...) __attribute__((cold, format(printf, 1, 2)));
// Opens the message with "name: ", and returns `status`.
ctile_status ctile_error_prefix(ctile_status status, const char *name) __attribute__((cold));

#endif
