#include "runtime/messages/error.h"

#include "support/support.h"

#include <pthread.h>
#include <string.h>

Test(error, a_message_may_quote_the_previous_one)
{
    rt_set_error("line %d", 7);
    assert_fails(RT_FAIL(RT_ERROR_DATA, "a.csv, %s: ragged", rt_error_message()), RT_ERROR_DATA,
                 "a.csv, line 7: ragged");
}

Test(error, a_long_message_is_cut_short)
{
    char *text = memset(ARRAY(char, 3 * RT_MESSAGE_BYTES), 'x', 2 * RT_MESSAGE_BYTES);
    rt_set_error("%s", text);
    assert_that(strlen(rt_error_message()) == RT_MESSAGE_BYTES - 1);
}

static void *fail_elsewhere(void *started_empty)
{
    *(bool *)started_empty = !*rt_error_message();
    rt_set_error("theirs");
    return NULL;
}

Test(error, each_thread_has_its_own_message)
{
    pthread_t thread;
    bool started_empty = false;
    rt_set_error("ours");
    assert_that(pthread_create(&thread, NULL, fail_elsewhere, &started_empty) == 0);
    assert_that(pthread_join(thread, NULL) == 0 && started_empty);
    cr_assert_str_eq(rt_error_message(), "ours");
}

typedef struct options {
    size_t size;
    int64_t old_member, new_member;
} options;

Test(sized_structs, members_that_the_caller_lacks_are_zero)
{
    options ours = {1, 2, 3};
    const options older = {offsetof(options, new_member), 4, 5}, current = {sizeof current, 6, 7};
    assert_ok(rt_copy_sized(&ours, sizeof ours, &current, "options"));
    assert_that(ours.size == sizeof ours && ours.old_member == 6 && ours.new_member == 7);
    assert_ok(rt_copy_sized(&ours, sizeof ours, &older, "options"));
    assert_that(ours.size == sizeof ours && ours.old_member == 4 && ours.new_member == 0);
    assert_ok(rt_copy_sized(&ours, sizeof ours, NULL, "options"));
    assert_that(ours.size == sizeof ours && ours.old_member == 0 && ours.new_member == 0);
}

Test(sized_structs, a_size_left_unset_or_from_a_newer_library_is_refused)
{
    options ours;
    assert_fails(rt_copy_sized(&ours, sizeof ours, &(options){0}, "options"), RT_ERROR_ARGUMENT,
                 "sizeof(options)");
    assert_fails(rt_copy_sized(&ours, sizeof ours, &(options){.size = sizeof ours + 8}, "options"),
                 RT_ERROR_ARGUMENT, "options.size");
}

Test(sized_structs, the_size_of_a_pointer_is_refused_and_not_taken_for_all_defaults)
{
    options ours;
    assert_fails(rt_copy_sized(&ours, sizeof ours, &(options){sizeof(void *), 4, 5}, "options"),
                 RT_ERROR_ARGUMENT, "sizeof(options)");
}

Test(error, names_options_only_where_the_format_marks_them)
{
    rt_set_error("%s: give {as_is} or {header=%s}, not {} or {Label}", "{label}", "yes");
    cr_assert_str_eq(rt_error_message(),
                     "{label}: give `as_is` or `header=\"yes\"`, not {} or {Label}");
}
