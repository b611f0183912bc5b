// Builds the atomics that the target lacks from those that it has. An element narrower than a word
// is a field of the aligned word that holds it.
#include "ir/analysis/access.h"
#include "ir/analysis/linear.h"
#include "ir/passes/fields.h"
#include "ir/passes/passes.h"

enum { FIRST_WITH_BF16_ATOMIC_ADD = 90 };

static bool is_native(const ir_op *op, int architecture) {
    scalar_type element = ir_result(op)->type->element;
    bool is_swap =
        ir_operand(op, IR_ACCESS_EXPECTED) || op->attributes.atomic == IR_ATOMIC_EXCHANGE;
    if (is_swap || !scalar_is_float(element))
        return scalar_bits(element) >= IR_WORD_BITS && element != SCALAR_TF32;
    return op->attributes.atomic == IR_ATOMIC_ADD_FLOAT && scalar_bytes(element) > 1 &&
           (element != SCALAR_BF16 || architecture >= FIRST_WITH_BF16_ATOMIC_ADD);
}

// How many elements lie between the tensor's pointer and the start of the word that it points into.
static ir_value *misalignment(ir_builder *builder, ir_value *pointer) {
    if (value_divisor(pointer) % WORD_BYTES == 0)
        return ir_integer(builder, SCALAR_I64, 0);
    const ir_type *number = ir_scalar_type(ir_builder_context(builder), SCALAR_I64);
    ir_value *address = ir_build(builder, IR_PTR_TO_INT, number, &pointer, 1, NULL);
    return ir_binary_with(builder, SCALAR_SHR,
                          ir_binary_with(builder, SCALAR_AND, address, WORD_BYTES - 1),
                          scalar_bytes(pointer->type->element) - 1);
}

// All of memory as one line of words, counted from `skipped` elements before the tensor's pointer.
static ir_value *line_of_words(ir_builder *builder, ir_value *tensor, ir_value *skipped) {
    ir_context *context = ir_builder_context(builder);
    ir_argument *words = arena_copy(context->memory, ir_tensor_argument(tensor), sizeof *words);
    words->element = SCALAR_I32;
    words->rank = 1;
    ir_value *pointer = ir_tensor_pointer(tensor);
    ir_value *operands[] = {pointer, ir_binary(builder, SCALAR_NEG, skipped, NULL)};
    pointer = ir_build(builder, IR_OFFSET, pointer->type, operands, 2, NULL);
    pointer =
        ir_build(builder, IR_PTR_TO_PTR, ir_pointer_type(context, SCALAR_I32), &pointer, 1, NULL);
    ir_value *extent = ir_integer(builder, SCALAR_I64, INT64_MAX);
    ir_value *stride = ir_integer(builder, SCALAR_I64, 1);
    return ir_tensor(builder, words, pointer, &extent, &stride);
}

static ir_value *tf32_as_word(ir_builder *builder, ir_value *x) {
    return x ? ir_bitcast(builder, ir_convert(builder, x, SCALAR_F32, true), SCALAR_I32) : NULL;
}

// A tf32 fills a word of memory, but Tile IR counts only 19 bits of it.
static ir_value *swap_tf32(ir_builder *builder, ir_access words) {
    words.value = tf32_as_word(builder, words.value);
    words.expected = tf32_as_word(builder, words.expected);
    ir_value *old = ir_bitcast(builder, ir_build_access(builder, IR_UPDATE, &words), SCALAR_F32);
    return ir_convert(builder, old, SCALAR_TF32, true);
}

static ir_value *update_within_words(ir_builder *builder, const ir_access *update) {
    int bits = scalar_bits(update->value->type->element);
    ir_value *skipped = misalignment(builder, ir_tensor_pointer(update->tensor));
    ir_value *position = skipped;
    for (int axis = 0; axis < ir_tensor_argument(update->tensor)->rank; axis++)
        position = ir_binary(builder, SCALAR_ADD, position,
                             ir_binary(builder, SCALAR_MUL, update->coordinates[axis],
                                       ir_tensor_stride(update->tensor, axis)));
    ir_access words = *update;
    words.tensor = line_of_words(builder, update->tensor, skipped);
    if (update->value->type->element == SCALAR_TF32) {
        words.coordinates[0] = position;
        return swap_tf32(builder, words);
    }
    word_field field = field_at(builder, position, bits, false, &words.coordinates[0]);
    return atomic_on_field(builder, &words, &field);
}

static bool visit(ir_rewriter *rewriter, const ir_op *op) {
    pass_context *context = rewriter->state;
    if (op->code != IR_UPDATE || is_native(op, context->options->architecture))
        return false;
    ir_access update = ir_mapped_access(rewriter, op);
    scalar_type element = ir_result(op)->type->element;
    bool is_on_words = scalar_bits(element) < IR_WORD_BITS || element == SCALAR_TF32;
    pass_remark(context, &rewriter->builder, "the target lacks this atomic, so it is emulated%s",
                is_on_words ? " on whole words" : "");
    return ir_replace(
        rewriter, op,
        (is_on_words ? update_within_words : atomic_by_swapping)(&rewriter->builder, &update));
}

ir_function *pass_emulate_atomics(const ir_function *kernel, pass_context *context) {
    return ir_block_has(&kernel->body, IR_UPDATE) ? ir_rewrite(kernel, visit, context) : NULL;
}
