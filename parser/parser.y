// The grammar. Actions only build nodes. It accepts a little too much, so that the next stage can
// refuse it in the user's terms.
%require "3.7"
%expect 0
%define api.pure full
%define api.prefix {ctile_yy}
%define api.token.prefix {TOKEN_}
%define api.location.type {source_span}
%define parse.error custom
%define parse.lac full
%locations
%param {void *scanner}
%parse-param {parse_state *state}

%code requires {
#include "parser/parse.h"

typedef struct {
    const char *spelling;
    scalar_op operation;
} parse_operator;
}

%code provides {
int ctile_yylex(CTILE_YYSTYPE *value, source_span *span, void *scanner);
}

%code {
#include "parser/literal.h"

#define YYLLOC_DEFAULT(result, parts, count)                                                       \
    ((result) = (source_span){YYRHSLOC(parts, count).file,                                         \
                              (count) ? YYRHSLOC(parts, 1).begin : YYRHSLOC(parts, 0).end,         \
                              YYRHSLOC(parts, count).end})
#define UNIT (state->unit)
#define NODE(code, where, ...)                                                                     \
    parse_node(UNIT, &(ast_node){.kind = AST_##code, .span = where, __VA_ARGS__})
#define OPERATOR(code, where, symbol, first, second)                                               \
    NODE(code, where, .name = (symbol).spelling, .operation = (symbol).operation, .left = first,   \
         .right = second)
#define ONE(where) NODE(INTEGER, where, .integer = 1)
#define EMPTY ((parse_list){0})
#define LIST(node) parse_append(EMPTY, node)

// Bison counts errors in a variable that it never reads.
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"

static void ctile_yyerror(const source_span *span, void *scanner, parse_state *state,
                          const char *message);
static void add_declaration(parse_unit *unit, ast_node *node);
static ast_node *declare_variables(parse_unit *unit, ast_node *type, parse_list variables,
                                   source_span span);
}

%union {
    ast_node *node;
    parse_list list;
    parse_operator symbol;
    const char *text;
    int number;
}

%token END 0 "the end of the file"
%token START_FILE START_VALUE
%token <text> NAME "a name" TYPE_NAME "a type" GENERIC_NAME PLACEHOLDER INCLUDE STATIC_ASSERT
%token <text> BY CLAUSE PACKED TYPE VIEW
%token <node> NUMBER STRING
%token <symbol> '+' '-' '*' '/' '%' '&' '|' '^' '<' '>' '=' '!' '~'
%token <symbol> SHIFT ORDER EQUALITY INCREMENT UPDATE
%token AND OR SLICE BREAK CONTINUE DO ELSE EXPORT FOR IF INLINE KERNEL RETURN STATIC TYPEDEF
%token WHILE "'while'" CONST "'const'"

%type <text> name new_name
%type <number> scope storage
%type <symbol> prefix
%type <node> declaration definition attribute instance generic generic_name parameter tensor extent
%type <node> clause type named_type any_type local_type outer_type block statement loop loop_start
%type <node> variables variable variable_name coordinate typedef assertion optional_expression
%type <node> expression assignment conditional logical arithmetic unary postfix primary
%type <node> initializer argument generic_argument subscript
%type <list> attributes attribute_groups attribute_list instances generics generic_list parameters
%type <list> parameter_list extents clauses statements variable_list coordinates expressions
%type <list> arguments argument_list generic_arguments generic_argument_list subscripts strings

%precedence THEN
%precedence ELSE
%left OR
%left AND
%left '|'
%left '^'
%left '&'
%left EQUALITY
%left '<' '>' ORDER
%left SHIFT
%left '+' '-'
%left '*' '/' '%'

%%

input
    : START_FILE declarations
    | START_VALUE expression { state->value = $2; }
    | START_VALUE named_type { state->value = $2; }
    ;

/* File scope */

declarations
    : %empty
    | declarations declaration { add_declaration(UNIT, $2); }
    ;

declaration
    : attributes storage definition {
        $$ = $3;
        $$->flags |= (unsigned)$2;
        $$->attributes = $1.first;
    }
    | EXPORT new_name '=' instances ';' { $$ = NODE(EXPORT, @2, .name = $2, .body = $4.first); }
    | INCLUDE { parse_include(UNIT, $1, @1); $$ = NULL; }
    | typedef
    | assertion
    | ';' { $$ = NULL; }
    | error ';' { $$ = NULL; }
    | error block { $$ = NULL; }
    ;

definition
    : KERNEL new_name generics '(' parameters ')' clauses block {
        $$ = NODE(KERNEL, @2, .name = $2, .generics = $3.first, .parameters = $5.first,
                  .clauses = $7.first, .body = $8);
    }
    | outer_type new_name generics '(' parameters ')' block {
        $$ = NODE(HELPER, @2, .name = $2, .type = $1, .generics = $3.first,
                  .parameters = $5.first, .body = $7);
    }
    | outer_type variable_list ';' { $$ = declare_variables(UNIT, $1, $2, @$); }
    ;

storage
    : %empty { $$ = 0; }
    | storage STATIC { $$ = AST_STATIC; }
    | storage INLINE { $$ = $1; }
    ;

attributes: %empty { $$ = EMPTY; } | attribute_groups;

attribute_groups: attribute_list ']' ']';

attribute_list
    : '[' '[' attribute { $$ = LIST($3); }
    | attribute_groups '[' '[' attribute { $$ = parse_append($1, $4); }
    | attribute_list ',' attribute { $$ = parse_append($1, $3); }
    ;

attribute
    : name { $$ = NODE(ATTRIBUTE, @$, .name = $1); }
    | name '(' arguments ')' { $$ = NODE(ATTRIBUTE, @$, .name = $1, .arguments = $3.first); }
    ;

instances: instance { $$ = LIST($1); } | instances ',' instance { $$ = parse_append($1, $3); };

instance
    : new_name { $$ = NODE(INSTANCE, @$, .name = $1); }
    | new_name generic_arguments { $$ = NODE(INSTANCE, @$, .name = $1, .generics = $2.first); }
    ;

generics: %empty { $$ = EMPTY; } | '<' generic_list '>' { $$ = $2; };

generic_list
    : generic { $$ = LIST($1); }
    | generic_list ',' generic { $$ = parse_append($1, $3); }
    ;

generic
    : generic_name
    | generic_name '=' arithmetic { $$ = $1; $$->value = $3; }
    | generic_name '=' named_type { $$ = $1; $$->value = $3; }
    ;

generic_name
    : TYPE new_name {
        parse_declare(UNIT, $2, PARSE_TYPE);
        $$ = NODE(VARIABLE, @2, .name = $2, .type = NODE(TYPE, @1, .name = $1));
    }
    | any_type variable_name { $$ = $2; $$->type = $1; }
    ;

parameters
    : %empty { $$ = EMPTY; }
    | PLACEHOLDER { $$ = EMPTY; }
    | parameter_list
    ;

parameter_list
    : parameter { $$ = LIST($1); }
    | parameter_list ',' parameter { $$ = parse_append($1, $3); }
    ;

parameter
    : outer_type tensor { $$ = $2; $$->type = $1; }
    | outer_type '&' variable_name { $$ = $3; $$->type = $1; $$->flags |= AST_REFERENCE; }
    | outer_type '*' tensor {
        diagnostics_error(UNIT->report, @2, "there are no pointers");
        diagnostics_hint(UNIT->report, "a tensor is declared with its shape: '%s %s[n]'", $1->name,
                         $3->name);
        $$ = $3;
    }
    ;

tensor
    : variable_name
    | variable_name '[' extents ']' { $$ = $1; $$->shape = $3.first; }
    | tensor BY '[' expressions ']' {
        if ($1->pieces)
            diagnostics_error(UNIT->report, @2, "'%s' already has a 'by'", $1->name);
        $$ = $1;
        $$->pieces = $4.first;
    }
    | tensor PACKED '(' assignment ')' {
        if ($1->packing)
            diagnostics_error(UNIT->report, @2, "'%s' is already packed", $1->name);
        $$ = $1;
        $$->packing = $4;
    }
    ;

extents: extent { $$ = LIST($1); } | extents ',' extent { $$ = parse_append($1, $3); };

extent
    : assignment
    | TYPE_NAME name { $$ = NODE(VARIABLE, @2, .name = $2, .type = NODE(TYPE, @1, .name = $1)); }
    ;

clauses: %empty { $$ = EMPTY; } | clauses clause { $$ = parse_append($1, $2); };

clause: CLAUSE '(' expressions ')' { $$ = NODE(CLAUSE, @$, .name = $1, .arguments = $3.first); };

/* Names and types */

name: NAME | BY | CLAUSE | PACKED | TYPE | VIEW;

new_name: name | TYPE_NAME | GENERIC_NAME;

variable_name
    : new_name { parse_declare(UNIT, $1, PARSE_ORDINARY); $$ = NODE(VARIABLE, @$, .name = $1); }
    ;

named_type
    : TYPE_NAME { $$ = NODE(TYPE, @$, .name = $1); }
    | TYPE_NAME '[' expressions ']' { $$ = NODE(TYPE, @$, .name = $1, .shape = $3.first); }
    ;

// A plain name here is misspelt, or is a helper's own type parameter, which is declared later.
type
    : named_type
    | PLACEHOLDER { $$ = NODE(TYPE, @$, .name = $1); }
    | NAME { $$ = NODE(TYPE, @$, .name = $1); }
    ;

any_type: type | NAME '[' expressions ']' { $$ = NODE(TYPE, @$, .name = $1, .shape = $3.first); };

outer_type
    : any_type
    | CONST any_type { $$ = $2; $$->flags |= AST_CONST; }
    | any_type CONST { $$ = $1; $$->flags |= AST_CONST; }
    ;

local_type
    : type
    | CONST any_type { $$ = $2; $$->flags |= AST_CONST; }
    | STATIC CONST any_type { $$ = $3; $$->flags |= AST_CONST; }
    | type CONST { $$ = $1; $$->flags |= AST_CONST; }
    ;

/* Statements */

scope: %empty { $$ = UNIT->shadows.count; };

block
    : '{' scope statements '}' {
        parse_close_scope(UNIT, $2);
        $$ = NODE(BLOCK, @$, .body = $3.first);
    }
    | '{' scope statements error '}' { parse_close_scope(UNIT, $2); $$ = NODE(BLOCK, @$); }
    ;

statements: %empty { $$ = EMPTY; } | statements statement { $$ = parse_append($1, $2); };

statement
    : block
    | ';' { $$ = NODE(BLOCK, @$); }
    | expression ';'
    | variables ';'
    | typedef
    | assertion
    | VIEW new_name '[' scope coordinates ']' '=' assignment ';' {
        parse_close_scope(UNIT, $4);
        parse_declare(UNIT, $2, PARSE_ORDINARY);
        $$ = NODE(VIEW, @2, .name = $2, .parameters = $5.first, .body = $8);
    }
    | IF '(' expression ')' statement %prec THEN { $$ = NODE(IF, @1, .condition = $3, .then = $5); }
    | IF '(' expression ')' statement ELSE statement {
        $$ = NODE(IF, @1, .condition = $3, .then = $5, .otherwise = $7);
    }
    | loop
    | attribute_groups loop { $$ = $2; $$->attributes = $1.first; }
    | BREAK ';' { $$ = NODE(BREAK, @1, .flags = AST_BREAKS); }
    | CONTINUE ';' { $$ = NODE(CONTINUE, @1); }
    | RETURN optional_expression ';' { $$ = NODE(RETURN, @1, .flags = AST_RETURNS, .value = $2); }
    | error ';' { $$ = NODE(BLOCK, @$); }
    | error block %prec THEN { $$ = $2; }
    | error block ELSE statement { $$ = $2; }
    ;

loop
    : FOR '(' scope loop_start ';' optional_expression ';' optional_expression ')' statement {
        parse_close_scope(UNIT, $3);
        $$ = NODE(FOR, @1, .start = $4, .condition = $6, .step = $8, .body = $10);
    }
    | FOR '(' scope local_type variable_name ':' expression ')' statement {
        parse_close_scope(UNIT, $3);
        $5->type = $4;
        $5->value = $7;
        $$ = NODE(FOR_EACH, @1, .parameters = $5, .body = $9);
    }
    | WHILE '(' expression ')' statement { $$ = NODE(FOR, @1, .condition = $3, .body = $5); }
    | DO statement WHILE '(' expression ')' ';' { $$ = NODE(DO, @1, .condition = $5, .body = $2); }
    ;

loop_start: optional_expression | variables;

variables: local_type variable_list { $$ = declare_variables(UNIT, $1, $2, @$); };

variable_list
    : variable { $$ = LIST($1); }
    | variable_list ',' variable { $$ = parse_append($1, $3); }
    ;

variable
    : variable_name
    | variable_name '=' initializer { $$ = $1; $$->value = $3; }
    | variable_name '[' expressions ']' { $$ = $1; $$->shape = $3.first; }
    | variable_name '[' expressions ']' '=' initializer { $$ = $1; $$->shape = $3.first; }
    ;

initializer
    : assignment
    | '{' expressions '}' {
        diagnostics_error(UNIT->report, @$, "there are no initializer lists");
        diagnostics_hint(UNIT->report, "'= 0' fills a tile; iota, ?: and cat build other patterns");
        $$ = NULL;
    }
    ;

coordinates
    : coordinate { $$ = LIST($1); }
    | coordinates ',' coordinate { $$ = parse_append($1, $3); }
    ;

coordinate: variable_name '<' conditional { $$ = $1; $$->value = $3; };

typedef
    : TYPEDEF any_type new_name ';' {
        parse_declare(UNIT, $3, PARSE_TYPE);
        $$ = NODE(TYPEDEF, @3, .name = $3, .value = $2);
    }
    ;

assertion
    : STATIC_ASSERT '(' arguments ')' ';' {
        $$ = NODE(CALL, @$, .callee = NODE(NAME, @1, .name = $1), .arguments = $3.first);
    }
    ;

/* Expressions */

optional_expression: %empty { $$ = NULL; } | expression;

expressions
    : assignment { $$ = LIST($1); }
    | expressions ',' assignment { $$ = parse_append($1, $3); }
    ;

expression
    : assignment
    | expression ',' assignment { $$ = NODE(COMMA, @$, .left = $1, .right = $3); }
    ;

assignment
    : conditional
    | logical '=' assignment { $$ = OPERATOR(ASSIGN, @$, $2, $1, $3); }
    | logical UPDATE assignment { $$ = OPERATOR(ASSIGN, @$, $2, $1, $3); }
    ;

conditional
    : logical
    | logical '?' expression ':' conditional {
        $$ = NODE(CONDITIONAL, @$, .condition = $1, .then = $3, .otherwise = $5);
    }
    ;

logical
    : arithmetic
    | logical OR logical { $$ = NODE(OR, @$, .left = $1, .right = $3); }
    | logical AND logical { $$ = NODE(AND, @$, .left = $1, .right = $3); }
    | logical '|' logical { $$ = OPERATOR(BINARY, @$, $2, $1, $3); }
    | logical '^' logical { $$ = OPERATOR(BINARY, @$, $2, $1, $3); }
    | logical '&' logical { $$ = OPERATOR(BINARY, @$, $2, $1, $3); }
    | logical EQUALITY logical { $$ = OPERATOR(BINARY, @$, $2, $1, $3); }
    | logical '<' logical { $$ = OPERATOR(BINARY, @$, $2, $1, $3); }
    | logical '>' logical { $$ = OPERATOR(BINARY, @$, $2, $1, $3); }
    | logical ORDER logical { $$ = OPERATOR(BINARY, @$, $2, $1, $3); }
    | named_type EQUALITY named_type { $$ = OPERATOR(BINARY, @$, $2, $1, $3); }
    ;

// What may stand between < and > without parentheses.
arithmetic
    : unary
    | arithmetic SHIFT arithmetic { $$ = OPERATOR(BINARY, @$, $2, $1, $3); }
    | arithmetic '+' arithmetic { $$ = OPERATOR(BINARY, @$, $2, $1, $3); }
    | arithmetic '-' arithmetic { $$ = OPERATOR(BINARY, @$, $2, $1, $3); }
    | arithmetic '*' arithmetic { $$ = OPERATOR(BINARY, @$, $2, $1, $3); }
    | arithmetic '/' arithmetic { $$ = OPERATOR(BINARY, @$, $2, $1, $3); }
    | arithmetic '%' arithmetic { $$ = OPERATOR(BINARY, @$, $2, $1, $3); }
    ;

prefix: '+' | '-' | '!' | '~';

unary
    : postfix
    | prefix unary { $$ = NODE(UNARY, @$, .name = $1.spelling, .left = $2); }
    | INCREMENT unary { $$ = OPERATOR(ASSIGN, @$, $1, $2, ONE(@1)); }
    | '(' named_type ')' unary { $$ = NODE(CAST, @$, .type = $2, .value = $4); }
    ;

postfix
    : primary
    | postfix '[' subscripts ']' { $$ = NODE(SUBSCRIPT, @$, .left = $1, .arguments = $3.first); }
    | postfix INCREMENT { $$ = OPERATOR(POSTFIX, @$, $2, $1, ONE(@2)); }
    ;

primary
    : NUMBER
    | strings { $$ = literal_join(UNIT, $1.first, @$); }
    | name { $$ = NODE(NAME, @$, .name = $1); }
    | '(' expression ')' { $$ = $2; }
    | name '(' arguments ')' {
        $$ = NODE(CALL, @$, .callee = NODE(NAME, @1, .name = $1), .arguments = $3.first);
    }
    | GENERIC_NAME generic_arguments '(' arguments ')' {
        $$ = NODE(CALL, @$, .callee = NODE(NAME, @1, .name = $1), .generics = $2.first,
                  .arguments = $4.first);
    }
    | TYPE_NAME '(' assignment ')' {
        $$ = NODE(CAST, @$, .type = NODE(TYPE, @1, .name = $1), .value = $3);
    }
    ;

strings: STRING { $$ = LIST($1); } | strings STRING { $$ = parse_append($1, $2); };

arguments: %empty { $$ = EMPTY; } | argument_list;

argument_list
    : argument { $$ = LIST($1); }
    | argument_list ',' argument { $$ = parse_append($1, $3); }
    ;

argument
    : assignment
    | named_type
    | '[' expressions ']' { $$ = NODE(LIST, @$, .arguments = $2.first); }
    | '.' name { $$ = NODE(OPTION, @$, .name = $2); }
    | '.' name '=' assignment { $$ = NODE(OPTION, @$, .name = $2, .value = $4); }
    | '.' name '=' '[' expressions ']' {
        $$ = NODE(OPTION, @$, .name = $2, .value = NODE(LIST, @$, .arguments = $5.first));
    }
    ;

generic_arguments: '<' '>' { $$ = EMPTY; } | '<' generic_argument_list '>' { $$ = $2; };

generic_argument_list
    : generic_argument { $$ = LIST($1); }
    | generic_argument_list ',' generic_argument { $$ = parse_append($1, $3); }
    ;

generic_argument
    : arithmetic
    | named_type
    | '.' new_name '=' arithmetic { $$ = NODE(OPTION, @$, .name = $2, .value = $4); }
    | '.' new_name '=' named_type { $$ = NODE(OPTION, @$, .name = $2, .value = $4); }
    ;

subscripts
    : subscript { $$ = LIST($1); }
    | subscripts ',' subscript { $$ = parse_append($1, $3); }
    ;

subscript
    : assignment
    | ':' { $$ = NODE(SLICE, @$); }
    | assignment SLICE assignment { $$ = NODE(SLICE, @$, .left = $1, .right = $3); }
    | assignment ':' assignment { $$ = NODE(RANGE, @$, .left = $1, .right = $3); }
    | assignment ':' { $$ = NODE(RANGE, @$, .left = $1); }
    | ':' assignment { $$ = NODE(RANGE, @$, .right = $2); }
    ;

%%

// Ends the scope of the declaration's parameters, and keeps what it adds to the file's.
static void add_declaration(parse_unit *unit, ast_node *node) {
    if (!node || (node->kind != AST_TYPEDEF && node->kind != AST_DECLARATION))
        parse_close_scope(unit, unit->file_scope);
    if (node && node->kind == AST_HELPER)
        parse_declare(unit, node->name, node->generics ? PARSE_GENERIC_HELPER : PARSE_ORDINARY);
    unit->file_scope = unit->shadows.count;
    unit->declarations = parse_append(unit->declarations, node);
}

static ast_node *declare_variables(parse_unit *unit, ast_node *type, parse_list variables,
                                   source_span span) {
    for (ast_node *variable = variables.first; variable; variable = variable->next)
        variable->type = type;
    return parse_node(unit,
                      &(ast_node){.kind = AST_DECLARATION, .span = span, .body = variables.first});
}

// With custom reports, bison only calls this when its stack is full.
static void ctile_yyerror(const source_span *span, void *scanner, parse_state *state,
                          const char *message) {
    (void)scanner, (void)message;
    parse_stop_nesting(state->unit, *span);
}

// In words, what could have come next. Operators are left out: one always could.
static const char *describe_expected(const yypcontext_t *context, arena *memory) {
    yysymbol_kind_t expected[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, expected, YYNTOKENS);
    static const struct {
        yysymbol_kind_t token;
        const char *construct;
    } openers[] = {{YYSYMBOL_KERNEL, "a kernel, a helper, a constant or an export"},
                   {YYSYMBOL_RETURN, "a statement or '}'"},
                   {YYSYMBOL_NUMBER, "an expression"},
                   {YYSYMBOL_FOR, "a loop"},
                   {YYSYMBOL_PLACEHOLDER, "a type"},
                   {YYSYMBOL_INCREMENT, NULL}, // after a name, which could also have been a type
                   {YYSYMBOL_NAME, "a name"}};
    int first = COUNT_OF(openers);
    for (int j = 0; j < count; j++)
        for (int i = 0; i < first; i++)
            if (expected[j] == openers[i].token)
                first = i;
    if (first < COUNT_OF(openers) && openers[first].construct)
        return openers[first].construct;
    const char *text = NULL, *marks = count > 6 ? ";)]:{" : ";)]:{([=<>,";
    for (int j = 0; j < count; j++) {
        const char *name = yysymbol_name(expected[j]);
        if (name[0] == '\'' && (count == 1 || strchr(marks, name[1])))
            text = text ? arena_format(memory, "%s or %s", text, name) : name;
    }
    return text ? text : "',' or the end of the value";
}

// C's statements that we lack are ordinary names here, so they show only as a syntax error.
static void hint_at_missing_statement(diagnostics *report, source_span token) {
    static const char *const hints[][2] = {{"switch", "use 'if' and 'else if'"},
                                           {"struct", "use separate variables"},
                                           {"enum", "use 'const int'"}};
    const char *line = token.file->text + token.begin - (source_locate(token).column - 1);
    line += strspn(line, " \t");
    for (int i = 0; i < COUNT_OF(hints); i++)
        if (strcspn(line, " ({") == strlen(hints[i][0]) &&
            strncmp(line, hints[i][0], strlen(hints[i][0])) == 0)
            diagnostics_hint(report, "there is no '%s': %s", hints[i][0], hints[i][1]);
}

static int yyreport_syntax_error(const yypcontext_t *context, void *scanner, parse_state *state) {
    (void)scanner;
    parse_unit *unit = state->unit;
    source_span token = *yypcontext_location(context), previous = state->previous_token;
    int line = source_locate(token).line;
    if (unit->has_stopped || line == state->error_line)
        return 0; // a second error on one line mostly comes of the first
    state->error_line = line;
    const char *expected = describe_expected(context, unit->memory);
    if (yypcontext_token(context) == YYSYMBOL_YYEOF) {
        diagnostics_error(unit->report, token, "expected %s before the end of the %s", expected,
                          state->wants_value ? "value" : "file");
        return 0;
    }
    const char *found = source_text(unit->memory, token);
    // A mark that is missing at the end of a line is shown there.
    if (expected[0] == '\'' && source_locate(previous).line < line)
        token = (source_span){token.file, previous.end, previous.end};
    diagnostics_error(unit->report, token, "expected %s before '%.40s'", expected, found);
    hint_at_missing_statement(unit->report, token);
    return 0;
}
