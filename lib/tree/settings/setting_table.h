/* What is declared of each setting. */
#ifndef RT_TREE_SETTINGS_SETTING_TABLE_H
#define RT_TREE_SETTINGS_SETTING_TABLE_H

#include "tree/settings/settings.h"

/* A list ends with a NULL spelling. A value's first spelling is its name, and names ascend by
 * value before any other spelling. */
typedef struct rt_choice {
    const char *spelling;
    unsigned value;
} rt_choice;

/* With the type of the member: uint64_t, double, uint64_t twice, bits of a uint64_t,
 * rt_metric_list, rt_real_list and const char *. */
typedef enum rt_value_type {
    RT_WHOLE,
    RT_REAL,
    RT_CHOICE,
    RT_OBJECTIVE,
    RT_FLAGS,
    RT_METRICS,
    RT_REALS,
    RT_STRING
} rt_value_type;

typedef struct rt_setting {
    rt_setting_info info;
    size_t offset, bytes;
    rt_value_type type;
    uint64_t least, most;       /* of an integer; with a `most`, reals must be whole */
    double low, high;           /* of a real, which is finite */
    bool above_low, below_high; /* that end itself is refused */
    const rt_choice *choices;   /* of a choice or flags; or words for some other values */
    const char *form;           /* of a text, for people */
    const char *unset;          /* the word for a value that is left open or empty */
    const char *in_numerics_1;  /* its default under numerics 1, where that is another */
    bool resolved;              /* a model replaces its `auto` by what that stood for */
    bool amendable;             /* it changes no tree */
} rt_setting;

extern const rt_setting rt_setting_table[];
extern const size_t rt_setting_count;

/* Whether a name is typed, perhaps with '_' for '-'. */
bool rt_is_typed_as(const char *typed, const char *name);

#endif
