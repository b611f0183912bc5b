// Reads C's literals for the scanner.
#include "parser/literal.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

// Both give false for a bad suffix.
static bool read_real(const char *text, ast_node *node) {
    char *suffix;
    node->kind = AST_REAL;
    node->real = strtod(text, &suffix);
    if (strcasecmp(suffix, "f") == 0) {
        node->flags = AST_SINGLE;
        node->real = strtof(text, NULL);
    } else if (strcasecmp(suffix, "l") == 0) {
        node->flags = AST_LONG;
    }
    errno = isinf(node->real) ? ERANGE : 0;
    return node->flags || !*suffix;
}

static bool read_integer(const char *text, ast_node *node) {
    static const char *const suffixes[] = {"", "u", "l", "ul", "lu", "ll", "ull", "llu"};
    bool is_binary = strncasecmp(text, "0b", 2) == 0 && isdigit((unsigned char)text[2]);
    char *suffix;
    errno = 0;
    node->integer = is_binary ? strtoull(text + 2, &suffix, 2) : strtoull(text, &suffix, 0);
    node->flags = (strpbrk(suffix, "uU") ? AST_UNSIGNED : 0) |
                  (strpbrk(suffix, "lL") ? AST_LONG : 0) | (text[0] != '0' ? AST_DECIMAL : 0);
    for (int i = 0; i < COUNT_OF(suffixes); i++)
        if (strcasecmp(suffix, suffixes[i]) == 0)
            return true;
    return false;
}

ast_node *literal_number(parse_unit *unit, const char *text, source_span span) {
    ast_node node = {.kind = AST_INTEGER, .span = span};
    bool is_real = strpbrk(text, strncasecmp(text, "0x", 2) == 0 ? ".pP" : ".eEfF");
    if (!(is_real ? read_real(text, &node) : read_integer(text, &node)))
        diagnostics_error(unit->report, span, "'%.40s' is not a valid number", text);
    else if (errno == ERANGE)
        diagnostics_error(unit->report, span, "this number is too large for %s",
                          node.flags & AST_SINGLE ? "f32" : "any type");
    return parse_node(unit, &node);
}

// Reads what follows a backslash, and moves past it. Gives -1 if it is no escape.
static int read_escape(const char **text) {
    static const char letters[] = "abfnrtv\\'\"?", meanings[] = "\a\b\f\n\r\t\v\\'\"?";
    const char *letter = strchr(letters, **text);
    if (letter) {
        ++*text;
        return meanings[letter - letters];
    }
    bool is_hex = **text == 'x';
    char digits[4] = {0};
    *text += is_hex;
    size_t length = strspn(*text, is_hex ? "0123456789abcdefABCDEF" : "01234567");
    size_t longest = is_hex ? 2 : 3;
    memcpy(digits, *text, length < longest ? length : longest);
    *text += strlen(digits);
    long code = strtol(digits, NULL, is_hex ? 16 : 8);
    return length && code <= UINT8_MAX ? (int)code : -1;
}

static char *unquote(parse_unit *unit, const char *text, source_span span, size_t *length) {
    char *result = arena_allocate(unit->memory, span.end - span.begin);
    const char *end = text + (span.end - span.begin) - 1;
    *length = 0;
    for (const char *at = text + 1; at < end;) {
        int code = (unsigned char)*at++;
        if (code == '\\')
            code = read_escape(&at);
        if (code < 0)
            diagnostics_error(unit->report, span, "unknown escape sequence");
        result[(*length)++] = (char)code;
    }
    return result;
}

ast_node *literal_character(parse_unit *unit, const char *text, source_span span) {
    size_t length;
    uint64_t code = (unsigned char)unquote(unit, text, span, &length)[0];
    if (length != 1) {
        diagnostics_error(unit->report, span, "single quotes hold one character");
        diagnostics_hint(unit->report, "a string takes double quotes");
    }
    return parse_node(unit, &(ast_node){.kind = AST_INTEGER, .span = span, .integer = code});
}

ast_node *literal_string(parse_unit *unit, const char *text, source_span span) {
    size_t length;
    const char *content = unquote(unit, text, span, &length);
    return parse_node(unit, &(ast_node){.kind = AST_STRING, .span = span, .name = content});
}

ast_node *literal_join(parse_unit *unit, const ast_node *strings, source_span span) {
    char *text = arena_allocate(unit->memory, span.end - span.begin), *end = text;
    AST_EACH (part, strings)
        end = stpcpy(end, part->name);
    return parse_node(unit, &(ast_node){.kind = AST_STRING, .span = span, .name = text});
}
