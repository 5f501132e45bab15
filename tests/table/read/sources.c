/* Files, pipes, gzip and encodings. */
#include "reading.h"

#include <sys/stat.h>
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

static void append_bytes(const char *path, const char *bytes, size_t count)
{
    FILE *file = fopen(path, "ab");
    assert_that(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
}

Test(sources, zeros_may_pad_gzip_members)
{
    append_bytes(append_gzip("x,y\n1,2\n"), "\0\0\0", 3);
    const char *path = append_gzip("3,4\n");
    append_bytes(path, "\0", 1);
    assert_ok(read_path(path));
    assert_text(spell_table(last_table()), "x=1,3 -> y=2,4");
}

Test(sources, nothing_after_a_gzip_member_is_lost)
{
    struct stat first, both;
    const char *path = append_gzip(repeat("x,y\n", "%zu,1\n", 30000, ""));
    assert_that(stat(path, &first) == 0 && stat(append_gzip("3,4\n"), &both) == 0);
    for (off_t length = both.st_size - 1; length > first.st_size; length--) {
        assert_that(truncate(path, length) == 0);
        assert_fails(read_path(path), RT_ERROR_DATA, "gzip data");
    }
    assert_that(truncate(path, first.st_size) == 0);
    append_bytes(path, "3,4\n", 4);
    assert_fails(read_path(path), RT_ERROR_DATA, "a.gz has 4 bytes after its gzip data");
}

Test(sources, text_has_the_encoding_that_is_given)
{
    static const char western[] = "m\xB2,y\n\x80,1\n";
    assert_reads(western, "m\u00B2~\u20AC -> y=1", .label = "y", .encoding = "windows-1252");
    assert_refused(western, "is not UTF-8; name the file's encoding", .label = "y");
    assert_refused("x,y\r\n1,2\r\n\x81,3\r\n", "a, line 3 is not cp1252 text", .label = "y",
                   .encoding = "cp1252");
    assert_misused(western, "`iconv -l`", .label = "y", .encoding = "western");
    assert_reads("\uFEFFx,y\n1,2\n", "x=1 -> y=2", .label = "y", .encoding = "latin1");
    assert_reads("y,x\n1,a", "x~a -> y=1", .label = "y", .encoding = "cp1258");
}

Test(sources, other_formats_are_named)
{
    assert_refused("PAR1\x15\x04", "a is Parquet; save it as CSV", .label = "y");
    assert_refused("PK\x03\x04\x14", ".xlsx", .label = "y");
    assert_refused("% Iris\n\n@RELATION iris\n@DATA\n1,2\n", "a is ARFF", .label = "y");
    assert_fails(read_path(append_gzip("@relation a\n")), RT_ERROR_DATA, "a.gz is ARFF");
    assert_reads("PAR1,y\n1,2\n", "PAR1=1 -> y=2", .label = "y");
}

Test(sources, an_endless_stream_that_is_not_text_is_refused)
{
    assert_fails(read_path("/dev/zero"), RT_ERROR_DATA, "line 1: a NUL byte");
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
                 "`encoding=\"utf-16\"`");
    assert_fails(read_paths(NULL, 0, NULL), RT_ERROR_ARGUMENT, "no data file");
    assert_refused("", "a is empty", .label = "y");
    assert_refused("\uFEFF\r\n \r\n", "a is empty", .label = "y");
    assert_refused("x,y\n", "a has no data rows", .label = "y");
    assert_refused("x,y\n,\n", "a has no data rows", .label = "1");
    assert_refused("# nothing yet\n", "a has no data rows", .label = "y");
    assert_that(!last_table());
}
