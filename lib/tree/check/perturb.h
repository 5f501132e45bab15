/* Training one fit in many ways, none of which may change the model. */
#ifndef RT_TREE_CHECK_PERTURB_H
#define RT_TREE_CHECK_PERTURB_H

#include "tree/check/fit.h"

/* Only rows can go by label. */
typedef enum rt_ordering { RT_AS_READ, RT_SHUFFLED, RT_REVERSED, RT_BY_LABEL } rt_ordering;

/* A member left at zero changes nothing. */
typedef struct rt_perturbation {
    const char *name;
    rt_execution execution;
    rt_ordering rows, columns;
    int shards;          /* of unequal sizes */
    bool on_cpu;         /* which `execution` cannot ask for */
    bool resumed;        /* halfway, from a file */
    bool rounding_up;    /* in the calling thread */
    bool in_new_process; /* whose libm is kept from using FMA; the front end runs that */
} rt_perturbation;

typedef struct rt_subject {
    const rt_context *context;
    const rt_open_fit *fit;
    const rt_settings *settings;
    size_t rounds; /* that the last run reached, so that the next can resume halfway to it */
} rt_subject;

typedef char rt_fingerprint[RT_FINGERPRINT_BYTES];

RT_CHECKED rt_status rt_train_perturbed(rt_fingerprint result, rt_subject *s,
                                        const rt_perturbation *p);

#endif
