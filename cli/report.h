/* Messages go to standard error, and results to standard output. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <jansson.h>
#include <reprotree/runtime.h>

void print_error(const char *text);

/* An rt_execution.on_message, whose user is the request. */
void print_message(void *user, rt_severity severity, const char *text);

/* JSON has no infinity, so that becomes the text "inf". */
json_t *json_double(double value);

/* Prints and releases a value. NULL, which jansson gives when memory runs out, is an error. */
RT_CHECKED rt_status print_json(json_t *value);

#endif
