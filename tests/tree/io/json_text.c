/* The bytes of our JSON, which no version of jansson may change. */
#include "tree/io/json_text.h"

#include "support/support.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Takes over `json`. The caller frees the text. */
static char *text_of(json_t *json, int layout, int digits)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&text, &bytes);
    cr_assert(stream && json);
    rt_json_write_rounded(stream, json, layout, digits);
    cr_assert_eq(fclose(stream), 0);
    json_decref(json);
    return text;
}

static void expect_text(json_t *json, int layout, int digits, const char *expected)
{
    char *text = text_of(json, layout, digits);
    cr_expect_str_eq(text, expected);
    free(text);
}

Test(json_text, reals_have_one_spelling)
{
    expect_text(json_pack("[ffffffff]", 1e16, 12345678901234568.0, 1e17, -0.0, 0.1, 0x1p-20,
                          0x1p-1074, -DBL_MAX),
                RT_JSON_COMPACT, DBL_DECIMAL_DIG,
                "[10000000000000000.0,12345678901234568.0,1e17,-0.0,0.10000000000000001,"
                "9.5367431640625e-7,4.9406564584124654e-324,-1.7976931348623157e308]");
    expect_text(json_pack("[fff]", 1e8, 1e9, (double)0.1f), RT_JSON_COMPACT, FLT_DECIMAL_DIG,
                "[100000000.0,1e9,0.100000001]");
}

Test(json_text, reals_read_back_exactly)
{
    for (int exponent = -1074; exponent <= 1020; exponent++) {
        const double value = ldexp(random_normal(), exponent);
        char *text = text_of(json_real(value), RT_JSON_COMPACT, DBL_DECIMAL_DIG);
        json_auto_t *read = json_loads(text, JSON_DECODE_ANY, NULL);
        cr_assert(json_is_real(read) && json_real_value(read) == value, "%a as %s", value, text);
        free(text);
    }
}

Test(json_text, texts_are_escaped)
{
    static const char text[] = "\"\\/\b\f\n\r\t\x1b\0 \u00e9";
    expect_text(json_stringn(text, sizeof text - 1), RT_JSON_COMPACT, 1,
                "\"\\\"\\\\/\\b\\f\\n\\r\\t\\u001B\\u0000 \u00e9\"");
}

static json_t *nested(void)
{
    return json_pack("{s[ibbn] s{} s[]}", "z", -1, 1, 0, "a", "\n");
}

Test(json_text, each_layout_keeps_the_order_of_members)
{
    expect_text(nested(), RT_JSON_COMPACT, 1, "{\"z\":[-1,true,false,null],\"a\":{},\"\\n\":[]}");
    expect_text(nested(), RT_JSON_SPACED, 1,
                "{\"z\": [-1, true, false, null], \"a\": {}, \"\\n\": []}");
    expect_text(nested(), 2, 1,
                "{\n  \"z\": [\n    -1,\n    true,\n    false,\n    null\n  ],\n  \"a\": {},\n"
                "  \"\\n\": []\n}");
}
