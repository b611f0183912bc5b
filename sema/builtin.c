// Finds builtins, and checks a call's arguments and options against the builtin's row.
#include "sema/builtin.h"

static const sema_builtin tune_builtins[] = {{.name = "tune", .pattern = "n*"}, {0}};
static const sema_builtin *const tables[] = {
    sema_access_builtins, sema_view_builtins,  sema_reduce_builtins, sema_math_builtins,
    sema_tile_builtins,   sema_debug_builtins, tune_builtins};

const sema_builtin *sema_builtin_named(const char *name) {
    for (int i = 0; i < COUNT_OF(tables); i++)
        for (const sema_builtin *builtin = tables[i]; builtin->name; builtin++)
            if (builtin->name[0] == name[0] && strcmp(builtin->name, name) == 0)
                return builtin;
    return NULL;
}

void sema_offer_builtins(diagnostics_spelling *spelling) {
    for (int i = 0; i < COUNT_OF(tables); i++)
        for (const sema_builtin *builtin = tables[i]; builtin->name; builtin++)
            diagnostics_offer(spelling, builtin->name);
}

// Whether `word` is in a list of words, each followed by a space.
static bool has_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (; words && *words; words = strchr(words, ' ') + 1)
        if (strncmp(words, word, length) == 0 && words[length] == ' ')
            return true;
    return false;
}

const char *sema_foreign_name_hint(const char *name) {
    static const char *const hints[][2] = {
        {"blockIdx program_id bid ", "a block's index is block(axis)"},
        {"gridDim num_programs num_blocks ", "the number of blocks is blocks(axis)"},
        {"threadIdx blockDim ", "there are no threads: a block works on whole tiles"},
        {"arange ", "iota(n) is 0, 1, ... n - 1"},
        {"where select ", "'condition ? a : b' selects lane by lane"},
        {"dot matmul ", "mma(a, b, acc) multiplies tiles"},
        {"zeros full ", "declare the tile with a value: 'f32[64, 32] t = 0;'"},
        {"maximum minimum fmax fmin fmaxf fminf ", "max(a, b) and min(a, b) work lane by lane"},
        {"long size_t int64_t ", "the 64-bit integers are i64 and u64"},
        {"char short ", "the narrow integers are i8, u8, i16 and u16"},
        {"half float16 bfloat16 ", "the 16-bit floats are f16 and bf16"},
    };
    for (int i = 0; i < COUNT_OF(hints); i++)
        if (has_word(hints[i][0], name))
            return hints[i][1];
    return NULL;
}

static void refuse_option(sema_state *sema, const sema_builtin *builtin, const ast_node *option) {
    diagnostics_spelling spelling = {.wanted = option->name};
    const char *known = NULL;
    for (const char *word = builtin->options; word && *word; word = strchr(word, ' ') + 1) {
        const char *name = arena_copy(sema->memory, word, strcspn(word, " "));
        diagnostics_offer(&spelling, name);
        known = arena_format(sema->memory, "%s .%s", known ? known : "\nit takes", name);
    }
    sema_error(sema, option->span, "unknown option '.%s' for '%s'%s", option->name, builtin->name,
               spelling.nearest || !known ? sema_suggestion(sema, &spelling) : known);
}

static sema_value evaluate_option(sema_state *sema, const ast_node *option) {
    const ast_node *value = option->value;
    if (!value && has_word("reverse unchecked tma ", option->name))
        return sema_constant(sema, &sema_bool, true, option->span);
    if (!value)
        return sema_error(sema, option->span, "'.%s' needs a value: .%s = ...", option->name,
                          option->name);
    if (has_word("order scope ", option->name)) // these take a word, which is not looked up
        return (sema_value){
            .kind = SEMA_STRING, .span = value->span, .text = sema_quote(sema, value->span)};
    return sema_expect(sema, sema_evaluate_named(sema, value, option->name),
                       ast_is_named(option, "step") ? SEMA_LIST : SEMA_NUMBER);
}

bool sema_add_option(sema_state *sema, sema_call *call, const ast_node *option) {
    if (!has_word(call->builtin->options, option->name)) {
        refuse_option(sema, call->builtin, option);
        return false;
    }
    if (sema_option(call, option->name)) {
        sema_error(sema, option->span, "'.%s' is given twice", option->name);
        return false;
    }
    sema_value value = evaluate_option(sema, option);
    call->options[call->option_count].name = option->name;
    call->options[call->option_count++].value = value;
    return value.kind;
}

bool sema_refuse_undotted_option(sema_state *sema, const sema_builtin *builtin,
                                 const ast_node *argument) {
    const ast_node *name = argument->kind == AST_ASSIGN ? argument->left : NULL;
    if (!name || name->kind != AST_NAME || !has_word(builtin->options, name->name) ||
        sema_find_local(sema, name->name))
        return false;
    sema_error(sema, name->span, "an option starts with a dot\nwrite .%s",
               sema_quote(sema, argument->span));
    return true;
}

const sema_value *sema_option(const sema_call *call, const char *name) {
    for (int i = 0; i < call->option_count; i++)
        if (strcmp(call->options[i].name, name) == 0)
            return &call->options[i].value;
    return NULL;
}

bool sema_flag_option(sema_state *sema, const sema_call *call, const char *name, bool *flag) {
    const sema_value *value = sema_option(call, name);
    if (!value)
        return true;
    if (!sema_require_constant(sema, *value, arena_format(sema->memory, "'.%s'", name)))
        return false;
    *flag = sema_real_value(*value) != 0;
    return true;
}

static bool check_count(sema_state *sema, const sema_call *call) {
    const sema_builtin *builtin = call->builtin;
    int least = (int)strcspn(builtin->pattern, "|*");
    int most = strchr(builtin->pattern, '*')
                   ? SEMA_MAX_ARGUMENTS
                   : (int)strlen(builtin->pattern) - (strchr(builtin->pattern, '|') != NULL);
    if (call->count >= least && call->count <= most)
        return true;
    int expected = call->count < least ? least : most;
    sema_error(sema, call->span, "'%s' takes %s%d argument%s, not %d\nwrite %s(%s)", builtin->name,
               least == most         ? ""
               : call->count < least ? "at least "
                                     : "at most ",
               expected, expected == 1 ? "" : "s", call->count, builtin->name, builtin->usage);
    return false;
}

static bool check_kinds(sema_state *sema, const sema_call *call, sema_value *arguments) {
    static const char letters[] = "nvpctlsh";
    static const sema_kind kinds[] = {SEMA_NUMBER, SEMA_VIEW, SEMA_PARTITION, SEMA_CHUNK,
                                      SEMA_TYPE,   SEMA_LIST, SEMA_STRING,    SEMA_HELPER};
    const char *pattern = call->builtin->pattern;
    bool is_valid = true;
    for (int i = 0; i < call->count; i++) {
        pattern += *pattern == '|';
        if (*pattern != 'x')
            arguments[i] =
                sema_expect(sema, arguments[i], kinds[strchr(letters, *pattern) - letters]);
        is_valid &= arguments[i].kind != SEMA_ERROR;
        pattern += pattern[1] != '*';
    }
    return is_valid;
}

sema_value sema_call_builtin(sema_state *sema, sema_call *call, sema_value *arguments) {
    const sema_builtin *builtin = call->builtin;
    if (!builtin->build)
        return sema_error(sema, call->span, "'%s' can only be called by its name", builtin->name);
    if (sema->mode.flat && builtin->traits & (SEMA_EFFECT | SEMA_TILES))
        return sema_error(sema, call->span, "'%s' cannot be used in %s", builtin->name,
                          sema->mode.flat);
    if (!check_count(sema, call) || !check_kinds(sema, call, arguments))
        return SEMA_FAILED;
    call->arguments = arguments;
    sema_locate(sema, call->span);
    return builtin->build(sema, call);
}

sema_value sema_result(const sema_call *call, const sema_element *element, ir_value *ir) {
    sema_value result = sema_number_of(element, ir, call->span);
    result.is_constant = !ir->type->shape.rank && ir_is_constant(ir, NULL);
    for (int i = 0; i < call->count; i++)
        result.is_constant &=
            call->arguments[i].kind != SEMA_NUMBER || call->arguments[i].is_constant;
    return result;
}
