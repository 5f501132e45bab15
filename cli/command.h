/* A command, and what the user asked of it. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "runtime/arena.h"
#include "runtime/error.h"

#include <argp.h>
#include <reprotree/tree.h>

typedef struct request {
    rt_arena arena;
    char **words; /* all that followed the command's name; ends with NULL */
    const char **operands;
    size_t operand_count;

    rt_read_options reading;
    rt_settings *settings;
    rt_execution execution;
    rt_synthesis synthesis;
    const char *output, *resume;
    const char **valid;
    size_t valid_count;
    const char **metrics;
    size_t metric_count;
    bool output_margin, json, quiet, help;

    bool found_difference; /* set by a check, for exit status 1 */
} request;

typedef enum option_key {
    KEY_HELP = 'h',
    KEY_OUTPUT = 'o',
    KEY_QUIET = 'q',
    KEY_JSON = 0x100,
    KEY_LABEL,
    KEY_WEIGHT,
    KEY_IGNORE,
    KEY_CATEGORICAL,
    KEY_MISSING,
    KEY_HEADER,
    KEY_DELIMITER,
    KEY_VALID,
    KEY_RESUME,
    KEY_METRIC,
    KEY_OUTPUT_MARGIN,
    KEY_ROWS,
    KEY_FEATURES,
    KEY_CLASSES,
    KEY_MIXED,
    KEY_WEIGHT_SPREAD,
    KEY_TABLE_SEED,
    KEY_THREADS,
    KEY_ISA,
    KEY_DEVICE,
    KEY_SCHEDULE,
    KEY_EVALUATOR,
    KEY_HISTOGRAM_MIB,
    KEY_FIRST_SETTING /* the others follow, in the order of rt_setting_at */
} option_key;

#define OPTION(name, key, value, help)                                                             \
    {                                                                                              \
        name, key, value, 0, help, 0                                                               \
    }

/* The options that several commands share. */
enum { TAKES_FILES = 1, TAKES_TRAINING = 2, TAKES_EXECUTION = 4, TAKES_JSON = 8 };

typedef struct command {
    const char *name, *operands, *summary;
    const char *details; /* ends its help */
    size_t least_operands, most_operands;
    unsigned takes;
    const struct argp_option *options; /* its own, or NULL */
    rt_status (*run)(request *request, const rt_context *context);
} command;

extern const command train_command, predict_command, eval_command, verify_command, generate_command,
    info_command;

/* Fills a zeroed request from argv[1] on. With --help, prints that and sets `help`. */
RT_CHECKED rt_status parse_request(request *r, const command *c, int argc, char **argv);
void release_request(request *r);

/* Fails before any work if the output cannot be written, or is one of the inputs. */
RT_CHECKED rt_status check_output(const request *r);

/* Reads the operands `MODEL DATA...`. The caller frees both results, even after a failure. */
RT_CHECKED rt_status read_model_and_data(rt_model **model, rt_table **table, const request *r,
                                         const rt_context *context);

/* Declares a pointer that is freed at the end of its scope, as in OWNED(rt_table) table = NULL. */
#define OWNED(type) __attribute__((cleanup(release_##type))) type *
#define DEFINE_RELEASE(type)                                                                       \
    static inline void release_##type(type **owned) /* NOLINT(bugprone-macro-parentheses) */       \
    {                                                                                              \
        type##_free(*owned);                                                                       \
    }
DEFINE_RELEASE(rt_context)
DEFINE_RELEASE(rt_table)
DEFINE_RELEASE(rt_settings)
DEFINE_RELEASE(rt_model)
DEFINE_RELEASE(rt_trainer)

#endif
