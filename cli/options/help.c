#include "options/help.h"

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 31, LINE_WIDTH = 99 };

/* Fills lines from `indent` on, where the first has already got to. */
static void print_wrapped(const char *text, int indent)
{
    int column = indent;
    for (bool starts_line = true; *text; starts_line = false) {
        const int length = (int)strcspn(text, " \n");
        if (!starts_line && column + 1 + length > LINE_WIDTH) {
            column = printf("\n%*s", indent, "") - 1;
            starts_line = true;
        }
        column += printf("%s%.*s", starts_line ? "" : " ", length, text);
        text += length;
        if (*text == '\n')
            column = LINE_WIDTH;
        text += *text != '\0';
    }
    putchar('\n');
}

static int print_name(const char *before, const option *o)
{
    return printf("%s--%s%s%s", before, o->name, o->value ? "=" : "", o->value ? o->value : "");
}

/* With the aliases that follow it. */
static void print_option(const option *o, const option *end)
{
    int column = has_letter(o) ? printf("  -%c, ", o->key) : printf("%6s", "");
    column += print_name("", o);
    for (const option *alias = o + 1; alias < end && !alias->help; alias++)
        column += alias->is_hidden ? 0 : print_name(", ", alias);
    if (column + 2 > HELP_COLUMN)
        column = 0, putchar('\n');
    printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(o->help, HELP_COLUMN);
}

void print_help(const command *c, const option_list *list)
{
    printf("Usage: reprotree %s [OPTION...]%s%s\n%s.\n", c->name, c->operands ? " " : "",
           c->operands ? c->operands : "", c->summary);
    const char *heading = NULL;
    for (const option *o = list->options, *end = o + list->count; o < end; o++) {
        if (!o->help)
            continue;
        if (!heading || strcmp(heading, o->heading) != 0)
            printf(*o->heading ? "\n %s:\n" : "\n", heading = o->heading);
        print_option(o, end);
    }
    if (*c->details) {
        putchar('\n');
        print_wrapped(c->details, 0);
    }
}
