// printf, assert and static_assert.
#include "sema/builtin.h"

static const char digits[] = "0123456789";

typedef struct {
    size_t prefix; // the bytes of the %, the flags, the width and the precision
    size_t length; // and with the size and the letter
    char letter;   // 0 if it is not one that we print
} conversion;

static conversion read_conversion(const char *text) {
    size_t at = 1 + strspn(text + 1, "-+ #0"), width = strspn(text + at, digits), precision = 0;
    at += width;
    if (text[at] == '.') {
        precision = strspn(text + at + 1, digits);
        at += 1 + precision;
    }
    size_t end = at + strspn(text + at, "hlzjt");
    bool is_valid =
        text[end] && strchr("diuoxXeEfFgGaA", text[end]) && width <= 2 && precision <= 2;
    return (conversion){at, end + (text[end] != '\0'), (char)(is_valid ? text[end] : 0)};
}

// The argument as it is printed: at least 32 bits wide.
static sema_value printed(sema_state *sema, sema_value value, char letter) {
    bool wants_float = strchr("eEfFgGaA", letter);
    if (wants_float != sema_is_float(value.element))
        return sema_error(sema, value.span, "'%%%c' prints %s, but this is %s\nuse %s", letter,
                          wants_float ? "a float" : "an integer", sema_type_text(sema, value),
                          wants_float ? "%d" : "%f or %g");
    if (!wants_float)
        return sema_promote(sema, value);
    return sema_cast(sema, value,
                     value.element == &sema_f64 || value.is_literal ? &sema_f64 : &sema_f32);
}

// Each size is set from its argument, so that no format can lose the top half of a value.
static sema_value build_printf(sema_state *sema, const sema_call *call) {
    sema_value format = call->arguments[0];
    char *text = arena_allocate(sema->unit->context->memory, 2 * strlen(format.text) + 1),
         *end = text;
    ir_value *operands[SEMA_MAX_ARGUMENTS + 1] = {0};
    int count = 0;
    for (const char *at = format.text; *at;) {
        if (at[0] != '%' || at[1] == '%') {
            size_t length = at[0] == '%' ? 2 : 1;
            end = mempcpy(end, at, length);
            at += length;
            continue;
        }
        conversion next = read_conversion(at);
        if (!next.letter)
            return sema_error(sema, format.span,
                              "printf cannot print '%.*s'\nit takes %%d %%i %%u "
                              "%%o %%x %%e %%f %%g and %%a, with a width and a precision below 100",
                              (int)strcspn(at, "\n") < (int)next.length ? 1 : (int)next.length, at);
        if (++count == call->count)
            return sema_error(sema, call->span, "the format has more conversions than arguments");
        sema_value value = printed(sema, call->arguments[count], next.letter);
        if (!value.kind)
            return value;
        operands[count - 1] = value.ir;
        end =
            stpcpy(mempcpy(end, at, next.prefix), value.element->scalar == SCALAR_I64 ? "ll" : "");
        *end++ = next.letter;
        at += next.length;
    }
    if (count + 1 < call->count)
        return sema_error(sema, call->arguments[count + 1].span,
                          "the format has no conversion for this argument");
    ir_build_op(&sema->builder, IR_PRINT, operands, count + 1, &(ir_attributes){.text = text});
    return SEMA_NOTHING;
}

static const char *message_of(sema_state *sema, const sema_call *call) {
    return call->count > 1 ? call->arguments[1].text
                           : arena_format(sema->unit->context->memory, "%s",
                                          sema_quote(sema, call->arguments[0].span));
}

static sema_value build_assert(sema_state *sema, const sema_call *call) {
    sema_value condition = sema_truth(sema, call->arguments[0]);
    if (!condition.kind)
        return condition;
    if (!ir_equals(condition.ir, 1))
        ir_build_op(&sema->builder, IR_ASSERT, &condition.ir, 1,
                    &(ir_attributes){.text = message_of(sema, call)});
    return SEMA_NOTHING;
}

static sema_value build_static_assert(sema_state *sema, const sema_call *call) {
    sema_value condition = call->arguments[0];
    if (!sema_require_constant(sema, condition, "the condition of static_assert"))
        return SEMA_FAILED;
    if (sema_real_value(condition) == 0)
        return sema_error(sema, condition.span, "static assertion failed: %s",
                          message_of(sema, call));
    return SEMA_NOTHING;
}

const sema_builtin sema_debug_builtins[] = {
    {"printf", "s|n*", "\"format\", ...", NULL, build_printf, 0, SEMA_EFFECT},
    {"assert", "n|s", "condition, \"text\"", NULL, build_assert, 0, SEMA_EFFECT},
    {"static_assert", "n|s", "condition, \"text\"", NULL, build_static_assert, 0, 0},
    {0},
};
