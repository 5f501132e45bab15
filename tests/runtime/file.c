#include "runtime/file.h"

#include "runtime/loops.h"
#include "runtime/messages/error.h"
#include "support/support.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static rt_status write_text(FILE *stream, const void *text)
{
    fputs(text, stream);
    return RT_OK;
}

static const char *contents(const char *path)
{
    enum { MOST_BYTES = 64 };
    char *text = ARRAY(char, MOST_BYTES + 1);
    FILE *file = fopen(path, "rb");
    assert_that(file && fread(text, 1, MOST_BYTES, file) < MOST_BYTES && fclose(file) == 0);
    return text;
}

static size_t scratch_entries(void)
{
    DIR *folder = opendir(scratch_path("."));
    assert_that(folder);
    size_t count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count - 2;
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    assert_that(lstat(path, &status) == 0);
    return status.st_mode;
}

static const char *old_file(void)
{
    return scratch_file("model", "old", 3);
}

static void assert_alone_and_holds(const char *path, const char *text)
{
    cr_assert_str_eq(contents(path), text);
    assert_that(scratch_entries() == 1);
}

Test(file, a_new_file_follows_the_umask)
{
    const char *path = scratch_path("model");
    umask(027);
    assert_ok(rt_check_writable(path));
    assert_that(scratch_entries() == 0);
    assert_ok(rt_replace_file(path, write_text, "new"));
    assert_alone_and_holds(path, "new");
    assert_that((mode_of(path) & 0777) == 0640);
}

Test(file, a_replacement_keeps_permissions_and_symbolic_links)
{
    const char *path = old_file(), *link = scratch_path("link");
    assert_that(chmod(path, 0604) == 0 && symlink("model", link) == 0);
    assert_ok(rt_replace_file(link, write_text, "n"));
    assert_that(S_ISLNK(mode_of(link)) && (mode_of(path) & 0777) == 0604 && unlink(link) == 0);
    assert_alone_and_holds(path, "n");
}

Test(file, any_name_that_the_system_allows_will_do)
{
    assert_that(chdir(scratch_path(".")) == 0);
    const char *longest = memset(ARRAY(char, NAME_MAX + 1), 'm', NAME_MAX);
    assert_ok(rt_check_writable(longest));
    assert_ok(rt_replace_file(longest, write_text, "new"));
    assert_alone_and_holds(longest, "new");
}

static rt_status write_while_another_does(FILE *stream, const void *path)
{
    assert_that(fputs("outer", stream) >= 0 && fflush(stream) == 0);
    cr_assert_str_eq(contents(path), "old");
    assert_ok(rt_replace_file(path, write_text, "inner"));
    cr_assert_str_eq(contents(path), "inner");
    return RT_OK;
}

Test(file, readers_and_other_writers_never_meet_a_part_of_it)
{
    const char *path = old_file();
    assert_ok(rt_replace_file(path, write_while_another_does, path));
    assert_alone_and_holds(path, "outer");
}

static rt_status write_then_fail(FILE *stream, const void *text)
{
    fputs(text, stream);
    return RT_FAIL(RT_ERROR_DATA, "gave up");
}

Test(file, a_failed_writer_leaves_the_old_file_and_no_litter)
{
    const char *path = old_file();
    assert_fails(rt_replace_file(path, write_then_fail, "new"), RT_ERROR_DATA, "gave up");
    assert_fails(rt_replace_file(scratch_path("other"), write_then_fail, "new"), RT_ERROR_DATA,
                 "gave up");
    assert_alone_and_holds(path, "old");
}

/* A limit on file sizes stands in for a full disk. */
static rt_status replace_with_little_room(const char *path, size_t bytes)
{
    const char *text = memset(ARRAY(char, bytes + 1), 'x', bytes);
    struct rlimit usual;
    assert_that(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_that(setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, usual.rlim_max}) == 0);
    const rt_status status = rt_replace_file(path, write_text, text);
    assert_that(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    return status;
}

Test(file, a_full_disk_leaves_the_old_file_and_no_litter)
{
    const char *path = old_file();
    static const size_t within_and_past_a_buffer[] = {11, 1 << 20};
    for (size_t i = 0; i < RT_COUNT_OF(within_and_past_a_buffer); i++) {
        assert_fails(replace_with_little_room(path, within_and_past_a_buffer[i]), RT_ERROR_FILE,
                     "free some space");
        assert_alone_and_holds(path, "old");
    }
}

Test(file, a_pipe_is_written_directly)
{
    const char *path = scratch_path("pipe");
    assert_that(mkfifo(path, 0600) == 0);
    const int reader = open(path, O_RDONLY | O_NONBLOCK);
    assert_ok(rt_check_writable(path));
    assert_ok(rt_replace_file(path, write_text, "new"));
    char text[8] = "";
    assert_that(read(reader, text, sizeof text - 1) == 3 && strcmp(text, "new") == 0);
    assert_that(close(reader) == 0 && S_ISFIFO(mode_of(path)));
}

Test(file, a_hopeless_path_is_refused_in_advance_too)
{
    const char *path = old_file();
    assert_that(chmod(path, 0755) == 0 && chdir(scratch_path(".")) == 0);
    const char *too_long = memset(ARRAY(char, NAME_MAX + 2), 'm', NAME_MAX + 1);
    const char *hopeless[] = {"", ".", "absent/", "absent/model", "model/model", too_long};
    for (size_t i = 0; i < RT_COUNT_OF(hopeless); i++) {
        assert_fails(rt_check_writable(hopeless[i]), RT_ERROR_FILE, hopeless[i]);
        assert_fails(rt_replace_file(hopeless[i], write_text, "new"), RT_ERROR_FILE, hopeless[i]);
    }
    assert_alone_and_holds(path, "old");
}

/* Root may write anywhere. The check asks about the real user, so only that one is changed. */
static rt_status check_unprivileged(const char *path)
{
    enum { NOBODY = 65534 };
    const bool root = getuid() == 0;
    if (root && setreuid(NOBODY, 0) != 0)
        cr_skip_test("there is no user but root");
    const rt_status status = rt_check_writable(path);
    assert_that(!root || setreuid(0, 0) == 0);
    return status;
}

Test(file, the_check_follows_a_link_to_where_the_writing_would_go)
{
    const char *path = old_file(), *locked = scratch_path("locked");
    const char *kept = scratch_path("locked/kept");
    const char *inward = scratch_path("inward"), *outward = scratch_path("locked/outward");
    assert_that(chmod(scratch_path("."), 0777) == 0 && mkdir(locked, 0755) == 0);
    const int out = open(kept, O_WRONLY | O_CREAT, 0666), usual_out = dup(STDOUT_FILENO);
    assert_that(symlink(kept, inward) == 0 && symlink(path, outward) == 0);
    assert_that(chmod(locked, 0555) == 0);

    assert_ok(check_unprivileged(outward));
    assert_fails(check_unprivileged(inward), RT_ERROR_FILE, inward);
    assert_that(dup2(out, STDOUT_FILENO) >= 0); /* now the link is like /dev/stdout */
    assert_ok(check_unprivileged(inward));

    assert_that(dup2(usual_out, STDOUT_FILENO) >= 0 && close(usual_out) == 0 && close(out) == 0);
    assert_that(chmod(locked, 0755) == 0 && unlink(kept) == 0 && unlink(outward) == 0);
    assert_that(rmdir(locked) == 0);
}
