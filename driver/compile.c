// Names and checks the outputs, runs the pipeline as far as they need, and writes them together.
#include "driver/compile.h"

#include <unistd.h>

#include "codegen/stub.h"
#include "driver/depfile.h"
#include "driver/explain.h"
#include "driver/library.h"
#include "driver/outputs.h"
#include "ir/print.h"

typedef struct {
    arena *memory;
    const ctilec_options *options;
    pipeline stages;
    process_words inputs;
    VECTOR(output_file) outputs;
    // Indices of outputs. The cubins follow one another, in the order of the targets.
    int main, source, header, depfile;
} command;

static int add_output(command *self, const char *path) {
    VECTOR_PUSH(self->memory, &self->outputs, (output_file){.path = path});
    return self->outputs.count - 1;
}

static int add_sibling(command *self, const char *suffix) {
    return add_output(self, path_with_suffix(self->memory, self->options->output, suffix));
}

static file_bytes *contents(command *self, int output) {
    return &self->outputs.items[output].contents;
}

static void name_outputs(command *self) {
    const ctilec_options *options = self->options;
    if (!options->output)
        return;
    self->main = self->source = add_output(self, options->output);
    if (options->product == PRODUCT_CUBIN) {
        for (int i = 1; i < options->pipeline.architecture_count; i++)
            add_sibling(self, arena_format(self->memory, ".sm_%d.cubin",
                                           options->pipeline.architectures[i]));
        self->source = add_sibling(self, ".c");
    }
    if (options->product == PRODUCT_CUBIN || options->product == PRODUCT_STUB)
        self->header = add_sibling(self, ".h");
    if (options->depfile)
        self->depfile = add_output(self, options->depfile);
}

static driver_status check_outputs(command *self) {
    return outputs_check(self->memory, self->outputs.items, self->outputs.count, &self->inputs);
}

// The result of --emit.
static driver_status deliver(command *self, file_bytes result) {
    if (self->options->output)
        *contents(self, self->main) = result;
    else
        fwrite(result.data, 1, result.size, stdout);
    return DRIVER_OK;
}

static driver_status emit_ast(command *self) {
    diagnostics report = {.memory = self->memory, .stream = stderr};
    sema_options source = pipeline_source_options(self->memory, &self->options->pipeline);
    file_buffer text;
    bool is_parsed = sema_print_ast(self->memory, self->options->input, &source,
                                    file_buffer_open(&text), &report);
    file_bytes result = file_buffer_close(self->memory, &text);
    return is_parsed ? deliver(self, result) : DRIVER_BAD_INPUT;
}

static driver_status emit_ir(command *self) {
    file_buffer text;
    FILE *out = file_buffer_open(&text);
    ir_print_options printing = {.locations = self->options->pipeline.tileiras.line_info};
    VECTOR_EACH (export, self->stages.program->exports)
        VECTOR_EACH (kernel, export->alternatives)
            ir_print_function(out, *kernel, &printing);
    return deliver(self, file_buffer_close(self->memory, &text));
}

typedef void export_consumer(pipeline *stages, const pipeline_export *export, void *state);

// With a consumer, each export is freed before the next is planned, unless it is to be explained.
static driver_status plan_exports(command *self, export_consumer *consume, void *state) {
    pipeline *stages = &self->stages;
    VECTOR_EACH (export, stages->program->exports) {
        if (pipeline_plan(stages, export) == DRIVER_OK && consume)
            consume(stages, stages->exports.items[stages->exports.count - 1], state);
        if (consume && !self->options->explain)
            pipeline_forget(stages);
    }
    if (stages->report.error_count)
        return DRIVER_BAD_INPUT;
    if (stages->options.print_after && !stages->found_pass)
        driver_note("no pass named '%s' ran; --print-after all shows those that do",
                    stages->options.print_after);
    if (stages->options.variant && !stages->found_variant)
        driver_note("no kernel has a variant named '%s'; --explain lists them",
                    stages->options.variant);
    return DRIVER_OK;
}

// Some errors show only in describing.
static void check_export(pipeline *stages, const pipeline_export *export, void *unused) {
    (void)unused;
    pipeline_describe(stages, export, &(const ctile_kernel *){NULL});
}

static const bytecode_functions *emitted(const pipeline *stages, const pipeline_export *export) {
    return stages->options.simulator_only ? &export->checked : &export->code;
}

static void write_export(pipeline *stages, const pipeline_export *export, void *writer) {
    VECTOR_EACH (function, *emitted(stages, export))
        bytecode_add(writer, *function);
}

static void print_export(pipeline *stages, const pipeline_export *export, void *out) {
    ir_print_options printing = {stages->options.architectures[0],
                                 .locations = stages->options.tileiras.line_info};
    VECTOR_EACH (function, *emitted(stages, export))
        ir_print_function(out, *function, &printing);
}

static driver_status emit_bytecode(command *self) {
    const pipeline_options *options = &self->options->pipeline;
    if (!self->options->output && isatty(STDOUT_FILENO))
        return driver_fail(DRIVER_BAD_USAGE, "bytecode is not text; name a file with -o");
    bool lines = options->tileiras.line_info || options->simulator_only;
    bytecode_writer *writer =
        bytecode_begin(self->memory, &(bytecode_options){options->architectures[0], lines});
    DRIVER_TRY(plan_exports(self, write_export, writer));
    bytecode_bytes bytes = bytecode_finish(self->memory, writer);
    return deliver(self, (file_bytes){bytes.data, bytes.size});
}

static driver_status emit_mlir(command *self) {
    file_buffer text;
    FILE *out = file_buffer_open(&text);
    fputs("cuda_tile.module @kernels {\n", out);
    driver_status status = plan_exports(self, print_export, out);
    fputs("}\n", out);
    file_bytes result = file_buffer_close(self->memory, &text);
    return status == DRIVER_OK ? deliver(self, result) : status;
}

static driver_status describe_exports(command *self, stub_contents *stub) {
    VECTOR_EACH (export, self->stages.exports) {
        stub_export described = {.constants = (*export)->source->numbers};
        DRIVER_TRY(pipeline_describe(&self->stages, *export, &described.kernel));
        VECTOR_PUSH(self->memory, &stub->exports, described);
    }
    return DRIVER_OK;
}

static file_bytes print_stub(command *self, const stub_contents *stub,
                             void (*print)(FILE *, const stub_contents *)) {
    file_buffer text;
    print(file_buffer_open(&text), stub);
    return file_buffer_close(self->memory, &text);
}

static file_bytes make_header(command *self, stub_contents *stub) {
    stub->header_name = path_name(self->outputs.items[self->header].path);
    stub_name_macros(self->memory, stub);
    VECTOR_EACH (export, stub->exports)
        VECTOR_EACH (macro, export->macros)
            if (macro->is_taken)
                driver_warn("the header does not define %s, since the name is taken; rename the "
                            "export '%s' or its parameter '%s'",
                            macro->name, export->kernel->name, macro->constant->name);
    return print_stub(self, stub, stub_print_header);
}

static void collect_cubins(command *self) {
    const pipeline_options *options = &self->options->pipeline;
    VECTOR_EACH (code, self->stages.code)
        for (int i = 0; i < options->architecture_count; i++)
            if ((*code)->architecture == options->architectures[i])
                *contents(self, self->main + i) =
                    (file_bytes){(*code)->image->bytes, (*code)->image->size};
}

static driver_status build(command *self) {
    ctilec_product product = self->options->product;
    DRIVER_TRY(plan_exports(self, NULL, NULL));
    if (!self->stages.exports.count) {
        driver_fail(DRIVER_BAD_INPUT, "'%s' exports no kernel", self->options->input);
        driver_note("a kernel is exported if it is not static and its compile-time parameters all "
                    "have defaults, or by `export NAME = kernel<...>;`");
        return DRIVER_BAD_INPUT;
    }
    DRIVER_TRY(pipeline_assemble(&self->stages, product == PRODUCT_CUBIN
                                                    ? PIPELINE_CUBIN_PER_TARGET
                                                    : PIPELINE_CUBIN_PER_FUNCTION));
    stub_contents stub = {0};
    DRIVER_TRY(describe_exports(self, &stub));
    file_bytes source = print_stub(self, &stub, stub_print_source);
    if (product == PRODUCT_LIBRARY)
        return library_link(self->memory, source, self->options->pipeline.tileiras.verbose,
                            contents(self, self->main));
    *contents(self, self->source) = source;
    *contents(self, self->header) = make_header(self, &stub);
    if (product == PRODUCT_CUBIN)
        collect_cubins(self);
    return DRIVER_OK;
}

static driver_status compile(command *self) {
    const ctilec_options *options = self->options;
    pipeline_options wanted = options->pipeline;
    wanted.code_only = !wanted.simulator_only && !options->explain &&
                       (options->product == PRODUCT_MLIR || options->product == PRODUCT_BYTECODE);
    DRIVER_TRY(pipeline_open(&self->stages, self->memory, options->input, &wanted));
    VECTOR_EACH (file, self->stages.program->files)
        PROCESS_ADD(self->memory, &self->inputs, (*file)->path);
    PROCESS_ADD(self->memory, &self->inputs, options->pipeline.tuning);
    DRIVER_TRY(check_outputs(self));
    if (options->depfile)
        DRIVER_TRY(depfile_format(self->memory, options->depfile_target, &self->inputs,
                                  contents(self, self->depfile)));
    switch (options->product) {
    case PRODUCT_NOTHING: return plan_exports(self, check_export, NULL);
    case PRODUCT_IR: return emit_ir(self);
    case PRODUCT_MLIR: return emit_mlir(self);
    case PRODUCT_BYTECODE: return emit_bytecode(self);
    default: return build(self);
    }
}

driver_status compile_command(arena *memory, const ctilec_options *options) {
    command self = {.memory = memory, .options = options};
    name_outputs(&self);
    if (options->product == PRODUCT_AST) {
        PROCESS_ADD(memory, &self.inputs, options->input);
        DRIVER_TRY(emit_ast(&self));
    } else {
        DRIVER_TRY(compile(&self));
    }
    if (options->explain) {
        DRIVER_TRY(pipeline_assemble(&self.stages, PIPELINE_WITH_REMARKS));
        explain_print(stdout, &self.stages);
    }
    DRIVER_TRY(outputs_flush_printed());
    // A user's file may have appeared while tileiras ran.
    DRIVER_TRY(check_outputs(&self));
    return outputs_write(memory, self.outputs.items, self.outputs.count);
}
