// Plans a kernel: its header goes to the host, and a ladder of variants ends in the general one.
#include "ir/plan.h"

#include "ir/variants/variant.h"

// Runs of lanes often show only once the extents are known to leave index arithmetic room.
static tensor_usage *find_usages(const ir_function *kernel) {
    ir_facts facts = {0};
    tensor_usage *usages = usage_analyse(kernel->memory, kernel);
    VECTOR_EACH (argument, kernel->signature->arguments)
        if (argument->rank)
            layout_add_facts(kernel->memory, &facts, &usages[argument->index], (tensor_layout){0});
    ir_function *bounded = facts_specialise(kernel, &facts);
    tensor_usage *refined = usage_analyse(kernel->memory, bounded);
    VECTOR_EACH (argument, kernel->signature->arguments)
        refined[argument->index].tensor = usages[argument->index].tensor;
    ir_function_destroy(bounded);
    return refined;
}

static void copy_header(variant_maker *maker, const ir_function *kernel) {
    ir_rewriter rewriter = ir_rewrite_begin(kernel, NULL, NULL);
    ir_rewrite_ops(&rewriter, kernel->body.first, ir_kernel_grid(kernel)->next);
    maker->host = rewriter.builder;
    maker->plan->host = maker->host.block->function;
    VECTOR_EACH (parameter, maker->host.block->arguments)
        VECTOR_PUSH(maker->memory, &maker->arguments, *parameter);
}

ir_plan *ir_plan_kernel(const ir_function *kernel, const ir_plan_options *options) {
    arena *memory = kernel->context->memory;
    ir_function *prepared = ir_prepare_kernel(kernel, options);
    variant_maker maker = {.plan = ARENA_NEW(memory, ir_plan),
                           .options = options,
                           .kernel = prepared,
                           .memory = memory};
    copy_header(&maker, kernel);
    if (options->optimization) {
        ir_function *hoisted = ir_with_hoisted_guards(prepared, options);
        maker.kernel = hoisted;
        maker.usages = find_usages(hoisted);
        (ir_has_product(&hoisted->body) ? ladder_add_products : ladder_add_streaming)(&maker);
        maker.kernel = prepared;
        ir_function_destroy(hoisted);
    }
    variant_add_direct(&maker, &(ir_lowered){.kernel = prepared, .is_general = true}, "general",
                       "always");
    ir_function_destroy(prepared);
    return maker.plan;
}
