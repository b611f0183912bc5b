// Links a stub and the runtime into one shared library, with the system's C compiler.
#ifndef DRIVER_LIBRARY_H
#define DRIVER_LIBRARY_H

#include "driver/files.h"
#include "driver/status.h"

driver_status library_link(arena *memory, file_bytes stub, bool verbose, file_bytes *library);

#endif
