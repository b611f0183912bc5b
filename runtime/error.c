// Keeps each thread's last error message.
#include "runtime/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static thread_local char message[4096];

const char *ctile_last_error(void) {
    return message;
}

ctile_status ctile_fail(ctile_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return status;
}

void ctile_error_append(const char *format, ...) {
    size_t length = strlen(message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + length, sizeof message - length, format, arguments);
    va_end(arguments);
}

ctile_status ctile_error_prefix(ctile_status status, const char *name) {
    char cause[sizeof message];
    memcpy(cause, message, sizeof cause);
    return ctile_fail(status, "%s: %s", name, cause);
}
