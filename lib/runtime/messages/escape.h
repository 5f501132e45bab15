/* Showing users' text so that a terminal cannot take it for commands.
 *
 * A control character, or one that reorders or breaks a line, is written as in JSON: \u001B for
 * ESC. A byte that is not UTF-8 becomes '?'. Escaping twice changes nothing more. */
#ifndef RT_RUNTIME_MESSAGES_ESCAPE_H
#define RT_RUNTIME_MESSAGES_ESCAPE_H

#include <reprotree/frontend/runtime.h>

/* Escapes as many whole characters as fit `room` bytes with a null, and returns the rest. */
const char *rt_escape(char *escaped, size_t room, const char *text);

void rt_write_escaped_bytes(FILE *stream, const char *text, size_t bytes);

#endif
