// The tools' own messages, as opposed to diagnostics about a source line.
#include "driver/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static void print_line(const char *kind, const char *format, va_list arguments) {
    int cause = errno;
    fprintf(stderr, "%s: %s: ", program_invocation_short_name, kind);
    errno = cause;
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

driver_status driver_fail(driver_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("error", format, arguments);
    va_end(arguments);
    return status;
}

void driver_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("warning", format, arguments);
    va_end(arguments);
}

void driver_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("note", format, arguments);
    va_end(arguments);
}
