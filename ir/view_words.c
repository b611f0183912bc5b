// Sees a view of a packed tensor as the words that store it, by rebuilding each stage in words.
#include "ir/view.h"

enum { DEEPEST_PROOF = 12 };

static int least(int a, int b) {
    return a < b ? a : b;
}

// How many low bits are known to be zero. Wrapping keeps them.
static int low_zeros(const ir_value *number, int depth) {
    uint64_t bits;
    if (ir_is_constant(number, &bits))
        return bits ? __builtin_ctzll(bits) : 64;
    const ir_op *op = number->op ? number->op : number->block->owner;
    if (!op || depth++ == DEEPEST_PROOF)
        return 0;
    ir_value *const *operands = op->operands.items;
    switch (op->code) {
    case IR_FOR:
        return number->op || number->index
                   ? 0
                   : least(low_zeros(operands[0], depth), low_zeros(operands[2], depth));
    case IR_EXTI:
    case IR_TRUNCI:
    case IR_NEGI: return low_zeros(operands[0], depth);
    case IR_ADDI:
    case IR_SUBI:
    case IR_MINI:
    case IR_MAXI: return least(low_zeros(operands[0], depth), low_zeros(operands[1], depth));
    case IR_SELECT: return least(low_zeros(operands[1], depth), low_zeros(operands[2], depth));
    case IR_MULI: return low_zeros(operands[0], depth) + low_zeros(operands[1], depth);
    case IR_ANDI: return -least(-low_zeros(operands[0], depth), -low_zeros(operands[1], depth));
    case IR_SHLI:
        return low_zeros(operands[0], depth) +
               (ir_is_constant(operands[1], &bits) && bits < 64 ? (int)bits : 0);
    default: return 0;
    }
}

bool ir_view_is_multiple(const ir_value *number, int64_t factor) {
    return low_zeros(number, 0) >= __builtin_ctzll((uint64_t)factor);
}

bool ir_view_has_words(const ir_view *view) {
    if (view->packed_axis < 0)
        return false;
    int per_word = IR_WORD_BITS / view->packed_bits;
    for (; view->parent; view = view->parent) {
        int inherited = view->parent->packed_axis;
        ir_value *start = view->kind == IR_VIEW_WINDOW ? view->maps[inherited].start : NULL;
        ir_value *size = view->sizes[view->packed_axis];
        bool ends_the_line =
            size == view->parent->sizes[inherited] && (!start || ir_equals(start, 0));
        if (start && (view->maps[inherited].limit || !ir_view_is_multiple(start, per_word)))
            return false;
        if (!ends_the_line && !ir_view_is_multiple(size, per_word))
            return false;
    }
    return true;
}

static ir_value *tensor_of_words(ir_builder *builder, const ir_value *tensor,
                                 ir_value *const *extents) {
    ir_argument *words =
        arena_copy(ir_builder_context(builder)->memory, ir_tensor_argument(tensor), sizeof *words);
    words->element = SCALAR_I32;
    words->is_unsigned = true;
    words->packed_bits = words->packed_axis = 0;
    return ir_tensor(builder, words, ir_tensor_pointer(tensor), extents,
                     &tensor->op->operands.items[1 + words->rank]);
}

const ir_view *ir_view_words(ir_builder *builder, const ir_view *view) {
    int per_word = IR_WORD_BITS / view->packed_bits;
    ir_view words = *view;
    words.sizes[view->packed_axis] =
        ir_binary_with(builder, SCALAR_CEIL_DIV, view->sizes[view->packed_axis], per_word);
    if (view->kind == IR_VIEW_TENSOR)
        words.tensor = tensor_of_words(builder, view->tensor, words.sizes);
    else if (view->kind == IR_VIEW_PROJECTION)
        words.is_in_words = true;
    else
        words.parent = ir_view_words(builder, view->parent);
    if (view->kind == IR_VIEW_WINDOW) {
        ir_view_map *map = &words.maps[view->parent->packed_axis];
        if (map->start)
            map->start = ir_binary_with(builder, SCALAR_FLOOR_DIV, map->start, per_word);
    }
    return ir_view_create(builder, &words);
}
