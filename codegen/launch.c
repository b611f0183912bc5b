// Builds a kernel's descriptor: its signature, and each plan's header, variants and launches.
#include "codegen/launch.h"

#include "codegen/host_program.h"
#include "runtime/types.h"

typedef struct {
    arena *memory;
    const launch_export *export;
    ctile_kernel *kernel;
    host_program program; // of the alternative at hand
} describer;

static const char *copy_text(arena *memory, const char *text) {
    return arena_copy(memory, text, strlen(text));
}

static ctile_type type_of(const ir_argument *argument) {
    if (argument->packed_bits)
        return CTILE_TYPE_U32;
    ctile_type type = 0;
    while (ctile_types[type].scalar != argument->element ||
           (argument->is_unsigned && ctile_type_is_signed(type)))
        type++;
    return type;
}

static ctile_parameter describe_parameter(arena *memory, const ir_argument *argument, int strides) {
    ctile_axis *axes = ARENA_ARRAY(memory, ctile_axis, argument->rank);
    for (int axis = 0; axis < argument->rank; axis++)
        axes[axis] =
            (ctile_axis){copy_text(memory, argument->axes[axis].text), argument->axes[axis].extent};
    bool is_signed_field = argument->packed_bits && !argument->is_unsigned;
    return (ctile_parameter){.name = copy_text(memory, argument->name),
                             .axes = axes,
                             .type = type_of(argument),
                             .rank = argument->rank,
                             .is_writable = argument->rank && argument->is_writable,
                             .packed_bits = argument->packed_bits,
                             .packed_axis = argument->packed_axis,
                             .has_signed_fields = is_signed_field,
                             .alias_class = argument->alias_class,
                             .strides = strides};
}

// A DLPack tensor gives an extent on its first bare use, unless that axis counts words.
static void find_extent_sources(const ir_argument *argument, int index, ctile_extent *extents) {
    for (int axis = 0; axis < argument->rank; axis++) {
        int named = argument->axes[axis].extent;
        if (named < 0 || extents[named].parameter >= 0 ||
            (argument->packed_bits && axis == argument->packed_axis))
            continue;
        extents[named].parameter = index;
        extents[named].axis = axis;
    }
}

static ctile_kernel *describe_signature(arena *memory, const launch_export *export) {
    const ir_signature *signature = export->signature;
    ctile_parameter *parameters = ARENA_ARRAY(memory, ctile_parameter, signature->arguments.count);
    ctile_extent *extents = ARENA_ARRAY(memory, ctile_extent, signature->extents.count);
    ctile_kernel *kernel = ARENA_NEW(memory, ctile_kernel);
    *kernel = (ctile_kernel){.abi_version = CTILE_ABI_VERSION,
                             .name = copy_text(memory, export->name),
                             .parameters = parameters,
                             .extents = extents,
                             .max_extent = INT32_MAX,
                             .max_blocks = IR_MAX_BLOCKS,
                             .parameter_count = signature->arguments.count,
                             .extent_count = signature->extents.count};
    for (int i = 0; i < signature->extents.count; i++) {
        const ir_extent *extent = &signature->extents.items[i];
        extents[i] = (ctile_extent){copy_text(memory, extent->name),
                                    extent->is_wide ? IR_MAX_EXTENT : INT32_MAX, -1, -1};
        if (extent->is_wide)
            kernel->max_extent = IR_MAX_EXTENT;
    }
    for (int i = 0; i < signature->arguments.count; i++) {
        const ir_argument *argument = &signature->arguments.items[i];
        int strides = kernel->parameter_count + kernel->extent_count + kernel->stride_count;
        parameters[i] = describe_parameter(memory, argument, strides);
        find_extent_sources(argument, i, extents);
        kernel->stride_count += argument->rank;
    }
    return kernel;
}

static uint16_t *slots_of(describer *self, ir_value *const *values, int count) {
    uint16_t *slots = ARENA_ARRAY(self->memory, uint16_t, count);
    for (int i = 0; i < count; i++)
        slots[i] = host_program_value(&self->program, values[i]);
    return slots;
}

// The tests come first, so that an alternative that does not apply cannot overflow.
static void describe_requirements(describer *self, const launch_alternative *source,
                                  ctile_alternative *alternative) {
    host_program *program = &self->program;
    VECTOR(const char *) messages = {0};
    VECTOR_PUSH(self->memory, &messages, NULL);
    VECTOR_EACH (guard, source->guards) {
        uint16_t extent = self->kernel->parameter_count + guard->extent;
        host_program_test_order(program, host_program_constant(program, guard->low), extent, 0);
        host_program_test_order(program, extent, host_program_constant(program, guard->high), 0);
    }
    for (const ir_op *op = source->plan->host->body.first; op->code != IR_GRID; op = op->next) {
        if (op->code != IR_REQUIRE)
            continue;
        host_program_test(program, ir_operand(op, 0), messages.count);
        VECTOR_PUSH(self->memory, &messages, copy_text(self->memory, op->attributes.text));
    }
    alternative->messages = messages.items;
    alternative->message_count = messages.count;
}

static void describe_header(describer *self, const launch_alternative *source,
                            ctile_alternative *alternative) {
    self->program.is_checked = true;
    describe_requirements(self, source, alternative);
    uint16_t *shapes = ARENA_ARRAY(self->memory, uint16_t, self->kernel->stride_count);
    alternative->shapes = shapes;
    const ir_op *op = source->plan->host->body.first;
    for (; op->code != IR_GRID; op = op->next)
        for (int axis = 0; op->code == IR_TENSOR && axis < op->attributes.tensor->rank; axis++)
            *shapes++ = host_program_value(&self->program, ir_tensor_extent(ir_result(op), axis));
    alternative->grid = slots_of(self, op->operands.items, op->operands.count);
    alternative->grid_rank = op->operands.count;
    alternative->header = host_program_finish(&self->program);
    self->program.is_checked = false;
}

static ctile_entry find_code(describer *self, const ir_function *function) {
    ctile_entry entry = self->export->find_code(self->export->user, function);
    return entry.image ? (ctile_entry){entry.image, copy_text(self->memory, entry.symbol), NULL}
                       : (ctile_entry){0};
}

static ctile_stage describe_stage(describer *self, const ir_launch *launch, bool is_simulated) {
    ctile_stage stage = {.code = find_code(self, launch->code),
                         .argument_count = launch->arguments.count};
    if (is_simulated)
        stage.checked = find_code(self, launch->checked);
    uint16_t *arguments = ARENA_ARRAY(self->memory, uint16_t, launch->arguments.count);
    for (int i = 0; i < launch->arguments.count; i++)
        arguments[i] = host_program_argument(&self->program, launch->arguments.items[i]);
    stage.arguments = arguments;
    memcpy(stage.grid, slots_of(self, launch->grid, 3), sizeof stage.grid);
    return stage;
}

static bool has_test(const ir_variant *variant, const ir_value *test) {
    VECTOR_EACH (own, variant->tests)
        if (*own == test)
            return true;
    return false;
}

// True for a bound on a last axis's stride that a stride of 1 meets.
static bool holds_when_dense(const ctile_kernel *kernel, const ctile_bound *bound) {
    for (int i = 0; i < kernel->parameter_count; i++) {
        const ctile_parameter *tensor = &kernel->parameters[i];
        if (tensor->rank && bound->slot == tensor->strides + tensor->rank - 1U)
            return bound->low <= 1 && bound->high >= 1 && !(bound->mask & 1);
    }
    return false;
}

// Moves those bounds to the end, and gives the number of the others.
static int order_bounds(const ctile_kernel *kernel, host_bounds *bounds) {
    int count = 0;
    VECTOR_EACH (bound, *bounds) {
        ctile_bound moved = *bound;
        if (holds_when_dense(kernel, &moved))
            continue;
        *bound = bounds->items[count];
        bounds->items[count++] = moved;
    }
    return count;
}

static ctile_variant describe_variant(describer *self, const ir_plan *plan, int index,
                                      bool is_simulated) {
    const ir_variant *source = &plan->variants.items[index];
    host_program *program = &self->program;
    host_scope scope = host_program_enter(program);
    host_bounds bounds = {0};
    ir_values others = {0};
    VECTOR_EACH (test, source->tests)
        if (!host_program_bound(program, *test, &bounds))
            VECTOR_PUSH(self->memory, &others, *test);
    VECTOR_EACH (test, others) {
        int next = index + 1;
        while (has_test(&plan->variants.items[next], *test))
            next++;
        host_program_test(program, *test, next);
    }
    ctile_scratch *scratch = ARENA_ARRAY(self->memory, ctile_scratch, source->scratch.count);
    for (int i = 0; i < source->scratch.count; i++) {
        scratch[i].bytes = host_program_value(program, source->scratch.items[i].bytes);
        scratch[i].pointer = host_program_reserve(program, source->scratch.items[i].pointer);
    }
    ctile_variant variant = {.name = copy_text(self->memory, source->name),
                             .bounds = bounds.items,
                             .bound_count = bounds.count,
                             .dense_bound_count = order_bounds(self->kernel, &bounds),
                             .tests = host_program_finish(program),
                             .scratch = scratch,
                             .stages =
                                 ARENA_ARRAY(self->memory, ctile_stage, source->launches.count),
                             .scratch_count = source->scratch.count,
                             .stage_count = source->launches.count};
    for (int i = 0; i < source->launches.count; i++)
        variant.stages[i] = describe_stage(self, &source->launches.items[i], is_simulated);
    variant.setup = host_program_finish(program);
    host_program_leave(program, scope);
    return variant;
}

static ctile_alternative describe_alternative(describer *self, const launch_alternative *source,
                                              bool is_simulated, int constant_count) {
    const ir_plan *plan = source->plan;
    int parameter_count = ir_parameter_index(self->export->signature, IR_PARAMETER_SM_COUNT, 0) + 1;
    self->program = host_program_create(self->memory, plan->host, parameter_count, constant_count);
    ctile_variant *variants = ARENA_ARRAY(self->memory, ctile_variant, plan->variants.count);
    ctile_alternative alternative = {.variants = variants, .variant_count = plan->variants.count};
    describe_header(self, source, &alternative);
    for (int i = 0; i < plan->variants.count; i++)
        variants[i] = describe_variant(self, plan, i, is_simulated);
    alternative.constants = self->program.constants.items;
    alternative.constant_count = self->program.constants.count;
    return alternative;
}

static bool describe_target(describer *self, int index, ctile_target *target) {
    const launch_target *source = &self->export->targets.items[index];
    int count = source->alternatives.count;
    ctile_alternative *alternatives = ARENA_ARRAY(self->memory, ctile_alternative, count);
    *target = (ctile_target){source->architecture, count, alternatives};
    for (int i = 0; i < count; i++) {
        // The constants precede the other slots, so a first pass counts them.
        const launch_alternative *alternative = &source->alternatives.items[i];
        describe_alternative(self, alternative, index == 0, 0);
        alternatives[i] =
            describe_alternative(self, alternative, index == 0, self->program.constants.count);
        if (self->program.slot_count > HOST_MAX_SLOTS || self->program.is_too_deep)
            self->program.error = (launch_error){
                alternative->plan->host->location,
                arena_format(self->memory, "launching '%s' takes more than %d values on the host",
                             self->export->name, HOST_MAX_SLOTS)};
        if (self->program.error.text)
            return false;
        if (self->program.slot_count > self->kernel->slot_count)
            self->kernel->slot_count = self->program.slot_count;
    }
    return true;
}

ctile_kernel *launch_describe(arena *memory, const launch_export *export, launch_error *error) {
    describer self = {
        .memory = memory, .export = export, .kernel = describe_signature(memory, export)};
    ctile_target *targets = ARENA_ARRAY(memory, ctile_target, export->targets.count);
    self.kernel->targets = targets;
    self.kernel->target_count = export->targets.count;
    for (int i = 0; i < export->targets.count; i++) {
        if (!describe_target(&self, i, &targets[i])) {
            *error = self.program.error;
            return NULL;
        }
    }
    return self.kernel;
}
