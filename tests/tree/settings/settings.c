#include "training.h"

static void check_reads_as(const rt_settings *settings, const char *name, const char *expected)
{
    char value[RT_SETTING_TEXT_BYTES];
    cr_assert_str_eq(rt_settings_get(value, settings, name), expected);
}

Test(settings, start_at_their_declared_defaults_under_every_name)
{
    const rt_settings *settings = settings_of(" ");
    const rt_setting_info *info = NULL;
    for (size_t i = 0; (info = rt_setting_at(i)); i++) {
        check_reads_as(settings, info->name, info->default_value);
        for (const char *const *alias = info->aliases; *alias; alias++)
            check_reads_as(settings, *alias, info->default_value);
    }
}

Test(settings, take_the_spellings_of_xgboost)
{
    const rt_settings *settings =
        settings_of("objective=binary:logistic eta=.3 n_estimators=7 "
                    "eval_metric=Error,logloss seed=18446744073709551615");
    check_reads_as(settings, "objective", "binary");
    check_reads_as(settings, "learning-rate", "0.3");
    check_reads_as(settings, "rounds", "7");
    check_reads_as(settings, "metric", "logloss,error");
    check_reads_as(settings, "seed", "18446744073709551615");
}

Test(settings, refuse_a_bad_value_and_keep_the_old_one)
{
    const char *const bad[][2] = {
        {"rounds", "-1"},         {"rounds", "1.5"},        {"rounds", ""},
        {"quantile-alpha", "1"},  {"max-depth", "129"},     {"max-bin", "65536"},
        {"subsample", "0"},       {"subsample", "1.01"},    {"subsample", "0,5"},
        {"gamma", "nan"},         {"learning-rate", "inf"}, {"reg-lambda", "-1"},
        {"objective", "rank"},    {"metric", "rmse,"},      {"seed", "18446744073709551616"},
        {"relax", "sums,sums32"}, {"numerics", "3"},        {"grid-bits", "63"}};
    rt_settings *settings = settings_of(" ");
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        char buffer[RT_SETTING_TEXT_BYTES];
        const char *before = rt_settings_get(buffer, settings, bad[i][0]);
        assert_fails(rt_settings_set(settings, bad[i][0], bad[i][1]), RT_ERROR_ARGUMENT, bad[i][0]);
        check_reads_as(settings, bad[i][0], before);
    }
    assert_fails(rt_settings_set(settings, "depth", "3"), RT_ERROR_ARGUMENT,
                 "no setting \"depth\"");
}

Test(settings, numerics_1_is_defaults_that_yield_to_what_was_given)
{
    check_reads_as(settings_of("numerics=1"), "many-levels", "0");
    check_reads_as(settings_of("numerics=1 numerics=2"), "many-levels", "9");
    check_reads_as(settings_of("many-levels=5 numerics=1"), "many-levels", "5");
    check_reads_as(settings_of("numerics=1 many-levels=5"), "many-levels", "5");
}
