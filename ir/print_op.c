// Prints one op, by its row of the op table.
#include <ctype.h>
#include <inttypes.h>

#include "ir/kernel.h"
#include "ir/layout.h"
#include "ir/print.h"

typedef struct {
    FILE *out;
    const ir_op *op;
    ir_layout layout;
    bool space_is_due; // held back, so that an absent attribute leaves no gap
} op_printer;

static void print_parameter(FILE *out, const ir_signature *signature, int index) {
    int extent = index - signature->arguments.count;
    int stride = extent - signature->extents.count;
    if (stride < 0) {
        fprintf(out, "%%%s",
                extent < 0 ? signature->arguments.items[index].name
                           : signature->extents.items[extent].name);
        return;
    }
    VECTOR_EACH (argument, signature->arguments) {
        if (stride < argument->rank) {
            fprintf(out, "%%%s.stride%d", argument->name, stride);
            return;
        }
        stride -= argument->rank;
    }
    fprintf(out, stride ? "%%arg%d" : "%%sm.count", index);
}

void ir_print_value(FILE *out, const ir_value *value) {
    if (!value)
        fputs("<none>", out);
    else if (value->op || value->block->owner)
        fprintf(out, "%%%d", value->id);
    else if (value->block->function->signature)
        print_parameter(out, value->block->function->signature, value->index);
    else
        fprintf(out, "%%arg%d", value->index);
}

static void print_values(FILE *out, ir_group group) {
    for (int i = 0; i < group.count; i++) {
        fputs(i ? ", " : "", out);
        ir_print_value(out, group.values[i]);
    }
}

static const ir_type *type_at(ir_group group, int index) {
    return group.values[index] ? group.values[index]->type : NULL;
}

static void print_types(FILE *out, ir_group group, bool once_if_shared) {
    for (int i = 1; i < group.count; i++)
        once_if_shared &= type_at(group, i) == type_at(group, 0);
    for (int i = 0; i < group.count && !(i && once_if_shared); i++) {
        fputs(i ? ", " : "", out);
        ir_print_type(out, type_at(group, i));
    }
}

static ir_group whole(const ir_values *values) {
    return (ir_group){.values = values->items, .count = values->count};
}

// Gives the position after the lanes that it printed.
static const uint64_t *print_lanes(FILE *out, const ir_type *type, int axis, const uint64_t *lane) {
    if (axis == type->shape.rank) {
        ir_print_number(out, type, *lane);
        return lane + 1;
    }
    for (int64_t i = 0; i < type->shape.sizes[axis]; i++) {
        fputs(i ? ", " : "[", out);
        lane = print_lanes(out, type, axis + 1, lane);
    }
    fputc(']', out);
    return lane;
}

static void print_constant(FILE *out, const ir_op *op) {
    const ir_type *type = ir_result(op)->type;
    fprintf(out, "<%s: ", ir_element_name(type));
    if (op->attributes.data)
        print_lanes(out, type, 0, op->attributes.data);
    else
        ir_print_number(out, type, op->attributes.bits);
    fputc('>', out);
}

static void print_assumption(FILE *out, const ir_attributes *fact) {
    if (fact->predicate == IR_ASSUME_BOUNDED) {
        fprintf(out, fact->low == INT64_MIN ? "bounded<?, " : "bounded<%" PRId64 ", ", fact->low);
        fprintf(out, fact->high == INT64_MAX ? "?>" : "%" PRId64 ">", fact->high);
        return;
    }
    fprintf(out, "div_by<%" PRId64, fact->divisor);
    fprintf(out, fact->every ? ", every %" PRId64 " along %d>" : ">", fact->every, fact->axis);
}

static void print_identities(FILE *out, const ir_op *op) {
    fputc('[', out);
    for (int i = 0; i < op->results.count && op->attributes.identities; i++) {
        const ir_type *type = op->results.items[i]->type;
        fputs(i ? ", " : "", out);
        ir_print_number(out, type, op->attributes.identities[i]);
        // The dialect leaves out the types that a literal has anyway.
        if (type->element != SCALAR_I1 && type->element != SCALAR_I64 &&
            type->element != SCALAR_F64)
            fprintf(out, " : %s", ir_element_name(type));
    }
    fputc(']', out);
}

static void print_access_hints(FILE *out, const ir_attributes *attributes) {
    fprintf(out, "<default = {%s", attributes->no_tma ? "allow_tma = false" : "");
    if (attributes->latency)
        fprintf(out, "%slatency = %d", attributes->no_tma ? ", " : "", attributes->latency);
    fputs("}>", out);
}

static void print_field(op_printer *printer, const ir_field *field) {
    FILE *out = printer->out;
    const ir_op *op = printer->op;
    const ir_attributes *attributes = &op->attributes;
    int byte = ir_field_byte(field, attributes);
    switch (field->kind) {
    case IR_FIELD_FLAG: fputs(field->name, out); break;
    case IR_FIELD_CHOICE:
    case IR_FIELD_SCOPE: {
        const char *word = ir_field_allows(field, byte) ? field->words[byte] : "invalid";
        if (field->name)
            fprintf(out, "%s<%s>%s", field->name, word, strchr(field->name, '{') ? "}" : "");
        else
            fputs(word, out);
        break;
    }
    case IR_FIELD_AXIS: fprintf(out, "%d", byte); break;
    case IR_FIELD_NUMBER: fprintf(out, "%" PRId64, ir_field_number(field, attributes)); break;
    case IR_FIELD_HINTS: print_access_hints(out, attributes); break;
    case IR_FIELD_TEXT: ir_print_string(out, attributes->text); break;
    case IR_FIELD_ASSUMPTION: print_assumption(out, attributes); break;
    case IR_FIELD_CONSTANT: print_constant(out, op); break;
    case IR_FIELD_IDENTITIES: print_identities(out, op); break;
    case IR_FIELD_IN_BOUNDS:
        for (int i = 0; i < ir_layout_indices(&printer->layout)->count && i < IR_MAX_RANK; i++)
            fprintf(out, "%s%s", i ? ", " : "inbounds = [",
                    attributes->in_bounds >> i & 1 ? "true" : "false");
        fputc(']', out);
        break;
    case IR_FIELD_PERMUTATION:
        for (int axis = 0; axis < ir_result(op)->type->shape.rank; axis++)
            fprintf(out, "%s%d", axis ? ", " : "[", attributes->permutation[axis]);
        fputc(']', out);
        break;
    case IR_FIELD_TENSOR:
        fprintf(out, "@%s",
                (ir_is_access(op) ? ir_accessed_argument(op) : attributes->tensor)->name);
        break;
    }
}

static bool field_shows(const ir_op *op, const ir_field *field) {
    switch (field->kind) {
    case IR_FIELD_CHOICE:
        return !field->name || ir_field_byte(field, &op->attributes) != field->usual;
    case IR_FIELD_IN_BOUNDS: return op->attributes.in_bounds;
    case IR_FIELD_TENSOR:
        return !ir_is_access(op) ||
               (ir_operand(op, 0) && ir_defined_by(ir_operand(op, 0), IR_TENSOR));
    default: return ir_field_is_present(field, &op->attributes);
    }
}

static ir_group select_values(const op_printer *printer, char selector) {
    const ir_op *op = printer->op;
    switch (selector) {
    case 'r': return whole(&op->results);
    case 'v': {
        bool shows_base = ir_result(op)->type->reach;
        return (ir_group){.values = op->operands.items + !shows_base,
                          .count = shows_base + (op->operands.count > 1)};
    }
    case 'c':
        return (ir_group){.values = op->regions[0]->arguments.items,
                          .count = op->regions[0]->arguments.count > 0};
    default: return printer->layout.operands.items[selector - '0'];
    }
}

static void print_loop_arguments(FILE *out, const ir_op *loop, ir_group initial) {
    const ir_values *arguments = &loop->regions[0]->arguments;
    for (int i = 0, at = loop->code == IR_FOR; i < initial.count; i++, at++) {
        fputs(i ? ", " : "", out);
        ir_print_value(out, at < arguments->count ? arguments->items[at] : NULL);
        fputs(" = ", out);
        ir_print_value(out, initial.values[i]);
    }
}

static void print_mixed(FILE *out, const int64_t *numbers, int count, ir_group dynamic) {
    for (int i = 0, used = 0; i < count; i++) {
        fputs(i ? ", " : "", out);
        if (numbers[i] != IR_DYNAMIC)
            fprintf(out, "%" PRId64, numbers[i]);
        else
            ir_print_value(out, used < dynamic.count ? dynamic.values[used++] : NULL);
    }
}

static bool is_directive(const char *syntax) {
    return strchr("$#^@=?", syntax[0]) && isalnum((unsigned char)syntax[1]);
}

static bool directive_shows(const op_printer *printer, const char *syntax) {
    if (syntax[0] == '@')
        return field_shows(printer->op, ir_op_table[printer->op->code].fields[syntax[1] - '0']);
    return syntax[0] == '?' || select_values(printer, syntax[1]).count > 0;
}

static FILE *begin_word(op_printer *printer) {
    fputs(printer->space_is_due ? " " : "", printer->out);
    printer->space_is_due = false;
    return printer->out;
}

static void print_directive(op_printer *printer, const char *syntax) {
    const ir_op *op = printer->op;
    FILE *out = begin_word(printer);
    if (syntax[0] == '@') {
        print_field(printer, ir_op_table[op->code].fields[syntax[1] - '0']);
        return;
    }
    ir_group group = select_values(printer, syntax[1]);
    if (syntax[0] == '$') {
        print_values(out, group);
    } else if (syntax[0] == '=') {
        print_loop_arguments(out, op, group);
    } else if (syntax[0] == '?') {
        const ir_type *view = ir_result(op)->type;
        print_mixed(out, syntax[1] == '1' ? view->shape.sizes : view->strides, view->shape.rank,
                    group);
    } else {
        print_types(out, group, syntax[0] == '^');
    }
}

static bool braces_show(const op_printer *printer, const char *syntax) {
    for (; *syntax != '}'; syntax++)
        if (is_directive(syntax) && !directive_shows(printer, syntax))
            return false;
    return true;
}

static void print_syntax(op_printer *printer, const char *syntax) {
    for (const char *at = syntax; *at; at++) {
        if (is_directive(at)) {
            if (directive_shows(printer, at))
                print_directive(printer, at);
            at++;
        } else if (*at == '{') {
            at = braces_show(printer, at) ? at : strchr(at, '}');
        } else if (*at == ' ') {
            printer->space_is_due = true;
        } else if (*at == '>' && at[-1] == ' ') {
            fputs(printer->op->operands.count ? "->" : ":", begin_word(printer));
        } else if (*at != '}') {
            fputc(*at, begin_word(printer));
        }
    }
}

static void print_usual_syntax(op_printer *printer) {
    FILE *out = printer->out;
    const ir_op *op = printer->op;
    fputs(op->operands.count ? " " : "", out);
    print_values(out, whole(&op->operands));
    IR_EACH_FIELD (field, op->code) {
        if (field_shows(op, field)) {
            fputc(' ', out);
            print_field(printer, field);
        }
    }
    fputs(" : ", out);
    // A capital letter in the table lets an operand's type differ from the result's.
    if (strpbrk(ir_op_table[op->code].types, "INPRT")) {
        print_types(out, whole(&op->operands), false);
        fputs(" -> ", out);
    }
    print_types(out, whole(&op->results), true);
}

void ir_print_op(FILE *out, const ir_op *op) {
    op_printer printer = {out, op, .space_is_due = true};
    const ir_op_info *info = &ir_op_table[op->code];
    print_values(out, whole(&op->results));
    fprintf(out, "%s%s", op->results.count ? " = " : "", info->name);
    if (!ir_layout_fit(op, &printer.layout) || (printer.layout.region_count && !op->regions[0])) {
        fputc('(', out);
        print_values(out, whole(&op->operands));
        fputc(')', out);
    } else if (info->syntax) {
        print_syntax(&printer, info->syntax);
    } else {
        print_usual_syntax(&printer);
    }
}
