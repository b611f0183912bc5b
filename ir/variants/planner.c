// Plans a kernel: its header goes to the host, and a ladder of variants ends in the general one.
#include "ir/variants/planner.h"

#include "ir/variants/variant.h"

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
                           .memory = memory,
                           .copiers = ARENA_NEW(memory, map)};
    copy_header(&maker, kernel);
    if (options->optimization) {
        ir_function *hoisted = ir_with_hoisted_guards(prepared, options);
        maker.kernel = hoisted;
        maker.usages = variant_find_usages(hoisted);
        (ir_has_product(&hoisted->body) ? ladder_add_products : ladder_add_streaming)(&maker);
        maker.kernel = prepared;
        ir_function_destroy(hoisted);
    }
    variant_add_direct(&maker, &(ir_lowered){.kernel = prepared, .is_general = true}, "general",
                       "always");
    ir_function_destroy(prepared);
    return maker.plan;
}
