// The syntax tree. Every child is the head of a list, linked by `next`; most lists hold one node.
#ifndef PARSER_AST_H
#define PARSER_AST_H

#include <stdio.h>

#include "support/scalar.h"
#include "support/source.h"

// Each kind, its name in print, and the children that it uses.
#define AST_KINDS(X)                                                                               \
    X(INTEGER, "integer")                                                                          \
    X(REAL, "real")                                                                                \
    X(STRING, "string")                                                                            \
    X(NAME, "name")                                                                                \
    X(TYPE, "type")               /* shape; the name may be auto, void or type */                  \
    X(UNARY, "unary")             /* left */                                                       \
    X(BINARY, "binary")           /* left, right */                                                \
    X(AND, "and")                 /* left, right */                                                \
    X(OR, "or")                   /* left, right */                                                \
    X(COMMA, "comma")             /* left, right */                                                \
    X(ASSIGN, "assign")           /* left, right; ++x is x += 1 */                                 \
    X(POSTFIX, "postfix")         /* the same, giving the old value */                             \
    X(CONDITIONAL, "conditional") /* condition, then, otherwise */                                 \
    X(CAST, "cast")               /* type, value */                                                \
    X(CALL, "call")               /* callee, arguments, generics */                                \
    X(SUBSCRIPT, "subscript")     /* left, arguments */                                            \
    X(SLICE, "slice")             /* left +: right, or neither for the whole axis */               \
    X(RANGE, "range")             /* left : right, which is only parsed to be refused */           \
    X(OPTION, "option")           /* value */                                                      \
    X(LIST, "list")               /* arguments */                                                  \
    X(BLOCK, "block")             /* body */                                                       \
    X(DECLARATION, "declaration") /* body: its variables */                                        \
    X(VARIABLE, "variable")       /* type, shape, pieces, value, packing */                        \
    X(TYPEDEF, "typedef")         /* value */                                                      \
    X(VIEW, "view")               /* parameters: each with its bound as value; body */             \
    X(IF, "if")                   /* condition, then, otherwise */                                 \
    X(FOR, "for")                 /* condition, step, body, attributes, start; also a while */     \
    X(DO, "do")                   /* condition, body */                                            \
    X(FOR_EACH, "for-each")       /* parameters: one, with its value; body, attributes */          \
    X(BREAK, "break")                                                                              \
    X(CONTINUE, "continue")                                                                        \
    X(RETURN, "return")       /* value */                                                          \
    X(ATTRIBUTE, "attribute") /* arguments */                                                      \
    X(CLAUSE, "clause")       /* arguments of grid or requires */                                  \
    X(HELPER, "helper")       /* type, parameters, generics, body, attributes */                   \
    X(KERNEL, "kernel")       /* parameters, generics, body, attributes, clauses */                \
    X(EXPORT, "export")       /* body: its instances */                                            \
    X(INSTANCE, "instance")   /* generics */

typedef enum {
#define AST_ENUMERATOR(kind, text) AST_##kind,
    AST_KINDS(AST_ENUMERATOR)
#undef AST_ENUMERATOR
} ast_kind;

typedef enum {
    AST_CONST = 1,
    AST_STATIC = 2,
    AST_REFERENCE = 4,
    // A literal's suffixes and base.
    AST_UNSIGNED = 8,
    AST_LONG = 16,
    AST_SINGLE = 32,
    AST_DECIMAL = 64,
    // The node is, or holds, a return; or a break out of a loop around it.
    AST_RETURNS = 128,
    AST_BREAKS = 256,
} ast_flag;

enum { AST_CHILDREN = 6 };

typedef struct ast_node ast_node;
struct ast_node {
    ast_kind kind : 8;
    scalar_op operation : 8; // of a binary operator or a compound assignment
    unsigned flags : 16;
    int depth;
    source_span span; // for a declaration, of its name
    const char *name; // or an operator's spelling, or a string's text
    union {
        uint64_t integer;
        double real;
    };
    union {
        ast_node *children[AST_CHILDREN];
        struct {
            union {
                ast_node *left, *condition, *callee, *type;
            };
            union {
                ast_node *right, *then, *arguments, *parameters, *shape, *step;
            };
            union {
                ast_node *otherwise, *generics, *pieces;
            };
            union {
                ast_node *body, *value;
            };
            union {
                ast_node *attributes, *packing;
            };
            union {
                ast_node *clauses, *start;
            };
        };
    };
    ast_node *next;
};

#define AST_EACH(item, list) for (const ast_node *item = (list); item; item = item->next)
#define AST_EACH_CHILD(child, node)                                                                \
    for (int child##_slot = 0; child##_slot < AST_CHILDREN; child##_slot++)                        \
        AST_EACH (child, (node)->children[child##_slot])

static inline bool ast_is_named(const ast_node *node, const char *name) {
    return node->name && strcmp(node->name, name) == 0;
}

// Copies `node` into the arena, and works out its depth and the jumps that it holds.
ast_node *ast_create(arena *memory, const ast_node *node);
int ast_count(const ast_node *list);
// The first node of the list with this name, or NULL.
const ast_node *ast_find(const ast_node *list, const char *name);
// One node a line, with children indented.
void ast_print(FILE *output, const ast_node *list);

#endif
