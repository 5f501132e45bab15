/* The text of --help. */
#ifndef CLI_OPTIONS_HELP_H
#define CLI_OPTIONS_HELP_H

#include "options/option_list.h"

void print_help(const command *c, const option_list *list);

#endif
