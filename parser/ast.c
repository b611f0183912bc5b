// Makes and prints syntax trees.
#include "parser/ast.h"

#include <inttypes.h>

ast_node *ast_create(arena *memory, const ast_node *node) {
    ast_node *copy = ARENA_NEW(memory, ast_node);
    *copy = *node;
    bool is_loop = node->kind == AST_FOR || node->kind == AST_DO || node->kind == AST_FOR_EACH;
    AST_EACH_CHILD (child, node) {
        copy->flags |= child->flags & (is_loop ? AST_RETURNS : AST_RETURNS | AST_BREAKS);
        if (copy->depth <= child->depth)
            copy->depth = child->depth + 1;
    }
    return copy;
}

int ast_count(const ast_node *list) {
    int count = 0;
    AST_EACH (node, list)
        count++;
    return count;
}

const ast_node *ast_find(const ast_node *list, const char *name) {
    AST_EACH (node, list)
        if (ast_is_named(node, name))
            return node;
    return NULL;
}

// Names the children whose place among their siblings would not tell their part.
static const char *role_of(const ast_node *parent, ast_node *const *child) {
    if (parent->kind == AST_FOR && child != &parent->attributes && child != &parent->body) {
        if (child == &parent->condition)
            return "while: ";
        return child == &parent->step ? "step: " : "start: ";
    }
    if (parent->kind == AST_VARIABLE && child != &parent->type) {
        if (child == &parent->shape || child == &parent->pieces)
            return child == &parent->shape ? "extent: " : "by: ";
        return child == &parent->packing ? "packed: " : "value: ";
    }
    if (parent->kind == AST_IF || parent->kind == AST_CONDITIONAL)
        return child == &parent->otherwise ? "else: " : "";
    return child == &parent->generics ? "compile-time: " : "";
}

static void print_detail(FILE *output, const ast_node *node) {
    if (node->kind == AST_INTEGER)
        fprintf(output, " %" PRIu64, node->integer);
    else if (node->kind == AST_REAL)
        fprintf(output, " %.17g", node->real);
    else if (node->kind == AST_STRING)
        fprintf(output, " %.*s", (int)(node->span.end - node->span.begin),
                node->span.file->text + node->span.begin);
    else if (node->name)
        fprintf(output, " %s", node->name);
    static const char *const flags[] = {"const", "static", "reference", "unsigned", "long", "f32"};
    for (int bit = 0; bit < COUNT_OF(flags); bit++)
        if (node->flags >> bit & 1)
            fprintf(output, " %s", flags[bit]);
}

static void print_list(FILE *output, const ast_node *list, const char *role, int indent) {
#define AST_TEXT(kind, text) text,
    static const char *const kinds[] = {AST_KINDS(AST_TEXT)};
#undef AST_TEXT
    AST_EACH (node, list) {
        source_position position = source_locate(node->span);
        fprintf(output, "%*s%s%s", indent, "", role, kinds[node->kind]);
        print_detail(output, node);
        fprintf(output, " <%d:%d>\n", position.line, position.column);
        static const int source_order[AST_CHILDREN] = {4, 5, 0, 1, 2, 3};
        for (int i = 0; i < AST_CHILDREN; i++) {
            ast_node *const *child = &node->children[source_order[i]];
            print_list(output, *child, role_of(node, child), indent + 2);
        }
    }
}

void ast_print(FILE *output, const ast_node *list) {
    print_list(output, list, "", 0);
}
