/* Files, pipes and gzip. */
#include "reading.h"

#include <unistd.h>
#include <zlib.h>

static rt_status read_path(const char *path)
{
    return read_paths(&path, 1, OPTIONS(.label = "y"));
}

/* Each call adds a gzip member. */
static const char *append_gzip(const char *text)
{
    const char *path = scratch_path("a.gz");
    gzFile file = gzopen(path, "ab");
    assert_that(file && gzputs(file, text) > 0 && gzclose(file) == Z_OK);
    return path;
}

Test(sources, gzip_gives_the_plain_table)
{
    const char *text = repeat("\uFEFFx,y\n", "%zu,1\n", 30000, "");
    assert_ok(read_text(repeat(text, "7,7\n", 1, ""), OPTIONS(.label = "y")));
    const char *plain = spell_table(last_table());
    append_gzip(text);
    assert_ok(read_path(append_gzip("7,7\n")));
    assert_text(spell_table(last_table()), plain);
}

Test(sources, truncated_gzip_is_refused)
{
    const char *path = append_gzip(repeat("x,y\n", "%zu,1\n", 1000, ""));
    assert_that(truncate(path, 1000) == 0);
    assert_fails(read_path(path), RT_ERROR_DATA, "a.gz: the gzip data is truncated");
}

Test(sources, a_dash_is_standard_input)
{
    int ends[2];
    assert_that(pipe(ends) == 0 && write(ends[1], "x,y\n1,2\n", 8) == 8 && close(ends[1]) == 0);
    assert_that(dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    assert_ok(read_path("-"));
    assert_text(spell_table(last_table()), "x=1 -> y=2");
    assert_fails(read_path("-"), RT_ERROR_DATA, "standard input is empty");
}

Test(sources, what_holds_no_table_is_refused)
{
    assert_fails(read_path(scratch_path("absent")), RT_ERROR_FILE, "absent: No such file");
    assert_fails(read_path(scratch_path("")), RT_ERROR_FILE, "Is a directory");
    assert_fails(read_path(scratch_file("a", "\xFF\xFEx\0,\0y\0", 8)), RT_ERROR_DATA,
                 "save it as UTF-8 CSV");
    assert_fails(read_paths(NULL, 0, NULL), RT_ERROR_ARGUMENT, "no data file");
    assert_refused("", "a is empty", .label = "y");
    assert_refused("\uFEFF\r\n \r\n", "a is empty", .label = "y");
    assert_refused("x,y\n", "a has no data rows", .label = "y");
    assert_refused("x,y\n,\n", "a has no data rows", .label = "1");
    assert_refused("# nothing yet\n", "a has no data rows", .label = "y");
    assert_that(!last_table());
}
