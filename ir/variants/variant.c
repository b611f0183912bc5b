// Binds lowered kernels to the host's values.
#include "ir/variants/variant.h"

#include "ir/passes/grid.h"

// Runs of lanes often show only once the extents are known to leave index arithmetic room.
tensor_usage *variant_find_usages(const ir_function *kernel) {
    ir_facts facts = {0};
    tensor_usage *usages = usage_analyse(kernel->memory, kernel);
    VECTOR_EACH (argument, kernel->signature->arguments)
        if (usages[argument->index].tensor)
            layout_add_facts(kernel->memory, &facts, &usages[argument->index], (tensor_layout){0});
    ir_function *bounded = facts_specialise(kernel, &facts);
    tensor_usage *refined = usage_analyse(kernel->memory, bounded);
    VECTOR_EACH (argument, kernel->signature->arguments)
        refined[argument->index].tensor = usages[argument->index].tensor;
    ir_function_destroy(bounded);
    return refined;
}

bool variant_is_wanted(const variant_maker *maker, const char *name) {
    return !maker->options->variant || strcmp(maker->options->variant, name) == 0;
}

ir_variant *variant_add(variant_maker *maker, const char *name, const char *condition) {
    ir_plan *plan = maker->plan;
    VECTOR_PUSH(maker->memory, &plan->variants, (ir_variant){.name = name, .condition = condition});
    return &plan->variants.items[plan->variants.count - 1];
}

void variant_add_gain_test(variant_maker *maker, ir_variant *variant, ir_value *pays) {
    if (!maker->options->variant)
        VECTOR_PUSH(maker->memory, &variant->tests, pays);
}

static bool skip_effects(ir_rewriter *rewriter, const ir_op *op) {
    (void)rewriter;
    return ir_has_trait(op, IR_EFFECT);
}

ir_rewriter variant_bind(variant_maker *maker, const ir_function *kernel,
                         const ir_values *arguments) {
    ir_rewriter header = {maker->host, kernel,
                          ARENA_ARRAY(maker->memory, ir_value *, kernel->value_count), skip_effects,
                          NULL};
    ir_map_all(&header, &kernel->body.arguments, arguments);
    ir_rewrite_ops(&header, kernel->body.first, ir_kernel_grid(kernel));
    return header;
}

ir_value *variant_times_sm_count(variant_maker *maker, int64_t count) {
    ir_value *sms = ir_parameter(maker->plan->host, IR_PARAMETER_SM_COUNT, 0);
    return ir_binary_with(&maker->host, SCALAR_MUL, ir_convert(&maker->host, sms, SCALAR_I64, true),
                          count);
}

static ir_value *count_blocks(ir_rewriter *header) {
    ir_values counts = ir_mapped_operands(header, ir_kernel_grid(header->from));
    return grid_block_count(&header->builder, &counts);
}

ir_value *variant_has_small_grid(ir_rewriter *header) {
    return ir_binary_with(&header->builder, SCALAR_LE, count_blocks(header), SMALL_GRID_BLOCKS);
}

ir_value *variant_facts_hold(ir_rewriter *header, const ir_facts *facts) {
    ir_values tests = {0};
    VECTOR_EACH (fact, *facts)
        facts_add_tests(header, fact, &tests);
    ir_value *all = ir_bool(&header->builder, true);
    VECTOR_EACH (test, tests)
        all = ir_binary(&header->builder, SCALAR_AND, all, *test);
    return all;
}

void variant_add_tests(ir_variant *variant, ir_rewriter *header, const ir_lowered *lowered) {
    arena *memory = lowered->kernel->context->memory;
    VECTOR_EACH (fact, lowered->facts)
        facts_add_tests(header, fact, &variant->tests);
    for (const ir_op *op = lowered->kernel->body.first; op->code != IR_GRID; op = op->next)
        if (op->code == IR_REQUIRE && !op->attributes.text)
            VECTOR_PUSH(memory, &variant->tests, ir_mapped_operand(header, op, 0));
    VECTOR_PUSH(memory, &variant->tests, variant_has_small_grid(header));
}

static bool lower_once(variant_maker *maker, ir_lowered *lowered, const char *suffix) {
    const char *name = maker->kernel->name;
    if (!lowered->code)
        ir_lower_kernel(lowered,
                        suffix ? arena_format(maker->memory, "%s__%s", name, suffix) : name,
                        maker->options);
    return lowered->code;
}

// The host's value for each of the kernel's parameters, and then for each that the passes added.
static ir_value **bind_parameters(variant_maker *maker, const ir_rewriter *header,
                                  const ir_lowered *lowered) {
    const ir_values *own = &lowered->kernel->body.arguments, *added = &lowered->host_values.values;
    ir_value **values = ARENA_ARRAY(maker->memory, ir_value *, own->count + added->count);
    for (int i = 0; i < own->count; i++)
        values[i] = ir_mapped(header, own->items[i]);
    const ir_function *derived = lowered->host_values.function;
    if (!derived)
        return values;
    ir_rewriter copier = {maker->host, derived,
                          ARENA_ARRAY(maker->memory, ir_value *, derived->value_count), NULL, NULL};
    VECTOR_EACH (parameter, derived->body.arguments)
        ir_map(&copier, *parameter,
               ir_convert(&maker->host, values[(*parameter)->index], (*parameter)->type->element,
                          true));
    for (int i = 0; i < added->count; i++)
        values[own->count + i] = ir_copy_early(&copier, added->items[i]);
    return values;
}

void variant_add_launch(variant_maker *maker, ir_variant *variant, ir_rewriter *header,
                        ir_lowered *lowered, const char *suffix, ir_value *is_needed) {
    lower_once(maker, lowered, suffix);
    ir_builder *host = &maker->host;
    ir_launch launch = {
        .code = lowered->code, .checked = lowered->checked, .remarks = lowered->remarks};
    ir_value **values = bind_parameters(maker, header, lowered);
    for (int i = 0; i < lowered->parameters.count; i++) {
        ir_value *value = values[lowered->parameters.items[i]];
        VECTOR_PUSH(
            maker->memory, &launch.arguments,
            ir_convert(host, value, lowered->code->body.arguments.items[i]->type->element, true));
    }
    ir_value *blocks = count_blocks(header);
    if (is_needed)
        blocks = ir_select(host, is_needed, blocks, ir_integer(host, SCALAR_I64, 0));
    grid_for_hardware(host, blocks, &lowered->code->hints, !lowered->is_general, launch.grid);
    VECTOR_PUSH(maker->memory, &variant->launches, launch);
}

ir_lowered *variant_describe(variant_maker *maker, tensor_layout factors, int transposed,
                             tensor_layout others) {
    ir_lowered *lowered = ARENA_NEW(maker->memory, ir_lowered);
    lowered->kernel = maker->kernel;
    for (int i = 0; i < variant_argument_count(maker); i++) {
        const tensor_usage *usage = &maker->usages[i];
        factors.is_transposed = i == transposed;
        if (usage->tensor)
            layout_add_facts(maker->memory, &lowered->facts, usage,
                             usage->is_boxed_factor ? factors : others);
    }
    return lowered;
}

ir_variant *variant_add_direct(variant_maker *maker, ir_lowered *lowered, const char *name,
                               const char *condition) {
    if (!lowered->is_general &&
        !(variant_is_wanted(maker, name) && lower_once(maker, lowered, name)))
        return NULL;
    ir_variant *variant = variant_add(maker, name, condition);
    ir_rewriter header = variant_bind(maker, lowered->kernel, &maker->arguments);
    if (!lowered->is_general)
        variant_add_tests(variant, &header, lowered);
    variant_add_launch(maker, variant, &header, lowered, lowered->is_general ? NULL : name, NULL);
    return variant;
}
