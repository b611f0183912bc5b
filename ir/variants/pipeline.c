// The passes, in order.
#include "ir/variants/pipeline.h"

typedef struct {
    const char *name;
    ir_pass *run;
    bool is_optional; // left out at -O0
    bool only_tidies; // left out when nothing changed since it last ran
} pass_entry;

static const pass_entry common_passes[] = {
    {"fast-math", pass_fast_math, true, false},
    {"simplify", pass_simplify, true, false},
};

static const pass_entry variant_passes[] = {
    {"simplify", pass_simplify, true, false},
    {"drop-pads", pass_drop_pads, true, false},
    {"lower-packing", pass_lower_packing, false, false},
    {"share-reads", pass_share_reads, true, false},
    {"trim-rows", pass_trim_rows, true, false},
    {"cut-short-rows", pass_cut_short_rows, true, false},
    {"scalar-indices", pass_scalar_indices, true, false},
    {"emulate-atomics", pass_emulate_atomics, false, false},
    {"simplify", pass_simplify, true, true},
    {"choose-hints", pass_choose_hints, false, false},
    {"narrow-extremes", pass_narrow_extremes, true, false},
    {"overlap-products", pass_overlap_products, true, false},
    {"order-trips", pass_order_trips, true, false},
    {"realign-rows", pass_realign_rows, true, false},
    {"shift-reads", pass_shift_reads, true, false},
    {"split-interior", pass_split_interior, true, false},
    {"simplify", pass_simplify, true, true},
    {"merge-masks", pass_merge_masks, true, false},
    {"transpose-sums", pass_transpose_sums, true, false},
    {"float-products", pass_float_products, true, false},
    {"pin-reads", pass_pin_reads, false, false},
    {"lower-accesses", pass_lower_accesses, false, false},
    {"join-exits", pass_join_exits, false, false},
    {"order-branches", pass_order_branches, false, false},
    {"uncount-inner-loops", pass_uncount_inner_loops, false, false},
    {"loop-results", pass_loop_results, false, false},
    {"thread-tokens", pass_thread_tokens, false, false},
    {"map-grid", pass_map_grid, false, false},
    {"host-divisions", pass_host_divisions, true, false},
    {"forward-scans", pass_forward_scans, false, false},
    {"define-arithmetic", pass_define_arithmetic, false, false},
};

static void report(const ir_plan_options *options, const char *pass, const ir_function *function) {
    if (options->after_pass)
        options->after_pass(options->user, pass, function);
}

// Takes over `function`. Gives NULL if `needed` runs and changes nothing.
static ir_function *run_passes(ir_function *function, const pass_entry *passes, int count,
                               pass_context context, ir_pass *needed) {
    bool changed = false;
    for (const pass_entry *pass = passes; pass < passes + count; pass++) {
        if ((pass->is_optional && !context.options->optimization) ||
            (pass->only_tidies && !changed))
            continue;
        context.memory = arena_create(NULL);
        ir_function *next = pass->run(function, &context);
        arena_destroy(context.memory);
        if (!next && pass->run == needed) {
            ir_function_destroy(function);
            return NULL;
        }
        if (next)
            report(context.options, pass->name, next);
        if (next && next != function) {
            changed = pass->run != pass_simplify;
            ir_function_destroy(function);
            function = next;
        }
    }
    return function;
}

static ir_function *run_on_copy(const ir_function *kernel, const pass_entry *passes, int count,
                                const ir_plan_options *options) {
    return run_passes(ir_rewrite(kernel, NULL, NULL), passes, count,
                      (pass_context){.options = options, .remarks = &(ir_remarks){0}}, NULL);
}

ir_function *ir_prepare_kernel(const ir_function *kernel, const ir_plan_options *options) {
    return run_on_copy(kernel, common_passes, COUNT_OF(common_passes), options);
}

ir_function *ir_with_hoisted_guards(const ir_function *kernel, const ir_plan_options *options) {
    return run_on_copy(kernel, &(pass_entry){"hoist-guards", pass_hoist_guards, true, false}, 1,
                       options);
}

// The simulator's build turns promises into asserts, and marks the stores that may meet as relaxed.
static bool add_checks(ir_rewriter *rewriter, const ir_op *op) {
    if (op->code != IR_PROMISE && !op->attributes.indexed)
        return false;
    ir_values operands = ir_mapped_operands(rewriter, op);
    ir_op *copy = ir_copy_op_with(rewriter, op, &operands);
    copy->attributes.indexed = false;
    if (op->code == IR_PROMISE) {
        copy->code = IR_ASSERT;
    } else if (copy->attributes.ordering == IR_WEAK && !ir_has_trait(op, IR_READS)) {
        copy->attributes.ordering = IR_RELAXED;
        copy->attributes.scope = IR_SCOPE_DEVICE;
    }
    return true;
}

static void remove_checks(ir_function *function) {
    bool had_promise = false;
    IR_EACH_NESTED_OP (op, &function->body) {
        op->attributes.indexed = false;
        had_promise |= op->code == IR_PROMISE;
        if (op->code == IR_PROMISE)
            ir_remove(op);
    }
    if (had_promise)
        ir_remove_dead_code(function);
}

static void choose_parameters(ir_lowered *lowered, const ir_function *function) {
    bool *is_used = ARENA_ARRAY(function->scratch, bool, function->value_count);
    IR_EACH_NESTED_OP (op, &function->body)
        VECTOR_EACH (operand, op->operands)
            if (*operand)
                is_used[(*operand)->id] = true;
    VECTOR_EACH (parameter, function->body.arguments)
        if (lowered->is_general || is_used[(*parameter)->id])
            VECTOR_PUSH(function->context->memory, &lowered->parameters, (*parameter)->index);
}

// Keeps only the chosen parameters.
static ir_function *finish(const ir_lowered *lowered, ir_function *code) {
    ir_values *parameters = &code->body.arguments;
    for (int i = 0; i < lowered->parameters.count; i++) {
        parameters->items[i] = parameters->items[lowered->parameters.items[i]];
        parameters->items[i]->index = i;
    }
    parameters->count = lowered->parameters.count;
    code->signature = NULL;
    ir_function_shrink(code);
    return code;
}

void ir_lower_kernel(ir_lowered *lowered, const char *name, const ir_plan_options *options) {
    const ir_function *kernel = lowered->kernel;
    arena *memory = kernel->context->memory;
    ir_facts facts = {0};
    VECTOR_EACH (fact, lowered->facts)
        VECTOR_PUSH(memory, &facts, *fact);
    if (!lowered->is_general)
        facts_add_requirements(memory, &facts, kernel);
    ir_function *function = facts_specialise(kernel, &facts);
    function->name = name;
    report(options, "specialise", function);
    function = run_passes(function, variant_passes, COUNT_OF(variant_passes),
                          (pass_context){options, NULL, &lowered->remarks, !lowered->is_general,
                                         lowered->is_general ? NULL : &lowered->host_values},
                          lowered->needs_pass);
    if (!function)
        return;
    choose_parameters(lowered, function);
    if (!options->code_only)
        lowered->checked = finish(lowered, ir_rewrite(function, add_checks, NULL));
    remove_checks(function);
    lowered->code = finish(lowered, function);
    report(options, "finish", lowered->code);
}
