// Runs the parser over files, follows includes, and keeps the names that the scanner must know.
#include "parser/parse.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "parser.h"

#include "lexer.h"

parse_name *parse_intern(parse_unit *unit, const char *text, size_t length) {
    parse_name **name = (parse_name **)map_slot(unit->memory, &unit->names, text, length);
    if (!*name) {
        *name = ARENA_NEW(unit->memory, parse_name);
        (*name)->text = arena_copy(unit->memory, text, length);
    }
    return *name;
}

void parse_declare(parse_unit *unit, const char *name, parse_meaning meaning) {
    parse_name *entry = parse_intern(unit, name, strlen(name));
    if (entry->meaning != meaning)
        VECTOR_PUSH(unit->memory, &unit->shadows, (parse_shadow){entry, entry->meaning});
    entry->meaning = meaning;
}

void parse_declare_type(parse_unit *unit, const char *name) {
    parse_intern(unit, name, strlen(name))->meaning = PARSE_TYPE;
}

void parse_close_scope(parse_unit *unit, int shadow_count) {
    while (unit->shadows.count > shadow_count) {
        parse_shadow shadow = unit->shadows.items[--unit->shadows.count];
        shadow.name->meaning = shadow.outer_meaning;
    }
}

void parse_stop_nesting(parse_unit *unit, source_span span) {
    if (!unit->has_stopped)
        diagnostics_error(unit->report, span, "the code nests too deeply: the limit is %d levels",
                          PARSE_MAX_DEPTH);
    unit->has_stopped = true;
}

ast_node *parse_node(parse_unit *unit, const ast_node *node) {
    ast_node *result = ast_create(unit->memory, node);
    if (result->depth > PARSE_MAX_DEPTH)
        parse_stop_nesting(unit, node->span);
    if (++unit->node_count > PARSE_MAX_NODES && !unit->has_stopped) {
        diagnostics_error(unit->report, node->span,
                          "the source is too large: the limit is %d names, numbers and operators",
                          PARSE_MAX_NODES);
        unit->has_stopped = true;
    }
    return result;
}

parse_list parse_append(parse_list list, ast_node *node) {
    if (!node)
        return list;
    if (list.last)
        list.last->next = node;
    return (parse_list){list.first ? list.first : node, node};
}

static ast_node *run_parser(parse_unit *unit, const source_file *file, uint32_t offset,
                            bool wants_value) {
    parse_state state = {.unit = unit, .token = {file, offset, offset}, .wants_value = wants_value};
    yyscan_t scanner;
    if (ctile_yylex_init_extra(&state, &scanner))
        abort();
    ctile_yy_scan_bytes(file->text + offset, (int)(file->size - offset), scanner);
    int status = ctile_yyparse(scanner, &state);
    ctile_yylex_destroy(scanner);
    return status ? NULL : state.value;
}

// `file` is NULL, with errno set, if it could not be read.
static void parse_file(parse_unit *unit, const source_file *file, const char *path,
                       source_span included_at) {
    unit->byte_count += file ? file->size : 0;
    if (file ? unit->byte_count > SOURCE_MAX_BYTES : errno == EFBIG) {
        diagnostics_error(unit->report, included_at,
                          "'%s' is too large: the limit is %d MiB of source, includes and all",
                          path, SOURCE_MAX_BYTES >> 20);
        unit->has_stopped = true;
    } else if (!file) {
        diagnostics_error(unit->report, included_at, "cannot read '%s': %s", path, strerror(errno));
    } else if (strlen(file->text) < file->size) {
        diagnostics_error(unit->report, included_at, "'%s' is not UTF-8 text: it has a zero byte",
                          path);
        diagnostics_hint(unit->report, "if it is UTF-16, save it as UTF-8");
    } else {
        VECTOR_PUSH(unit->memory, &unit->files, file);
        run_parser(unit, file, 0, false);
    }
}

static void parse_once(parse_unit *unit, const char *path, source_span included_at) {
    char *real = realpath(path, NULL);
    const char *key = real ? real : path;
    void **seen = map_slot(unit->memory, &unit->real_paths, key, strlen(key));
    free(real);
    if (*seen)
        return;
    *seen = unit;
    parse_file(unit, source_read(unit->memory, path), path, included_at);
}

void parse_path(parse_unit *unit, const char *path) {
    parse_once(unit, path, (source_span){0});
}

void parse_text(parse_unit *unit, const char *path, const char *text, size_t size) {
    parse_file(unit, source_from_memory(unit->memory, path, text, size), path, (source_span){0});
}

ast_node *parse_definition(parse_unit *unit, const char *text, uint32_t offset) {
    return run_parser(unit, source_from_memory(unit->memory, "<command line>", text, strlen(text)),
                      offset, true);
}

// Looks beside the including file, then in each -I folder.
static const char *find_include(parse_unit *unit, const char *name, const char *includer) {
    const char *slash = strrchr(includer, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - includer) : 0;
    const char *path = arena_format(unit->memory, "%.*s%s", folder_length, includer, name);
    for (int i = 0; access(path, F_OK) != 0; i++) {
        if (i == unit->include_count || name[0] == '/')
            return NULL;
        path = arena_format(unit->memory, "%s/%s", unit->include_folders[i], name);
    }
    return path;
}

void parse_include(parse_unit *unit, const char *name, source_span span) {
    const char *path = unit->forbids_includes ? NULL : find_include(unit, name, span.file->path);
    if (!path) {
        diagnostics_error(unit->report, span, "cannot find '%s' to include", name);
        diagnostics_hint(unit->report, "name its folder with -I");
        unit->has_stopped = true; // its types would be missed all through the file
    } else if (unit->include_depth == PARSE_MAX_INCLUDE_DEPTH) {
        diagnostics_error(unit->report, span, "includes nest too deeply: the limit is %d",
                          PARSE_MAX_INCLUDE_DEPTH);
        unit->has_stopped = true;
    } else {
        unit->include_depth++;
        parse_once(unit, path, span);
        unit->include_depth--;
    }
}
