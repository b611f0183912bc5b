// Prints functions: their parameters, hints and regions.
#include "ir/print.h"

#include <ctype.h>

static void print_arguments(FILE *out, const ir_block *block) {
    fputc('(', out);
    VECTOR_EACH (argument, block->arguments) {
        fputs((*argument)->index ? ", " : "", out);
        ir_print_value(out, *argument);
        fputs(": ", out);
        ir_print_type(out, (*argument)->type);
    }
    fputc(')', out);
}

static void print_hint(FILE *out, const char **separator, const char *format, int value) {
    if (!value)
        return;
    fputs(*separator, out);
    fprintf(out, format, value);
    *separator = ", ";
}

static void end_line(FILE *out, const ir_location *location, const ir_print_options *options) {
    if (options->locations && location) {
        int open = 1;
        for (fputs(" loc(", out); location; location = location->caller) {
            fputs(location->caller ? "callsite(" : "", out);
            ir_print_string(out, location->file);
            fprintf(out, ":%d:%d%s", location->line, location->column,
                    location->caller ? " at " : "");
            open += location->caller != NULL;
        }
        while (open--)
            fputc(')', out);
    }
    fputc('\n', out);
}

// The dialect leaves out a terminator that only falls off the end of its block.
static bool is_implied(const ir_op *op) {
    const ir_op *owner = op->block->owner;
    return owner && !op->operands.count &&
           op->code == (owner->code == IR_IF ? IR_YIELD : IR_CONTINUE);
}

static void print_block(FILE *out, const ir_block *block, int indent,
                        const ir_print_options *options) {
    fputs(" {\n", out);
    IR_EACH_OP (op, block) {
        if (is_implied(op))
            continue;
        fprintf(out, "%*s", indent + 2, "");
        ir_print_op(out, op);
        if (op->regions[0] && (op->code == IR_REDUCE || op->code == IR_SCAN)) {
            fprintf(out, "\n%*s", indent + 2, "");
            print_arguments(out, op->regions[0]);
        }
        if (op->regions[0])
            print_block(out, op->regions[0], indent + 2, options);
        if (op->regions[1] && op->regions[1]->first) {
            fputs(" else", out);
            print_block(out, op->regions[1], indent + 2, options);
        }
        end_line(out, op->location, options);
    }
    fprintf(out, "%*s}", indent, "");
}

static void print_target_hints(FILE *out, const ir_target_hints *target) {
    const ir_hints *hints = &target->hints;
    const char *separator = "";
    fprintf(out, target->architecture ? "sm_%d = {" : "default = {", target->architecture);
    print_hint(out, &separator, "num_cta_in_cga = %d", hints->ctas);
    print_hint(out, &separator, "num_worker_warps_per_cta = %d", hints->worker_warps);
    print_hint(out, &separator, "occupancy = %d", hints->occupancy);
    fputc('}', out);
}

static void print_hints(FILE *out, const ir_function *function, const ir_print_options *options) {
    const ir_hints *hints = &function->hints;
    ir_target_hints own = {options->architecture, *hints, NULL};
    const ir_target_hints *target = options->targets;
    if (!target && (hints->ctas || hints->worker_warps || hints->occupancy))
        target = &own;
    for (const char *before = " optimization_hints=<"; target; target = target->next, before = "") {
        fputs(before, out);
        print_target_hints(out, target);
        fputs(target->next ? ", " : ">", out);
    }
    if (!function->signature)
        return;
    const char *separator = " ctile.hints={";
    print_hint(out, &separator, "swizzle = %d", hints->swizzle);
    print_hint(out, &separator, "latency = %d", hints->latency);
    print_hint(out, &separator, "reversed_axes = %d", (int)hints->reversed_axes);
    print_hint(out, &separator, "persistent", hints->persistent);
    print_hint(out, &separator, "fast_math", hints->fast_math);
    print_hint(out, &separator, "no_tma", hints->no_tma);
    fputs(*separator == ',' ? "}" : "", out);
}

static bool is_bare_name(const char *name) {
    const char *at = name;
    while (isalnum((unsigned char)*at) || (*at && strchr("_$.", *at)))
        at++;
    return !*at && (isalpha((unsigned char)*name) || *name == '_');
}

void ir_print_function(FILE *out, const ir_function *function, const ir_print_options *options) {
    static const ir_print_options defaults;
    options = options ? options : &defaults;
    fputs(function->signature ? "ctile.kernel @" : "entry @", out);
    if (is_bare_name(function->name))
        fputs(function->name, out);
    else
        ir_print_string(out, function->name);
    print_arguments(out, &function->body);
    print_hints(out, function, options);
    print_block(out, &function->body, 0, options);
    end_line(out, function->location, options);
}
