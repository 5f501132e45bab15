/* Choosing the command, and turning its outcome into an exit status. */
#include "options/flags.h"
#include "ranks/ranks.h"
#include "support/command.h"
#include "support/interrupt.h"
#include "support/report.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const command *const commands[] = {
    &train_command, &cv_command,       &predict_command, &eval_command, &verify_command,
    &check_command, &replay_command,   &inspect_command, &diff_command, &export_command,
    &sum_command,   &generate_command, &info_command,    NULL};

static void print_overview(FILE *stream)
{
    fputs("Usage: reprotree COMMAND [OPTION...]\n"
          "Boosted trees that are the same, bit for bit, however they are computed.\n\n",
          stream);
    for (size_t i = 0; commands[i]; i++)
        fprintf(stream, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`reprotree COMMAND --help` lists a command's options. The exit status is 0 for\n"
          "success, 1 if a check found a difference, and 2 for any failure.\n",
          stream);
}

static bool has_word(char *const *words, const char *word)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

static void warn_if_launched_as_ranks(request *r)
{
    const char *open_mpi = getenv("OMPI_COMM_WORLD_SIZE"), *mpich = getenv("MPI_LOCALNRANKS");
    const char *ranks = open_mpi ? open_mpi : mpich ? getenv("PMI_SIZE") : NULL;
    if (ranks && strcmp(ranks, "1") != 0)
        print_message(r, RT_WARNING,
                      "without --mpi, each process that mpirun starts does the whole job alone");
}

static rt_status run(request *r, const command *c, char **words)
{
    spell_options_as_flags(c);
    const rt_status parsed = parse_request(r, c, words);
    r->execution.on_message = print_message;
    r->execution.user = r;
    /* Even a line that is wrong gets one message from all ranks. */
    r->mpi =
        parsed == RT_OK ? r->mpi && !r->help : c->takes & TAKES_MPI && has_word(words, "--mpi");
    if (r->mpi)
        return run_as_rank(r, c, parsed);
    if (parsed != RT_OK || r->help)
        return parsed;
    if (c->takes & TAKES_MPI)
        warn_if_launched_as_ranks(r);
    OWNED(rt_context) context = NULL;
    RT_TRY(rt_context_create(&context, &r->execution));
    return c->run(r, context);
}

static rt_status dispatch(request *r, int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return RT_FAIL(RT_ERROR_ARGUMENT, "name a command");
    }
    const bool help = !strcmp(argv[1], "help");
    const char *name = help && argc > 2 ? argv[2] : argv[1];
    for (size_t i = 0; commands[i]; i++)
        if (!strcmp(name, commands[i]->name))
            return run(r, commands[i], help ? (char *[]){(char[]){"--help"}, NULL} : argv + 2);

    if (!strcmp(name, "help") || !strcmp(name, "--help") || !strcmp(name, "-h"))
        print_overview(stdout);
    else if (!strcmp(name, "--version"))
        printf("reprotree %s\n", rt_version());
    else
        return RT_FAIL(RT_ERROR_ARGUMENT, "there is no command %s; see reprotree --help",
                       rt_quote(name).text);
    return RT_OK;
}

/* A mapped file that shrinks raises SIGBUS. */
static void on_lost_mapping(int number)
{
    (void)number;
    static const char message[] =
        "reprotree: error: a data file was changed while it was being read; run again\n";
    rt_remove_unfinished_file(); /* NOLINT(bugprone-signal-handler): it only unlinks */
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_TROUBLE);
}

/* OpenMP exits with status 1 if it cannot start a thread, and 1 would mean a difference. */
static bool finished;

static void on_exit_elsewhere(void)
{
    if (!finished)
        _exit(EXIT_TROUBLE);
}

int main(int argc, char **argv)
{
    atexit(on_exit_elsewhere);
    catch_interrupts();
    signal(SIGBUS, on_lost_mapping);
    signal(SIGXFSZ, SIG_IGN); /* a write past the size limit then fails as on a full disk */
    request r = {0};
    rt_status status = dispatch(&r, argc, argv);
    if (status == RT_OK)
        status = flush_output();
    if (status != RT_OK && !r.mpi)
        print_error(rt_error_message());
    const bool found_difference = r.found_difference;
    release_request(&r);
    finished = true;
    yield_to_interrupt();
    return status != RT_OK ? EXIT_TROUBLE : found_difference ? EXIT_DIFFERENCE : 0;
}
