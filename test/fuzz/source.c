// Fuzzes source text through the front end and every pass, to bytecode that must read back.
#include "driver/pipeline.h"
#include "test/fuzz/fuzz.h"

static void read_back(pipeline *stages) {
    VECTOR_EACH (code, stages->code) {
        bytecode_bytes bytes = bytecode_write(stages->memory, &(*code)->launch->code, 1,
                                              &(bytecode_options){.lines = true});
        bytecode_module module;
        fuzz_require("reading our own bytecode",
                     bytecode_read(&stages->context, bytes.data, bytes.size, &module));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    arena *memory = arena_create(NULL);
    pipeline_options options = pipeline_default_options();
    options.simulator_only = options.verify = true;
    pipeline stages;
    if (pipeline_open(&stages, memory, fuzz_file(data, size), &options) == DRIVER_OK) {
        VECTOR_EACH (export, stages.program->exports) {
            const ctile_kernel *kernel;
            if (pipeline_build_kernel(&stages, export, &kernel) == DRIVER_OK)
                read_back(&stages);
        }
    }
    arena_destroy(memory);
    return 0;
}
