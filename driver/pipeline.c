// Calls the stages in order: the front end, the passes for each target, and the descriptor.
#include "driver/pipeline.h"

#include <sched.h>
#include <stdlib.h>

#include "ir/checks/target.h"
#include "ir/print.h"
#include "ir/variants/planner.h"
#include "ir/verify.h"

enum { DEFAULT_TIME_LIMIT = 120 };

pipeline_options pipeline_default_options(void) {
    cpu_set_t cores;
    int jobs = sched_getaffinity(0, sizeof cores, &cores) ? 1 : CPU_COUNT(&cores);
    return (pipeline_options){.architectures = {90},
                              .architecture_count = 1,
                              .optimization = 3,
                              .tileiras = {.jobs = jobs, .time_limit = DEFAULT_TIME_LIMIT}};
}

sema_options pipeline_source_options(arena *memory, const pipeline_options *options) {
    sema_options source = options->source;
    const char **folders = ARENA_ARRAY(memory, const char *, source.include_count + 1);
    for (int i = 0; i < source.include_count; i++)
        folders[i] = source.include_folders[i];
    folders[source.include_count++] = path_installed(memory, "share/ctile/kernels");
    source.include_folders = folders;
    return source;
}

driver_status pipeline_open(pipeline *self, arena *memory, const char *path,
                            const pipeline_options *options) {
    *self = (pipeline){.memory = memory,
                       .options = *options,
                       .context = {.memory = memory, .type_memory = memory},
                       .planned = arena_create(memory),
                       .report = {.memory = memory, .stream = stderr}};
    self->options.source = pipeline_source_options(memory, options);
    self->program = sema_compile(&self->context, path, &self->options.source, &self->report);
    if (!self->program)
        return DRIVER_BAD_INPUT;
    VECTOR_EACH (export, self->program->exports)
        *map_slot(memory, &self->export_names, export->name, strlen(export->name)) = export;
    if (!options->tuning)
        return DRIVER_OK;
    DRIVER_TRY(tuning_read(options->tuning, &self->report, &self->tuning));
    return tuning_bind(&self->tuning, self->program, &self->export_names, &self->report);
}

driver_status pipeline_find_export(pipeline *self, const char *name, const sema_export **found) {
    const sema_program *program = self->program;
    *found = name                          ? map_get(&self->export_names, name, strlen(name))
             : program->exports.count == 1 ? program->exports.items
                                           : NULL;
    if (*found)
        return DRIVER_OK;
    const char *path = program->files.items[0]->path;
    bool is_ambiguous = !name && program->exports.count;
    if (is_ambiguous)
        driver_fail(DRIVER_BAD_USAGE, "'%s' exports several kernels; name one", path);
    else if (name)
        driver_fail(DRIVER_BAD_INPUT, "'%s' exports no kernel named '%s'", path, name);
    else
        driver_fail(DRIVER_BAD_INPUT, "'%s' exports no kernel", path);
    VECTOR_EACH (export, program->exports)
        driver_note("it exports '%s'", export->name);
    return is_ambiguous ? DRIVER_BAD_USAGE : DRIVER_BAD_INPUT;
}

static void verify(pipeline *self, const char *pass, const ir_function *function) {
    const char *fault = ir_verify(self->memory, function);
    if (!fault)
        return;
    fflush(stdout);
    driver_fail(DRIVER_BAD_TOOLCHAIN, "a bug in ctilec: '%s' is malformed after %s: %s",
                function->name, pass, fault);
    abort();
}

static void after_pass(void *user, const char *pass, const ir_function *function) {
    pipeline *self = user;
    const char *wanted = self->options.print_after;
    if (wanted && (strcmp(wanted, "all") == 0 || strcmp(wanted, pass) == 0)) {
        self->found_pass = true;
        printf("// after %s\n", pass);
        ir_print_function(stdout, function, NULL);
    }
    if (self->options.verify)
        verify(self, pass, function);
}

// Alternatives share their functions' names, so all but one get a number. No other name ends in
// "__" and a number.
static void claim_symbol(pipeline *self, const pipeline_code *code) {
    ir_function *function = code->launch->code;
    const char *key = arena_format(self->planned, "%d %s", code->architecture, function->name);
    void **uses = map_slot(self->planned, &self->symbols, key, strlen(key));
    intptr_t number = (intptr_t)*uses + 1;
    *uses = (void *)number;
    if (number > 1)
        function->name = arena_format(self->planned, "%s__%d", function->name, (int)number);
    if (code->launch->checked)
        code->launch->checked->name = function->name;
}

static void add_code(pipeline *self, const pipeline_code *added) {
    ir_function *function = added->launch->code;
    if (pipeline_find_code(self, function))
        return;
    pipeline_code *code = arena_copy(self->planned, added, sizeof *added);
    verify(self, "the last pass", function);
    *map_slot(self->planned, &self->code_by_function, &function, sizeof function) = code;
    VECTOR_PUSH(self->planned, &self->code, code);
}

pipeline_code *pipeline_find_code(const pipeline *self, const ir_function *function) {
    return map_get(&self->code_by_function, &function, sizeof function);
}

// NULL after reporting what the target lacks.
static ir_plan *plan_kernel(pipeline *self, const launch_target *target,
                            const ir_function *kernel) {
    const pipeline_options *options = &self->options;
    after_pass(self, "sema", kernel);
    if (!ir_check_target(kernel, target->architecture, &self->report))
        return NULL;
    ir_plan_options planning = {.architecture = target->architecture,
                                .optimization = options->optimization,
                                .lowering = options->lowering,
                                .variant = options->variant,
                                .code_only = options->code_only,
                                .after_pass = after_pass,
                                .user = self};
    self->context.memory = self->planned;
    ir_plan *plan = ir_plan_kernel(kernel, &planning);
    self->context.memory = self->memory;
    VECTOR_EACH (variant, plan->variants) {
        self->found_variant |= options->variant && strcmp(variant->name, options->variant) == 0;
        VECTOR_EACH (launch, variant->launches)
            add_code(self, &(pipeline_code){.launch = launch,
                                            .plan = plan,
                                            .kernel = kernel,
                                            .architecture = target->architecture});
    }
    return plan;
}

// `plans` holds the target's plans by kernel, so that each is made once.
static driver_status add_alternatives(pipeline *self, launch_target *target, map *plans,
                                      const sema_export *instance, launch_alternative guarded) {
    int first_code = self->code.count;
    VECTOR_EACH (kernel, instance->alternatives) {
        void **plan = map_slot(self->planned, plans, (const void *)kernel, sizeof *kernel);
        guarded.plan = *plan = *plan ? *plan : plan_kernel(self, target, *kernel);
        if (!guarded.plan)
            return DRIVER_BAD_INPUT;
        VECTOR_PUSH(self->planned, &target->alternatives, guarded);
    }
    // The last is the most general, so it is the one to keep the export's name.
    for (int code = self->code.count - 1; code >= first_code; code--)
        claim_symbol(self, self->code.items[code]);
    return DRIVER_OK;
}

// The untuned code runs after every rule's, but is planned first, so that tuning renames none of
// it.
static driver_status plan_target(pipeline *self, const sema_export *source, launch_target *target) {
    launch_target untuned = *target;
    map plans = {0};
    DRIVER_TRY(add_alternatives(self, &untuned, &plans, source, (launch_alternative){0}));
    VECTOR_EACH (rule, self->tuning.rules) {
        bool is_for_target = rule->architecture == TUNING_SIMULATOR
                                 ? self->options.simulator_only
                                 : rule->architecture == target->architecture;
        if (is_for_target && strcmp(rule->kernel, source->name) == 0)
            DRIVER_TRY(add_alternatives(self, target, &plans, rule->instance, rule->alternative));
    }
    VECTOR_EACH (alternative, untuned.alternatives)
        VECTOR_PUSH(self->planned, &target->alternatives, *alternative);
    return DRIVER_OK;
}

driver_status pipeline_plan(pipeline *self, const sema_export *source) {
    pipeline_export *export = ARENA_NEW(self->planned, pipeline_export);
    export->source = source;
    export->launch = (launch_export){.name = source->name, .signature = source->signature};
    for (int i = 0; i < self->options.architecture_count; i++) {
        int first_code = self->code.count;
        launch_target target = {.architecture = self->options.architectures[i]};
        DRIVER_TRY(plan_target(self, source, &target));
        for (int code = first_code; i == 0 && code < self->code.count; code++) {
            const ir_launch *launch = self->code.items[code]->launch;
            VECTOR_PUSH(self->planned, &export->code, launch->code);
            VECTOR_PUSH(self->planned, &export->checked, launch->checked);
        }
        VECTOR_PUSH(self->planned, &export->launch.targets, target);
    }
    VECTOR_PUSH(self->planned, &self->exports, export);
    return DRIVER_OK;
}

void pipeline_forget(pipeline *self) {
    arena_destroy(self->planned);
    self->planned = arena_create(self->memory);
    memset(&self->exports, 0, sizeof self->exports);
    memset(&self->code, 0, sizeof self->code);
    self->code_by_function = self->symbols = (map){0};
}

ctile_image *pipeline_make_image(pipeline *self, const void *bytes, size_t size) {
    ctile_image *image = ARENA_NEW(self->planned, ctile_image);
    *image = (ctile_image){.bytes = bytes, .size = size};
    return image;
}

typedef struct {
    const pipeline *pipeline;
    ctile_image *checked;
} images;

static ctile_entry find_entry(void *user, const ir_function *function) {
    const images *known = user;
    const pipeline_code *code = pipeline_find_code(known->pipeline, function);
    return (ctile_entry){.image = code ? code->image : known->checked, .symbol = function->name};
}

driver_status pipeline_describe(pipeline *self, const pipeline_export *export,
                                const ctile_kernel **kernel) {
    VECTOR_EACH (function, export->checked)
        verify(self, "the last pass", *function);
    bytecode_options writing = {self->options.architectures[0], .lines = true};
    bytecode_bytes checked =
        bytecode_write(self->planned, export->checked.items, export->checked.count, &writing);
    images known = {self, pipeline_make_image(self, checked.data, checked.size)};
    launch_export launch = export->launch;
    launch.find_code = find_entry;
    launch.user = &known;
    launch_error error = {0};
    *kernel = launch_describe(self->planned, &launch, &error);
    if (*kernel)
        return DRIVER_OK;
    diagnostics_error(&self->report, error.location ? error.location->span : export->source->span,
                      "%s", error.text);
    return DRIVER_BAD_INPUT;
}

driver_status pipeline_build_kernel(pipeline *self, const sema_export *source,
                                    const ctile_kernel **kernel) {
    pipeline_forget(self);
    DRIVER_TRY(pipeline_plan(self, source));
    DRIVER_TRY(pipeline_assemble(self, PIPELINE_CUBIN_PER_FUNCTION));
    return pipeline_describe(self, self->exports.items[0], kernel);
}

driver_status pipeline_load_kernel(arena *memory, const char *path, const char *name,
                                   const pipeline_options *options, const ctile_kernel **kernel) {
    pipeline *self = ARENA_NEW(memory, pipeline);
    const sema_export *source = NULL;
    DRIVER_TRY(pipeline_open(self, memory, path, options));
    DRIVER_TRY(pipeline_find_export(self, name, &source));
    return pipeline_build_kernel(self, source, kernel);
}
