// What all passes share.
#include "ir/passes/passes.h"

void pass_remark(pass_context *context, const ir_builder *builder, const char *format, ...) {
    if (context->options->code_only)
        return;
    arena *memory = ir_builder_context(builder)->memory;
    va_list arguments;
    va_start(arguments, format);
    VECTOR_PUSH(memory, context->remarks,
                (ir_remark){builder->location, arena_vformat(memory, format, arguments)});
    va_end(arguments);
}
