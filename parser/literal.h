// Reads C's literals for the scanner. A bad one is reported, and still gives a node.
#ifndef PARSER_LITERAL_H
#define PARSER_LITERAL_H

#include "parser/parse.h"

ast_node *literal_number(parse_unit *unit, const char *text, source_span span);
// `text` includes the quotes.
ast_node *literal_character(parse_unit *unit, const char *text, source_span span);
ast_node *literal_string(parse_unit *unit, const char *text, source_span span);
// Adjacent strings as one.
ast_node *literal_join(parse_unit *unit, const ast_node *strings, source_span span);

#endif
