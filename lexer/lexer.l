/* The scanner. It keeps byte spans, reads literals, and tells the grammar which names are types. */
%option reentrant bison-bridge bison-locations prefix="ctile_yy" extra-type="parse_state *"
%option noyywrap nounput noinput nodefault never-interactive warn 8bit
%option noyyget_in noyyset_in noyyget_out noyyset_out noyyget_lineno noyyset_lineno

%top{
#include "parser.h"
#define YYSTYPE CTILE_YYSTYPE
#define YYLTYPE CTILE_YYLTYPE
}

%{
#include "parser/literal.h"

#define YY_USER_ACTION                                                                             \
    yylloc->begin = yylloc->end;                                                                   \
    yylloc->end += (uint32_t)yyleng;
#define YY_DECL static int scan(YYSTYPE *yylval_param, YYLTYPE *yylloc_param, yyscan_t yyscanner)
#define UNIT (yyextra->unit)
#define OPERATOR(token, code)                                                                      \
    yylval->symbol = (parse_operator){parse_intern(UNIT, yytext, (size_t)yyleng)->text, code};     \
    return token
#define WORD(token)                                                                                \
    yylval->text = parse_intern(UNIT, yytext, (size_t)yyleng)->text;                               \
    return token

static int classify(const parse_name *name, source_span span);
static void refuse_directive(diagnostics *report, source_span span, const char *text);
%}

BLANK [ \t\f\v]
NAME  [A-Za-z_][A-Za-z0-9_]*

%%

({BLANK}|\n|\\\n)+                  ;
"//".*                              ;
"/*"([^*]|"*"+[^*/])*"*"+"/"        ;
"/*"                                {
    diagnostics_error(UNIT->report, *yylloc, "this comment is never closed");
    UNIT->has_stopped = true;
    return TOKEN_END;
}

"#"{BLANK}*include{BLANK}*\"[^"\n]+\" {
    const char *name = strchr(yytext, '"') + 1;
    yylval->text = arena_copy(UNIT->memory, name, strlen(name) - 1);
    return TOKEN_INCLUDE;
}
"#"{BLANK}*{NAME}?                  {
    refuse_directive(UNIT->report, *yylloc, yytext);
    UNIT->has_stopped = true;
    return TOKEN_END;
}

"break"                             return TOKEN_BREAK;
"const"|"constexpr"                 return TOKEN_CONST;
"continue"                          return TOKEN_CONTINUE;
"do"                                return TOKEN_DO;
"else"                              return TOKEN_ELSE;
"export"                            return TOKEN_EXPORT;
"for"                               return TOKEN_FOR;
"if"                                return TOKEN_IF;
"inline"                            return TOKEN_INLINE;
"kernel"                            return TOKEN_KERNEL;
"return"                            return TOKEN_RETURN;
"static"                            return TOKEN_STATIC;
"typedef"                           return TOKEN_TYPEDEF;
"while"                             return TOKEN_WHILE;
"auto"|"void"                       { WORD(TOKEN_PLACEHOLDER); }
"by"                                { WORD(TOKEN_BY); }
"grid"|"requires"                   { WORD(TOKEN_CLAUSE); }
"packed"                            { WORD(TOKEN_PACKED); }
"static_assert"                     { WORD(TOKEN_STATIC_ASSERT); }
"type"                              { WORD(TOKEN_TYPE); }
"view"                              { WORD(TOKEN_VIEW); }
"unsigned"{BLANK}+"int"/[^A-Za-z0-9_] {
    yylval->text = "unsigned";
    return TOKEN_TYPE_NAME;
}
{NAME}                              {
    if (yyleng > PARSE_MAX_NAME)
        diagnostics_error(UNIT->report, *yylloc, "this name is too long: the limit is %d characters",
                          PARSE_MAX_NAME);
    const parse_name *name = parse_intern(UNIT, yytext, (size_t)yyleng);
    yylval->text = name->text;
    return classify(name, *yylloc);
}

"."?[0-9]([A-Za-z0-9_.]|[eEpP][+-])* {
    yylval->node = literal_number(UNIT, yytext, *yylloc);
    return TOKEN_NUMBER;
}
'([^'\\\n]|\\.)*'                   {
    yylval->node = literal_character(UNIT, yytext, *yylloc);
    return TOKEN_NUMBER;
}
\"([^"\\\n]|\\.)*\"                 {
    yylval->node = literal_string(UNIT, yytext, *yylloc);
    return TOKEN_STRING;
}
\"([^"\\\n]|\\.)*                   {
    diagnostics_error(UNIT->report, *yylloc, "this string is not closed on its line");
    return TOKEN_CTILE_YYerror;
}

"+"                                 { OPERATOR('+', SCALAR_ADD); }
"-"                                 { OPERATOR('-', SCALAR_SUB); }
"*"                                 { OPERATOR('*', SCALAR_MUL); }
"/"                                 { OPERATOR('/', SCALAR_DIV); }
"%"                                 { OPERATOR('%', SCALAR_REM); }
"&"                                 { OPERATOR('&', SCALAR_AND); }
"|"                                 { OPERATOR('|', SCALAR_OR); }
"^"                                 { OPERATOR('^', SCALAR_XOR); }
"<"                                 { OPERATOR('<', SCALAR_LT); }
">"                                 { OPERATOR('>', SCALAR_GT); }
[=!~]                               { OPERATOR(yytext[0], SCALAR_NONE); }
"<<"                                { OPERATOR(TOKEN_SHIFT, SCALAR_SHL); }
">>"                                { OPERATOR(TOKEN_SHIFT, SCALAR_SHR); }
"<="                                { OPERATOR(TOKEN_ORDER, SCALAR_LE); }
">="                                { OPERATOR(TOKEN_ORDER, SCALAR_GE); }
"=="                                { OPERATOR(TOKEN_EQUALITY, SCALAR_EQ); }
"!="                                { OPERATOR(TOKEN_EQUALITY, SCALAR_NE); }
"++"                                { OPERATOR(TOKEN_INCREMENT, SCALAR_ADD); }
"--"                                { OPERATOR(TOKEN_INCREMENT, SCALAR_SUB); }
"+="                                { OPERATOR(TOKEN_UPDATE, SCALAR_ADD); }
"-="                                { OPERATOR(TOKEN_UPDATE, SCALAR_SUB); }
"*="                                { OPERATOR(TOKEN_UPDATE, SCALAR_MUL); }
"/="                                { OPERATOR(TOKEN_UPDATE, SCALAR_DIV); }
"%="                                { OPERATOR(TOKEN_UPDATE, SCALAR_REM); }
"&="                                { OPERATOR(TOKEN_UPDATE, SCALAR_AND); }
"|="                                { OPERATOR(TOKEN_UPDATE, SCALAR_OR); }
"^="                                { OPERATOR(TOKEN_UPDATE, SCALAR_XOR); }
"<<="                               { OPERATOR(TOKEN_UPDATE, SCALAR_SHL); }
">>="                               { OPERATOR(TOKEN_UPDATE, SCALAR_SHR); }
"&&"                                return TOKEN_AND;
"||"                                return TOKEN_OR;
"+:"                                return TOKEN_SLICE;
[][(){},;:?.]                       return yytext[0];

[\x80-\xff]+                        {
    diagnostics_error(UNIT->report, *yylloc,
                      "unexpected character: only comments and strings may go beyond ASCII");
    return TOKEN_CTILE_YYerror;
}
.                                   {
    if (yytext[0] > ' ' && yytext[0] <= '~')
        diagnostics_error(UNIT->report, *yylloc, "unexpected character '%c'", yytext[0]);
    else
        diagnostics_error(UNIT->report, *yylloc, "unexpected byte 0x%02x", yytext[0]);
    return TOKEN_CTILE_YYerror;
}

%%

static int classify(const parse_name *name, source_span span) {
    if (name->meaning == PARSE_TYPE)
        return TOKEN_TYPE_NAME;
    const char *rest = span.file->text + span.end;
    bool opens_list = name->meaning == PARSE_GENERIC_HELPER && rest[strspn(rest, " \t\n")] == '<';
    return opens_list ? TOKEN_GENERIC_NAME : TOKEN_NAME;
}

static void refuse_directive(diagnostics *report, source_span span, const char *text) {
    if (strstr(text, "include")) {
        diagnostics_error(report, span, "expected a file name in double quotes after #include");
        return;
    }
    diagnostics_error(report, span, "there is no preprocessor: #include is the only directive");
    if (strstr(text, "define"))
        diagnostics_hint(report, "write 'const int NAME = 1;' or a helper; -D replaces a constant");
    else if (strstr(text, "pragma"))
        diagnostics_hint(report, "a file is only included once, and [[unroll]] unrolls a loop");
    else if (strstr(text, "if"))
        diagnostics_hint(report, "an 'if' on a constant drops its other branch unchecked");
}

int ctile_yylex(YYSTYPE *value, YYLTYPE *span, yyscan_t scanner) {
    parse_state *state = yyget_extra(scanner);
    parse_unit *unit = state->unit;
    *span = state->previous_token = state->token;
    if (!state->has_started) {
        state->has_started = true;
        return state->wants_value ? TOKEN_START_VALUE : TOKEN_START_FILE;
    }
    unit->has_stopped |= unit->report->shown_count > DIAGNOSTICS_MAX_ERRORS;
    int token = unit->has_stopped ? TOKEN_END : scan(value, span, scanner);
    if (token == TOKEN_END)
        *span = (source_span){span->file, state->token.end, state->token.end};
    if (token == TOKEN_CTILE_YYerror)
        state->error_line = source_locate(*span).line;
    state->token = *span;
    return token;
}
