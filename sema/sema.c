// A whole file: parses it, applies -D, checks its file scope, and builds its exports.
#include <strings.h>

#include "parser/parse.h"
#include "sema/kernel.h"

static parse_unit start_parser(arena *memory, const sema_options *options, diagnostics *report) {
    parse_unit parser = {.memory = memory,
                         .report = report,
                         .include_folders = options->include_folders,
                         .include_count = options->include_count};
    for (const sema_type_name *type = sema_type_names; type->name; type++)
        parse_declare_type(&parser, type->name);
    return parser;
}

static bool replace_values(ast_node *list, diagnostics_spelling *name, ast_node *value) {
    bool is_found = false;
    for (ast_node *node = list; node; node = node->next) {
        if (node->kind == AST_DECLARATION) {
            is_found |= replace_values(node->body, name, value);
        } else if (node->kind == AST_KERNEL || node->kind == AST_HELPER) {
            is_found |= replace_values(node->generics, name, value);
        } else if (node->kind == AST_VARIABLE || node->kind == AST_TYPEDEF) {
            diagnostics_offer(name, node->name);
            if (ast_is_named(node, name->wanted)) {
                node->value = value;
                is_found = true;
            }
        }
    }
    return is_found;
}

static void apply_define(parse_unit *parser, const char *define) {
    size_t length = strcspn(define, "=");
    diagnostics_spelling name = {.wanted = arena_copy(parser->memory, define, length)};
    const char *text = arena_format(parser->memory, "-D %s%s", define, define[length] ? "" : "=1");
    ast_node *value = parse_definition(parser, text, (uint32_t)(strchr(text, '=') + 1 - text));
    if (!value || replace_values(parser->declarations.first, &name, value))
        return;
    diagnostics_error(parser->report, (source_span){0},
                      "-D %s matches no file-scope constant or compile-time parameter",
                      name.wanted);
    diagnostics_suggest(parser->report, &name);
}

static void add_global(sema_state *sema, const ast_node *node) {
    sema_unit *unit = sema->unit;
    arena *memory = unit->context->memory;
    sema_global **slot =
        (sema_global **)map_slot(memory, &unit->globals, node->name, strlen(node->name));
    if (*slot) {
        sema_error(sema, node->span, "'%s' is already declared", node->name);
        diagnostics_note(sema->report, (*slot)->node->span, "the first declaration is here");
        return;
    }
    *slot = ARENA_NEW(memory, sema_global);
    (*slot)->node = node;
    VECTOR_PUSH(memory, &unit->global_list, *slot);
}

static void check_function(sema_state *sema, const ast_node *node) {
    if (ast_count(node->parameters) > SEMA_MAX_ARGUMENTS ||
        ast_count(node->generics) > SEMA_MAX_ARGUMENTS) {
        sema_stop(sema, node->span, "'%s' has too many parameters: the limit is %d", node->name,
                  SEMA_MAX_ARGUMENTS);
        return;
    }
    AST_EACH (parameter, node->kind == AST_HELPER ? node->parameters : NULL)
        if (parameter->shape || parameter->pieces || parameter->packing)
            sema_error(sema, parameter->span,
                       "only a kernel's parameter can be a tensor\n"
                       "a helper takes a view as 'auto %s', and a tile as '%s[m, n] %s'",
                       parameter->name, parameter->type->name, parameter->name);
}

static void declare_globals(sema_state *sema, const ast_node *node) {
    if (node->kind == AST_DECLARATION) {
        AST_EACH (variable, node->body) {
            if (!(variable->type->flags & AST_CONST))
                sema_error(sema, variable->span, "'%s' is at file scope, so it must be const",
                           variable->name);
            add_global(sema, variable);
        }
    } else if (node->kind == AST_TYPEDEF) {
        add_global(sema, node);
    } else if (node->kind == AST_KERNEL || node->kind == AST_HELPER) {
        check_function(sema, node);
        add_global(sema, node);
    }
    if (node->kind != AST_KERNEL && node->attributes)
        sema_error(sema, node->attributes->span, "only a kernel or a loop takes attributes");
}

static void check_file_scope(sema_unit *unit, const ast_node *declarations, diagnostics *report) {
    int error_count = report->error_count;
    sema_export nothing = {0};
    sema_state sema = sema_state_create(unit, report, &nothing);
    AST_EACH (node, declarations)
        declare_globals(&sema, node);
    VECTOR_EACH (global, unit->global_list)
        if ((*global)->node->kind == AST_VARIABLE || (*global)->node->kind == AST_TYPEDEF)
            sema_global_value(&sema, *global);
    sema.mode.flat = "a static assertion";
    AST_EACH (node, declarations) {
        if (node->kind != AST_CALL)
            continue;
        sema_frame frame;
        sema_open_frame(&sema, &frame, node);
        sema_evaluate(&sema, node);
        sema_close_frame(&sema);
    }
    arena_destroy(sema.memory);
    unit->has_faults = report->error_count > error_count;
}

static bool is_assemblers_word(const char *name) {
    static const char *const words[] = {"_", "WARP_SZ", "function_name", "inlined_at", "vprintf"};
    for (int i = 0; i < COUNT_OF(words); i++)
        if (strcmp(name, words[i]) == 0)
            return true;
    return false;
}

// The name becomes NAME_launch in C, and NAME__VARIANT in the cubin.
static bool check_export_name(const ast_node *node, diagnostics *report) {
    const char *name = node->name;
    if (strncasecmp(name, "ctile", 5) == 0 && (name[5] == '_' || !name[5]))
        diagnostics_error(report, node->span,
                          "an export's name cannot start with 'ctile_', as the runtime's do");
    else if (strstr(name, "__"))
        diagnostics_error(report, node->span,
                          "an export's name cannot hold '__', which C++ reserves");
    else if (is_assemblers_word(name))
        diagnostics_error(report, node->span,
                          "an export cannot be called '%s', which the GPU's assembler reserves",
                          name);
    else
        return true;
    return false;
}

static bool exports_itself(const ast_node *node) {
    if (node->kind != AST_KERNEL || node->flags & AST_STATIC)
        return false;
    AST_EACH (generic, node->generics)
        if (!generic->value)
            return false;
    return true;
}

// An `export` takes its name from a kernel that would be exported under it.
static void build_exports(sema_program *program, const ast_node *declarations,
                          diagnostics *report) {
    arena *memory = program->unit->context->memory;
    map owners = {0};
    AST_EACH (node, declarations) {
        if (node->kind != AST_EXPORT && !exports_itself(node))
            continue;
        const ast_node **owner =
            (const ast_node **)map_slot(memory, &owners, node->name, strlen(node->name));
        if (*owner && (*owner)->kind == AST_EXPORT && node->kind == AST_EXPORT) {
            diagnostics_error(report, node->span, "'%s' is already exported", node->name);
            diagnostics_note(report, (*owner)->span, "the first export is here");
        } else if (!*owner || node->kind == AST_EXPORT) {
            *owner = node;
        }
    }
    AST_EACH (node, declarations) {
        sema_export export;
        if (!program->unit->has_stopped && node->name &&
            map_get(&owners, node->name, strlen(node->name)) == node &&
            check_export_name(node, report) &&
            sema_build_export(program->unit, node, NULL, 0, report, &export))
            VECTOR_PUSH(memory, &program->exports, export);
    }
}

// `error_count` is from before parsing.
static sema_program *compile(ir_context *context, parse_unit *parser, const sema_options *options,
                             int error_count) {
    static const ir_signature no_parameters = {0};
    diagnostics *report = parser->report;
    for (int i = 0; i < options->define_count && report->error_count == error_count; i++)
        apply_define(parser, options->defines[i]);
    if (report->error_count > error_count)
        return NULL;
    sema_program *program = ARENA_NEW(context->memory, sema_program);
    sema_unit *unit = program->unit = ARENA_NEW(context->memory, sema_unit);
    unit->context = context;
    unit->scratch = ir_kernel_create(context, "scratch", &no_parameters);
    VECTOR_EACH (file, parser->files)
        VECTOR_PUSH(context->memory, &program->files, *file);
    check_file_scope(unit, parser->declarations.first, report);
    build_exports(program, parser->declarations.first, report);
    return report->error_count > error_count ? NULL : program;
}

sema_program *sema_compile(ir_context *context, const char *path, const sema_options *options,
                           diagnostics *report) {
    int error_count = report->error_count;
    parse_unit parser = start_parser(context->memory, options, report);
    parse_path(&parser, path);
    return compile(context, &parser, options, error_count);
}

sema_program *sema_compile_text(ir_context *context, const char *path, const char *text,
                                size_t size, const sema_options *options, diagnostics *report) {
    int error_count = report->error_count;
    parse_unit parser = start_parser(context->memory, options, report);
    parser.forbids_includes = true;
    parse_text(&parser, path, text, size);
    return compile(context, &parser, options, error_count);
}

sema_export *sema_instantiate(sema_program *program, const sema_export *original,
                              const sema_choice *choices, int choice_count, diagnostics *report) {
    sema_unit *unit = program->unit;
    sema_export *export = ARENA_NEW(unit->context->memory, sema_export);
    unit->step_count = unit->op_count = 0;
    unit->has_stopped = false;
    return sema_build_export(unit, original->declaration, choices, choice_count, report, export)
               ? export
               : NULL;
}

bool sema_print_ast(arena *memory, const char *path, const sema_options *options, FILE *output,
                    diagnostics *report) {
    int error_count = report->error_count;
    parse_unit parser = start_parser(memory, options, report);
    parse_path(&parser, path);
    if (report->error_count == error_count)
        ast_print(output, parser.declarations.first);
    return report->error_count == error_count;
}
