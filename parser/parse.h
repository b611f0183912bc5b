// Parses a file, with those that it includes, into one list of declarations.
#ifndef PARSER_PARSE_H
#define PARSER_PARSE_H

#include "parser/ast.h"
#include "support/diagnostics.h"

enum {
    PARSE_MAX_DEPTH = 1000,
    PARSE_MAX_NODES = 1000000,
    PARSE_MAX_INCLUDE_DEPTH = 64,
    PARSE_MAX_NAME = 200,
};

typedef struct {
    ast_node *first, *last;
} parse_list;

// What the scanner takes a name for.
typedef enum { PARSE_ORDINARY, PARSE_TYPE, PARSE_GENERIC_HELPER } parse_meaning;

typedef struct {
    const char *text;
    parse_meaning meaning;
} parse_name;

typedef struct {
    parse_name *name;
    parse_meaning outer_meaning;
} parse_shadow;

// Zero it, then set the fields down to `forbids_includes`.
typedef struct {
    arena *memory;
    diagnostics *report;
    const char *const *include_folders;
    int include_count;
    bool forbids_includes;

    parse_list declarations;
    VECTOR(const source_file *) files;
    map names, real_paths;
    VECTOR(parse_shadow) shadows;
    int file_scope; // how many of the shadows are at file scope
    int node_count, include_depth;
    size_t byte_count;
    bool has_stopped; // at a limit
} parse_unit;

// Makes the scanner take `name` for a type from now on.
void parse_declare_type(parse_unit *unit, const char *name);
// These report their errors.
void parse_path(parse_unit *unit, const char *path);
void parse_text(parse_unit *unit, const char *path, const char *text, size_t size);
// The expression or type that starts at `offset` of a -D option's text, or NULL.
ast_node *parse_definition(parse_unit *unit, const char *text, uint32_t offset);

// The rest is for the scanner and the grammar.
typedef struct {
    parse_unit *unit;
    source_span token, previous_token;
    bool wants_value, has_started;
    ast_node *value;
    int error_line; // of the last syntax error
} parse_state;

parse_name *parse_intern(parse_unit *unit, const char *text, size_t length);
void parse_declare(parse_unit *unit, const char *name, parse_meaning meaning);
// Forgets all but the first `shadow_count` declarations.
void parse_close_scope(parse_unit *unit, int shadow_count);
ast_node *parse_node(parse_unit *unit, const ast_node *node);
parse_list parse_append(parse_list list, ast_node *node);
void parse_include(parse_unit *unit, const char *name, source_span span);
// Reports that the source nests too deeply, and gives up.
void parse_stop_nesting(parse_unit *unit, source_span span);

#endif
