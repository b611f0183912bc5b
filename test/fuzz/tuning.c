// Fuzzes the reader of tuning files, and applies what it accepts to a kernel.
#include "driver/tuning.h"
#include "test/fuzz/fuzz.h"

static const char kernel[] =
    "kernel fill<int B = tune(64, 128)>(f32 y[M, N] by [tune(1, 2), B]) {\n"
    "    store(y, 1);\n"
    "}\n";

static void apply(tuning_file *file, diagnostics *report) {
    VECTOR_EACH (rule, file->rules)
        puts(tuning_format_settings(report->memory, &rule->settings));
    ir_context context = {.memory = report->memory};
    sema_program *program = sema_compile_text(&context, "fill.tile", kernel, strlen(kernel),
                                              &(sema_options){0}, report);
    fuzz_require("fill.tile", program ? NULL : "does not compile");
    sema_export *export = program->exports.items;
    map exports = {0};
    *map_slot(report->memory, &exports, export->name, strlen(export->name)) = export;
    tuning_bind(file, program, &exports, report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    diagnostics report = {.memory = arena_create(NULL), .stream = stdout};
    const source_file *source =
        source_from_memory(report.memory, "input", (const char *)data, size);
    tuning_file file;
    if (source && tuning_parse(source, &report, &file) == DRIVER_OK)
        apply(&file, &report);
    arena_destroy(report.memory);
    return 0;
}
