#include "table/read/libsvm/syntax.h"

#include "table/number.h"

#include <math.h>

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
    return RT_FAIL(RT_ERROR_DATA, "%s, line %zu: %s %s", r->file->source.path, r->number,
                   rt_quote_text(word).text, fault);
}

static rt_status parse_value(double *value, const rt_missing *missing, const rt_libsvm_line *r,
                             rt_libsvm_pair p, const char *fault)
{
    const rt_form form = rt_read_cell(value, missing, p.value);
    if (form == RT_FORM_OVERFLOW)
        return rt_libsvm_refuse(r, p.word,
                                "is beyond the range of float64; write inf for infinity");
    if (form > RT_FORM_POINT_OR_THOUSANDS || !p.value.length)
        return rt_libsvm_refuse(r, p.word, fault);
    return RT_OK;
}

rt_status rt_libsvm_value(double *value, const rt_missing *missing, const rt_libsvm_line *r,
                          rt_libsvm_pair p)
{
    const bool starts_with_digit = p.value.length && rt_is_digit(p.value.at[0]);
    if (!starts_with_digit && rt_compare_loosely(p.value, rt_text_of("nan")) == 0)
        return *value = NAN, RT_OK; /* whatever is listed as missing */
    return parse_value(value, missing, r, p, "has no number after its colon");
}

rt_status rt_libsvm_label(double *label, const rt_reader *reader, const rt_libsvm_line *r)
{
    if (reader->options.features_only)
        return RT_OK;
    return parse_value(label, &reader->missing_target, r, (rt_libsvm_pair){0, r->label, r->label},
                       "is not a label; a LibSVM line starts with one number");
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
            r->file->source.path, r->number, rt_quote_text(word).text, RT_MAX_COLUMNS - 1);
    return RT_OK;
}

rt_status rt_libsvm_find(rt_libsvm_pair *found, const rt_libsvm_line *r, size_t index)
{
    for (rt_text rest = r->pairs, word; (word = rt_take_word(&rest)).length;) {
        RT_TRY(rt_libsvm_split(found, r, word));
        if (found->index == index)
            return RT_OK;
    }
    *found = (rt_libsvm_pair){0};
    return RT_OK;
}
