/* Messages go to standard error, and results to standard output. */
#ifndef CLI_SUPPORT_REPORT_H
#define CLI_SUPPORT_REPORT_H

#include <jansson.h>
#include <reprotree/tree.h>

void print_error(const char *text);

/* An rt_execution.on_message, whose user is the request. */
void print_message(void *user, rt_severity severity, const char *text);

/* JSON has no infinity, so that becomes the text "inf". */
json_t *json_double(double value);

/* An object with the values of each learning curve, which are null where it was not measured. */
json_t *curves_json(const rt_model *model);

/* For a model that may stop early, adds `best_round`, and then `stop` and `stop_curve` if it did.
 */
void add_stopping_json(json_t *object, const rt_model *model);

/* Prints and releases a value. NULL, which jansson gives when memory runs out, is an error. */
RT_CHECKED rt_status print_json(json_t *value);

/* The same for an object of texts and numbers, as `NAME VALUE` lines with names padded to `width`.
 */
RT_CHECKED rt_status print_members(json_t *object, int width);

/* A cell of CSV. Only a terminal gets it escaped, since a program needs the name itself. */
void write_csv_name(FILE *stream, const char *name, bool quoted, bool on_terminal);

/* Fails if anything that was printed to standard output did not arrive. */
RT_CHECKED rt_status flush_output(void);

#endif
