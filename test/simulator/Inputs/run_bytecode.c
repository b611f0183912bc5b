// Lets Python run another producer's bytecode through the simulator's device table.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <ctile/abi.h>

enum { MOST_TENSORS = 8 };

static char message[1024];
static ctile_region regions[MOST_TENSORS];
static int region_count;

static ctile_status fail(ctile_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return status;
}

// For the next run, whose first tensor is its output. The strides are in bytes.
// NOLINTBEGIN(misc-use-internal-linkage): Python calls these.
void add_tensor(void *base, int element_bytes, int rank, const int64_t *shape,
                const int64_t *strides) {
    ctile_region *region = &regions[region_count++];
    *region = (ctile_region){"tensor", base, element_bytes, rank, .is_writable = region == regions};
    for (int axis = 0; axis < rank; axis++) {
        region->shape[axis] = shape[axis];
        region->strides[axis] = strides[axis] / element_bytes;
    }
}

// Gives the simulator's message, or NULL.
const char *run(const void *code, int size, const char *name, const uint32_t *grid,
                void **arguments, int count) {
    const ctile_device *device = ctile_simulator_open(CTILE_ABI_VERSION, fail);
    ctile_call call = {.kernel = name,
                       .arguments = arguments,
                       .argument_count = count,
                       .regions = regions,
                       .region_count = region_count};
    memcpy(call.grid, grid, sizeof call.grid);
    region_count = 0;
    void *module;
    if (device->load(code, size, &module))
        return message;
    bool failed = device->find(module, name, &call.function) || device->launch(&call);
    device->unload(module);
    fflush(stdout);
    return failed ? message : NULL;
}
// NOLINTEND(misc-use-internal-linkage)
