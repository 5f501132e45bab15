/* A command, and what the user asked of it. */
#ifndef CLI_SUPPORT_COMMAND_H
#define CLI_SUPPORT_COMMAND_H

#include <limits.h>
#include <reprosum.h>
#include <reprotree/check.h>
#include <reprotree/frontend/tree.h>

#include <sys/param.h> /* MIN, MAX and howmany */

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { EXIT_DIFFERENCE = 1, EXIT_TROUBLE = 2 };

typedef struct sum_request {
    rs_options options; /* without threads and isa */
    rs_operation operation;
    rs_type type;
    bool scans, all_methods, hex;
    bool has_ddof, has_bound, has_shuffles, has_claim;
    size_t shuffles;
    double claim;
} sum_request;

typedef struct request {
    rt_arena arena;
    char **words; /* all that followed the command's name; ends with NULL */
    const char **operands;
    size_t operand_count;

    rt_read_options reading;
    rt_settings *settings;
    rt_execution execution;
    rt_synthesis synthesis;
    double condition;
    sum_request sum;
    const char *output, *resume, *record;
    const char **valid;
    size_t valid_count;
    const char **metrics;
    size_t metric_count;
    uint64_t checkpoint_every, tree;
    uint64_t used_rounds, spot, seed;
    const char *c_name;
    bool as_c, has_seed;
    bool has_used_rounds, has_tree, graphviz, curves, contributions, leaves;
    bool output_margin, oracle, json, quiet, help;

    bool mpi;
    size_t rank;      /* 0 writes the results */
    rt_fact *choices; /* the command and its options, as far as all ranks must agree on them */
    size_t choice_count;

    bool found_difference; /* set by a check, for exit status 1 */
} request;

typedef enum option_key {
    KEY_HELP = 'h',
    KEY_OUTPUT = 'o',
    KEY_QUIET = 'q',
    KEY_JSON = 0x100,
    KEY_LABEL,
    KEY_WEIGHT,
    KEY_GROUP,
    KEY_BASE_MARGIN,
    KEY_IGNORE,
    KEY_CATEGORICAL,
    KEY_MISSING,
    KEY_HEADER,
    KEY_DELIMITER,
    KEY_ENCODING,
    KEY_DECIMAL,
    KEY_DATE_ORDER,
    KEY_AS_IS,
    KEY_VALID,
    KEY_USED_ROUNDS,
    KEY_MPI,
    KEY_TIMEOUT,
    KEY_THREADS, /* from here to KEY_HISTOGRAM_MIB, ranks may differ */
    KEY_ISA,
    KEY_DEVICE,
    KEY_BLOCK_THREADS,
    KEY_SCHEDULE,
    KEY_EVALUATOR,
    KEY_HISTOGRAM_MIB,
    KEY_FIRST_OWN,             /* for command.take */
    KEY_FIRST_SETTING = 0x200, /* the others follow, by setting and then by name */
    KEY_FIRST_PEER_SETTING = 0x1000
} option_key;

typedef struct option {
    const char *name;
    int key;           /* below KEY_JSON, also its letter */
    const char *value; /* as the help names it; NULL if it takes none */
    const char *help;  /* NULL for another name of the option before it */
    const char *heading;
    bool is_hidden;
} option;

#define OPTION(name, key, value, help)                                                             \
    {                                                                                              \
        name, key, value, help, NULL, false                                                        \
    }

/* Among a command's own options, it starts a group. */
#define HEADING(text)                                                                              \
    {                                                                                              \
        .heading = (text)                                                                          \
    }

#define HEADER_OPTION                                                                              \
    OPTION("header", KEY_HEADER, "yes|no", "Whether a line names the columns (default: inferred)")
#define DELIMITER_OPTION                                                                           \
    OPTION("delimiter", KEY_DELIMITER, "C",                                                        \
           "The character between cells, or `tab` (default: inferred)")
#define ENCODING_OPTION                                                                            \
    OPTION("encoding", KEY_ENCODING, "NAME",                                                       \
           "Of the text, such as windows-1252 or utf-16 (default: UTF-8)")
#define DECIMAL_OPTION                                                                             \
    OPTION("decimal", KEY_DECIMAL, ".|,",                                                          \
           "The decimal mark, where the cells leave it open, as 1,234 does")
#define AS_IS_OPTION                                                                               \
    OPTION("as-is", KEY_AS_IS, NULL,                                                               \
           "Read a likely mistake in the data, such as a line of totals, as it is written")
#define VALID_OPTION                                                                               \
    OPTION("valid", KEY_VALID, "DATA", "Rows to measure after each round; may be repeated")
#define USED_ROUNDS_OPTION                                                                         \
    OPTION("rounds", KEY_USED_ROUNDS, "N", "Use the first N rounds (default: up to the best)")
#define ISA_OPTION OPTION("isa", KEY_ISA, "NAME", "auto, portable, avx2, avx512 or neon")
#define DEVICE_OPTION OPTION("device", KEY_DEVICE, "NAME", "cpu (the default) or cuda")
#define BLOCK_THREADS_OPTION                                                                       \
    OPTION("block-threads", KEY_BLOCK_THREADS, "N",                                                \
           "For cuda: threads in a block, a multiple of 32 (default: 256)")
#define MPI_OPTION                                                                                 \
    OPTION("mpi", KEY_MPI, NULL,                                                                   \
           "Run as one of the ranks that mpirun or srun starts. Except in check, files are "       \
           "assigned to the ranks, "                                                               \
           "and a single file is divided among them; with {rank} in a name, each reads its own")
#define TIMEOUT_OPTION                                                                             \
    OPTION("timeout", KEY_TIMEOUT, "SECONDS",                                                      \
           "Under --mpi, end the job if a rank is silent for this long (default: 1800)")
#define QUIET_OPTION                                                                               \
    OPTION("quiet", KEY_QUIET, NULL, "Print no notes or progress, only warnings and errors")

/* The options that several commands share. */
enum { TAKES_FILES = 1, TAKES_TRAINING = 2, TAKES_EXECUTION = 4, TAKES_JSON = 8, TAKES_MPI = 16 };

typedef struct command {
    const char *name, *operands, *summary;
    const char *details; /* ends its help */
    size_t least_operands, most_operands;
    unsigned takes;
    const option *options;                                          /* its own, or NULL */
    rt_status (*take)(request *request, int key, const char *text); /* from KEY_FIRST_OWN on */
    rt_status (*run)(request *request, const rt_context *context);
} command;

extern const command train_command, cv_command, check_command, predict_command, eval_command,
    verify_command, inspect_command, diff_command, export_command, replay_command, sum_command,
    generate_command, info_command;

/* Fills a zeroed request from the words after the command, which end with NULL. With --help, prints
 * that and sets `help`. */
RT_CHECKED rt_status parse_request(request *r, const command *c, char **words);
void release_request(request *r);

/* Appends to a list that is separated by commas, or NULL. */
RT_CHECKED rt_status extend_list(const char **list, rt_arena *arena, const char *more);

/* The value of the option `name`: a whole number; any number, hexadecimal too; or the place of
 * `text` among choices that are separated by '|'. */
RT_CHECKED rt_status take_count(uint64_t *value, const char *name, const char *text, uint64_t least,
                                uint64_t most);
RT_CHECKED rt_status take_number(double *value, const char *name, const char *text);
RT_CHECKED rt_status take_choice(uint64_t *place, const char *name, const char *text,
                                 const char *choices);

/* Sets `member` to the number that `call` leaves in `n`, and gives the `status`. */
#define TAKE(member, call) (status = (call), (member) = (__typeof__(member))n, status)

/* The error for `what` in a build that has no oracle. */
#define LACKS_ORACLE(what)                                                                         \
    RT_FAIL(RT_ERROR_UNAVAILABLE, "%s needs MPFR; install it, and build reprotree again", what)

/* Fails before any work if the output cannot be written, is one of the inputs, or is a file of
 * another kind. Turns "-" into NULL, for standard output. A model needs a file. */
RT_CHECKED rt_status check_output(request *r, const rt_output_kind *kind);
RT_CHECKED rt_status check_model_output(request *r);

/* The same for --record, once the model's output has been checked. */
RT_CHECKED rt_status check_record_output(const request *r);

/* Such as ".json". `path` may be NULL. */
bool has_suffix(const char *path, const char *suffix);

/* rt_table_read, with {rank} in a path standing for this rank's number under --mpi. */
RT_CHECKED rt_status read_table(rt_table **table, const request *r, const rt_context *context,
                                const char *const *paths, size_t count, rt_read_options options);

/* Loads the first operand, and applies --rounds. The caller frees it, even after a failure. */
RT_CHECKED rt_status read_model(rt_model **model, const request *r, const rt_context *context);

/* Reads the operands `MODEL DATA...`. The caller frees both results, even after a failure. */
RT_CHECKED rt_status read_model_and_data(rt_model **model, rt_table **table, const request *r,
                                         const rt_context *context);

static inline size_t rank_count(const rt_context *context)
{
    return (size_t)rt_context_execution(context)->collective->ranks;
}

static inline size_t own_rank(const rt_context *context)
{
    return (size_t)rt_context_execution(context)->collective->rank;
}

/* Declares a pointer that is freed at the end of its scope, as in OWNED(rt_table) table = NULL. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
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
DEFINE_RELEASE(rt_cv)
DEFINE_RELEASE(rt_check)
DEFINE_RELEASE(rt_difference)
DEFINE_RELEASE(rt_verification)
DEFINE_RELEASE(rt_record)
DEFINE_RELEASE(rt_replay)

#endif
