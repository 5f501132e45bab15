/* The library's options, as the command line spells them in messages. */
#ifndef CLI_OPTIONS_FLAGS_H
#define CLI_OPTIONS_FLAGS_H

#include "support/command.h"

void spell_options_as_flags(const command *c);

#endif
