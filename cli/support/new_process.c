#include "support/new_process.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

#if defined(__x86_64__) && defined(__GLIBC__)
#include <sys/auxv.h>

/* The path that this program was started by, or "" if it has no FMA to hide. */
static const char *program_with_fma(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return __builtin_cpu_supports("fma") ? (const char *)getauxval(AT_EXECFN) : "";
}
#else
static const char *program_with_fma(void)
{
    return "";
}
#endif

bool can_hide_fma(const request *r)
{
    struct stat file;
    for (size_t i = 0; i < r->operand_count + r->valid_count; i++) {
        const char *path = i < r->operand_count ? r->operands[i] : r->valid[i - r->operand_count];
        if (!strcmp(path, "-") || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
            return false;
    }
    return *program_with_fma() != '\0';
}

/* `first`, and then `rest`. Both end with NULL. */
static char **concatenate(rt_arena *arena, const char *const *first, char *const *rest)
{
    size_t firsts = 0, rests = 0;
    while (first[firsts])
        firsts++;
    while (rest[rests])
        rests++;
    char **all = RT_NEW(arena, char *, firsts + rests + 1);
    if (all) {
        memcpy(all, first, firsts * sizeof *all);
        memcpy(all + firsts, rest, rests * sizeof *all);
    }
    return all;
}

/* A control replaces the line's own `--relax none`, which would otherwise extend its list. */
static void remove_relax(char **words)
{
    char **kept = words;
    for (; *words; words++) {
        if (!strcmp(*words, "--relax") && words[1])
            words++;
        else if (strncmp(*words, "--relax=", strlen("--relax=")) != 0)
            *kept++ = *words;
    }
    *kept = NULL;
}

/* glibc picks its exp and log as a process starts, by the features that a tunable lets it see. */
rt_status train_without_fma(char *fingerprint, const request *r, const char *relax)
{
    RT_SCOPED rt_arena scratch = {0};
    const char *const start[] = {
        "reprotree", "train", "--json", "-o", "/dev/null", relax ? "--relax" : NULL, relax, NULL};
    char **words = concatenate(&scratch, start, r->words);
    char **environment = concatenate(
        &scratch, (const char *[]){"GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4", NULL},
        environ);
    RT_TRY(rt_arena_status(&scratch));
    if (relax)
        remove_relax(words + COUNT_OF(start) - 1);

    int ends[2];
    if (pipe(ends) != 0)
        return RT_FAIL(RT_ERROR_FILE, "cannot open a pipe: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, ends[0]);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    const int error = posix_spawn(&child, program_with_fma(), &actions, NULL, words, environment);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    json_auto_t *answer = json_loadfd(ends[0], 0, NULL);
    close(ends[0]);
    if (!error)
        waitpid(child, NULL, 0);

    const char *text = json_string_value(json_object_get(answer, "fingerprint"));
    if (!text)
        return RT_FAIL(RT_ERROR_ABORTED, "training in a new process failed: %s",
                       error ? strerror(error) : "run train with the same options to see why");
    snprintf(fingerprint, RT_FINGERPRINT_BYTES, "%s", text);
    return RT_OK;
}
