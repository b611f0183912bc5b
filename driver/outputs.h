// A command's output files, which are all written or else all left as they were.
#ifndef DRIVER_OUTPUTS_H
#define DRIVER_OUTPUTS_H

#include "driver/process.h"

typedef struct {
    const char *path;
    file_bytes contents;
} output_file;

// Refuses to replace one of `inputs`, a kernel's source, or a C file that ctilec did not generate.
driver_status outputs_check(arena *memory, const output_file *files, int count,
                            const process_words *inputs);
// A link is followed, and a device or pipe is written to directly.
driver_status outputs_write(arena *memory, const output_file *files, int count);
// Fails if anything printed to standard output was lost.
driver_status outputs_flush_printed(void);

#endif
