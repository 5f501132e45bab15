/* train --oracle. */
#ifndef CLI_COMMANDS_AUDIT_H
#define CLI_COMMANDS_AUDIT_H

#include "support/command.h"

#include <jansson.h>

typedef struct audit {
    struct rt_oracle *oracle;
    size_t first_tree;
} audit;

RT_CHECKED rt_status start_audit(audit *a, rt_trainer *trainer, const rt_model *model);
void end_audit(audit *a);

/* Adds `oracle` to a JSON result, or else prints it. A bound that was broken is a difference. */
void report_audit(json_t *result, request *r, const audit *a, const rt_model *model);

#endif
