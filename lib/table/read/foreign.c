/* Formats that people bring and that no reader takes. */
#include "table/read/source.h"

#include "runtime/loops.h"

#define SAVE "save it as CSV"
#define IN_PYTHON(call) SAVE ", or read it in Python with " call
#define UNPACK(command) "unpack it first, or pipe it from " command

/* By the bytes that each has near its start. */
static const struct {
    size_t offset;
    const char *magic, *name, *remedy;
} formats[] = {
    {0, "PAR1\x15", "Parquet", SAVE ", or give its path to reprotree.Table in Python"},
    {0, "ARROW1", "Arrow or Feather", IN_PYTHON("pandas.read_feather")},
    {0, "\x89HDF", "HDF5", IN_PYTHON("pandas.read_hdf")},
    {0, "SQLite format 3", "an SQLite database", IN_PYTHON("pandas.read_sql")},
    {0, "\xD0\xCF\x11\xE0", "an Excel workbook (.xls)", IN_PYTHON("pandas.read_excel")},
    {0, "PK\x03\x04", "a ZIP archive, as .xlsx, .ods and .npz files are",
     "save a workbook as CSV, and unzip anything else"},
    {4, "1AY&SY", "compressed by bzip2", UNPACK("bzcat")},
    {0, "\3757zXZ", "compressed by xz", UNPACK("xzcat")},
    {0, "\x28\xB5\x2F\xFD", "compressed by zstd", UNPACK("zstdcat")},
};

static bool is_arff(rt_text rest)
{
    rt_text word = rt_text_of("");
    rt_take_prefix(&rest, RT_BOM);
    while (rest.length && (!word.length || word.at[0] == '%')) {
        rt_text line = rt_take_line(&rest);
        word = rt_take_word(&line);
    }
    return rt_text_is(word, "@relation");
}

rt_status rt_refuse_foreign_format(rt_text head, const char *path)
{
    for (size_t i = 0; i < RT_COUNT_OF(formats); i++)
        if (head.length > formats[i].offset &&
            rt_starts_with(rt_text_between(head.at + formats[i].offset, rt_text_end(head)),
                           formats[i].magic))
            return RT_FAIL(RT_ERROR_DATA, "%s is %s; %s", path, formats[i].name, formats[i].remedy);
    if (is_arff(head))
        return RT_FAIL(RT_ERROR_DATA, "%s is ARFF; " IN_PYTHON("scipy.io.arff.loadarff"), path);
    return RT_OK;
}
