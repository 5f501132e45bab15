#include "table/read/libsvm/syntax.h"

#include "table/text/number.h"

static rt_text take_line_without_comment(rt_text *rest)
{
    const rt_text line = rt_take_line(rest);
    const char *comment = memchr(line.at, '#', line.length);
    return comment ? rt_text_between(line.at, comment) : line;
}

/* ---- Recognising it ---- */

/* Lenient, so that a faulty pair is reported as one. But 12:30:05 and 12:30,5 are not pairs. */
static bool looks_like_pair(rt_text word)
{
    rt_take_prefix(&word, "-");
    if (!(rt_take_prefix(&word, "qid") || rt_take_digits(&word).length) ||
        !rt_take_prefix(&word, ":"))
        return false;
    for (size_t i = 0; i < word.length; i++)
        if (strchr(":,;|", word.at[i]))
            return false;
    return true;
}

rt_answer rt_is_libsvm(rt_text content)
{
    while (content.length) {
        rt_text line = take_line_without_comment(&content);
        const rt_text first = rt_take_word(&line);
        size_t pairs = looks_like_pair(first), others = 0;
        double label;
        const bool starts_well = pairs || rt_parse_number(&label, first.at, first.length, '.');
        for (rt_text word; (word = rt_take_word(&line)).length;)
            ++*(looks_like_pair(word) ? &pairs : &others);
        if (pairs || others || (first.length && !starts_well))
            return (starts_well ? pairs >= others : pairs > 1 && !others) ? RT_YES : RT_NO;
    }
    return RT_MAYBE;
}

/* ---- Lines and pairs ---- */

bool rt_libsvm_take_line(rt_libsvm_line *r, rt_text *rest, bool may_lack_label)
{
    while (rest->length) {
        const rt_text whole = r->pairs = take_line_without_comment(rest);
        r->number++;
        r->label = rt_take_word(&r->pairs);
        if (may_lack_label && memchr(r->label.at, ':', r->label.length))
            r->pairs = whole;
        if (r->label.length)
            return true;
    }
    return false;
}

rt_status rt_libsvm_refuse(const rt_libsvm_line *r, rt_text word, const char *fault)
{
    return RT_FAIL(RT_ERROR_DATA, "%s, line %zu: %s %s", r->file->path, r->number,
                   rt_quote_text(word).text, fault);
}

rt_status rt_libsvm_value(rt_cell *cell, const rt_binding *binding, const rt_libsvm_line *r,
                          rt_libsvm_pair p)
{
    *cell = p.value.length ? rt_read_numeral(p.value) : (rt_cell){0};
    if (!cell->traits && p.value.length)
        *cell = rt_bind_cell(binding, RT_NO_COLUMN, p.value, RT_AS_WRITTEN);
    if (cell->traits & RT_OVERFLOWS)
        return rt_libsvm_refuse(r, p.word,
                                "is beyond the range of float64; write inf for infinity");
    if (cell->traits & (RT_NUMERALS | RT_BLANKS) && !(cell->traits & RT_COMMAS))
        return RT_OK;
    return rt_libsvm_refuse(r, p.word,
                            p.word.at == r->label.at && p.value.at == p.word.at
                                ? "is not a label; a LibSVM line starts with one number"
                                : "has no number after its colon");
}

rt_status rt_libsvm_split(rt_libsvm_pair *p, const rt_libsvm_line *r, rt_text word)
{
    *p = (rt_libsvm_pair){RT_QID_INDEX, word, word};
    if (word.at[0] == 'q' && rt_take_prefix(&p->value, RT_QID ":"))
        return RT_OK;
    if (!rt_parse_index(&p->index, rt_take_digits(&p->value)) || !rt_take_prefix(&p->value, ":"))
        return rt_libsvm_refuse(r, word,
                                rt_phrase_of("is not INDEX:VALUE with an index of 0 or more; if "
                                             "the file is not LibSVM, give {delimiter}")
                                    .text);
    if (p->index >= RT_MAX_COLUMNS)
        return RT_FAIL(
            RT_ERROR_DATA,
            "%s, line %zu: the index of %s is past the limit of %d; renumber the columns",
            r->file->path, r->number, rt_quote_text(word).text, RT_MAX_COLUMNS - 1);
    return RT_OK;
}
