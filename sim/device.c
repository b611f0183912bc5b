// The simulator as one of libctile's devices. Its memory is the host's, and its launches finish
// before they return.
#include "codegen/bytecode/bytecode.h"
#include "sim/simulator.h"

#include <stdatomic.h>
#include <stdlib.h>

// Few enough that a persistent kernel's blocks each take several pieces in a small test.
enum { SM_COUNT = 4, ALIGNMENT = 256 };

typedef struct {
    ir_context context;
    map programs; // by name
} module;

static _Atomic(ctile_fail_function *) fail;

static ctile_status locate(ctile_stream stream, int ordinal, ctile_place *place) {
    (void)stream, (void)ordinal;
    *place = (ctile_place){.sm_count = SM_COUNT};
    return CTILE_OK;
}

static void unload(void *loaded) {
    arena *memory = ((module *)loaded)->context.memory;
    if (memory)
        arena_destroy(memory);
    free(loaded);
}

static ctile_status out_of_memory(void) {
    return fail(CTILE_ERROR_MEMORY, "the simulator is out of host memory");
}

static ctile_status read_and_prepare(module *loaded, const void *bytes, size_t size) {
    jmp_buf escape;
    if (setjmp(escape)) // NOLINT(cert-err52-cpp): an arena would otherwise end the host program
        return out_of_memory();
    arena_escape = &escape;
    arena *memory = loaded->context.memory = arena_create(NULL);
    bytecode_module code;
    const char *problem = bytecode_read(&loaded->context, bytes, size, &code);
    if (problem)
        return fail(CTILE_ERROR_NO_CODE, "the simulator cannot read this bytecode: %s", problem);
    VECTOR_EACH (function, code.functions)
        *map_slot(memory, &loaded->programs, (*function)->name, strlen((*function)->name)) =
            (void *)sim_prepare(*function);
    return CTILE_OK;
}

static ctile_status load(const void *bytes, size_t size, void **result) {
    module *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return out_of_memory();
    ctile_status status = read_and_prepare(loaded, bytes, size);
    arena_escape = NULL;
    if (status == CTILE_OK)
        *result = loaded;
    else
        unload(loaded);
    return status;
}

static ctile_status find(void *loaded, const char *symbol, void **program) {
    *program = map_get(&((module *)loaded)->programs, symbol, strlen(symbol));
    return *program ? CTILE_OK
                    : fail(CTILE_ERROR_NO_CODE, "the bytecode has no kernel named %s", symbol);
}

static ctile_status launch(const ctile_call *call) {
    sim_report report;
    sim_launch(call->function, call, &report);
    return report.status ? fail(report.status, "%s", report.message) : CTILE_OK;
}

static void *aligned_memory(size_t bytes) {
    void *pointer;
    return posix_memalign(&pointer, ALIGNMENT, bytes) ? NULL : pointer;
}

static ctile_status allocate(void **pointer, size_t bytes) {
    *pointer = aligned_memory(bytes);
    return *pointer ? CTILE_OK
                    : fail(CTILE_ERROR_MEMORY, "the simulator cannot allocate %zu bytes", bytes);
}

static ctile_status release(void *pointer) {
    free(pointer);
    return CTILE_OK;
}

static ctile_status copy(void *to, const void *from, size_t bytes) {
    memmove(to, from, bytes);
    return CTILE_OK;
}

static ctile_status fill(ctile_stream stream, void *pointer, int byte, size_t bytes) {
    (void)stream;
    memset(pointer, byte, bytes);
    return CTILE_OK;
}

static ctile_status synchronize(ctile_stream stream) {
    (void)stream;
    return CTILE_OK;
}

// All ones is NaN in every float type, so scratch that is read before it is written shows.
static void *take_scratch(ctile_stream stream, int ordinal, size_t bytes, bool *is_owed) {
    (void)stream, (void)ordinal;
    void *scratch = aligned_memory(bytes);
    *is_owed = scratch != NULL;
    return scratch ? memset(scratch, UINT8_MAX, bytes) : NULL;
}

static void return_scratch(ctile_stream stream, void *pointer) {
    (void)stream;
    free(pointer);
}

const ctile_device *ctile_simulator_open(uint32_t abi_version, ctile_fail_function *failure) {
    static const ctile_device device = {
        .name = "sim",
        .is_simulator = true,
        .locate = locate,
        .load = load,
        .find = find,
        .unload = unload,
        .launch = launch,
        .allocate = allocate,
        .release = release,
        .upload = copy,
        .download = copy,
        .fill = fill,
        .sync = synchronize,
        .take_scratch = take_scratch,
        .return_scratch = return_scratch,
    };
    if (abi_version != CTILE_ABI_VERSION)
        return NULL;
    fail = failure;
    return &device;
}
