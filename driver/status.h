// How a command ends: the exit statuses of every tool, and the line that says why.
#ifndef DRIVER_STATUS_H
#define DRIVER_STATUS_H

typedef enum { DRIVER_OK, DRIVER_BAD_INPUT, DRIVER_BAD_USAGE, DRIVER_BAD_TOOLCHAIN } driver_status;

// Returns from the caller unless the step succeeds.
#define DRIVER_TRY(step)                                                                           \
    do {                                                                                           \
        driver_status step_status = step;                                                          \
        if (step_status != DRIVER_OK)                                                              \
            return step_status;                                                                    \
    } while (0)

// Prints "PROGRAM: error: text" to standard error, and gives `status` back. "%m" is errno's text.
[[gnu::format(printf, 2, 3)]]
driver_status driver_fail(driver_status status, const char *format, ...);
// These print "PROGRAM: warning: text" and "PROGRAM: note: text".
[[gnu::format(printf, 1, 2)]]
void driver_warn(const char *format, ...);
[[gnu::format(printf, 1, 2)]]
void driver_note(const char *format, ...);

#endif
