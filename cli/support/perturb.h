/* Training one table in many ways, none of which may change the model. */
#ifndef CLI_SUPPORT_PERTURB_H
#define CLI_SUPPORT_PERTURB_H

#include "support/sets.h"

/* Only rows can go by label. */
typedef enum ordering { AS_READ, SHUFFLED, REVERSED, BY_LABEL } ordering;

/* A member left at zero changes nothing. */
typedef struct perturbation {
    char name[40];
    rt_execution execution;
    ordering rows, columns;
    int shards;          /* of unequal sizes */
    bool on_cpu;         /* which `execution` cannot ask for */
    bool resumed;        /* halfway, from a file */
    bool rounding_up;    /* in the calling thread */
    bool in_new_process; /* whose libm is kept from using FMA */
} perturbation;

typedef struct subject {
    const request *request;
    const table_list *sets;
    const rt_model *blank; /* of no rounds, for the columns as read */
    const rt_settings *settings;
    const char *relax; /* in `settings`, but not on the command line; or NULL */
    size_t rounds;     /* that the last run reached, so that the next can resume halfway to it */
} subject;

typedef char fingerprint[RT_FINGERPRINT_BYTES];

/* Whether `in_new_process` can work: it needs glibc, FMA, and files that can be read twice. */
bool can_hide_fma(const request *r);

RT_CHECKED rt_status train_perturbed(fingerprint result, subject *s, const perturbation *p);

#endif
