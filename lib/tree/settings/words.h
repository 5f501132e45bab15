/* Reading the lists of users' names that some settings hold. */
#ifndef RT_TREE_SETTINGS_WORDS_H
#define RT_TREE_SETTINGS_WORDS_H

#include <reprotree/tree.h>

typedef struct rt_word_reader {
    const char *setting, *example;
    const char *at;
    char *word; /* the latest; as long as the whole text */
} rt_word_reader;

/* If it is next, after any spaces. The end of the text is the mark 0. */
bool rt_take_mark(rt_word_reader *reader, char mark);

/* Text in quotes, or else up to one of `ends` and without spaces around it. */
bool rt_take_name(rt_word_reader *reader, const char *ends);

/* The error for what comes next. */
RT_CHECKED rt_status rt_malformed(const rt_word_reader *reader);

#endif
