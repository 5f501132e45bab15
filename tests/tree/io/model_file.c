#include "training.h"
#include "tree/io/model_json.h"

#include <stdio.h>

enum { MOST_BYTES = 1 << 16 };

static size_t read_whole(char *text, const char *path)
{
    FILE *stream = fopen(path, "rb");
    cr_assert(stream);
    const size_t length = fread(text, 1, MOST_BYTES, stream);
    fclose(stream);
    cr_assert_lt(length, MOST_BYTES);
    return length;
}

static const rt_table *small_table(void)
{
    return synthetic((rt_synthesis){
        .objective = "multiclass", .classes = 3, .rows = 300, .features = 5, .mixed = true});
}

static const char *saved_small_model(print *fingerprint)
{
    const char *path = scratch_path("small.json");
    const rt_model *model =
        trained(random_context(), small_table(), settings_of("rounds=2 max-depth=3"));
    *fingerprint = print_of(model);
    assert_ok(rt_model_save(model, path));
    return path;
}

Test(model_file, keeps_its_bytes_through_loading_and_saving)
{
    print fingerprint;
    const char *path = saved_small_model(&fingerprint), *again = scratch_path("again.json");
    rt_model *model = NULL;
    assert_ok(rt_model_load(&model, path));
    assert_ok(rt_model_save(model, again));
    rt_model_free(model);
    char *first = ARRAY(char, MOST_BYTES), *second = ARRAY(char, MOST_BYTES);
    cr_assert_eq(read_whole(first, path), read_whole(second, again));
    cr_assert_str_eq(first, second);
}

Test(model_file, has_the_same_bytes_in_memory)
{
    print fingerprint;
    char *text = ARRAY(char, MOST_BYTES), *written = ARRAY(char, MOST_BYTES);
    const size_t length = read_whole(text, saved_small_model(&fingerprint));
    rt_model *model = NULL;
    cr_assert_eq(rt_model_parse(&model, text, length / 2), RT_ERROR_DATA);
    assert_ok(rt_model_parse(&model, text, length));
    FILE *stream = fmemopen(written, MOST_BYTES, "w");
    assert_ok(rt_model_write(stream, model));
    fclose(stream);
    cr_assert_str_eq(written, text);
    cr_assert_eq(rt_model_find_class(model, rt_model_class(model, 2)), 2);
    cr_assert_eq(rt_model_find_class(model, "none"), -1);
    cr_assert_null(rt_model_class(model, 3));
    rt_model_free(model);
}

Test(model_file, leaves_the_errors_of_a_stream_to_its_owner)
{
    const rt_model *model = trained(random_context(), small_table(), settings_of("rounds=2"));
    char room[100];
    FILE *stream = fmemopen(room, sizeof room, "w");
    cr_assert_eq(setvbuf(stream, NULL, _IONBF, 0), 0);
    assert_ok(rt_model_write(stream, model));
    assert_that(ferror(stream));
    fclose(stream);
}

Test(model_file, remembers_the_group_and_the_base_margins)
{
    static const char text[] = "a,x,q,y,b,c\n1,2,u,p,0,0\n1,3,v,q,0,0\n1,4,v,r,0,0\n";
    const char *path = scratch_file("sides.csv", text, sizeof text - 1);
    const rt_read_options options = {
        .size = sizeof options, .label = "y", .group = "q", .base_margin = "c,a,b"};
    rt_table *table = NULL;
    assert_ok(rt_table_read(&table, random_context(), &path, 1, &options));
    const rt_schema *schema =
        &reloaded(trained(random_context(), table, settings_of("objective=multiclass rounds=1")))
             ->schema;
    rt_table_free(table);
    cr_assert_str_eq(schema->group.name, "q");
    assert_that(schema->base_margin_count == 3 && schema->layout.side_count == 6);
    cr_assert_str_eq(schema->base_margins[1].name, "a");
    const size_t positions[] = {3, RT_NO_POSITION, 2, 5, 0, 4};
    assert_that(!memcmp(schema->layout.sides, positions, sizeof positions));
}

Test(model_file, is_refused_wherever_it_is_cut_short)
{
    print fingerprint;
    char *text = ARRAY(char, MOST_BYTES);
    const size_t length = read_whole(text, saved_small_model(&fingerprint));
    for (size_t kept = 0; kept < length - 1; kept += 1 + random_below(20)) {
        rt_model *model = NULL;
        assert_fails(rt_model_load(&model, scratch_file("cut.json", text, kept)), RT_ERROR_DATA,
                     "cut short");
    }
}

/* A change to white space or to a number's 17th digit may leave every value as it was. */
Test(model_file, is_refused_or_unchanged_after_an_edit_of_one_byte)
{
    print fingerprint;
    char *text = ARRAY(char, MOST_BYTES);
    const char *path = saved_small_model(&fingerprint);
    const size_t length = read_whole(text, path);
    json_auto_t *original = json_load_file(path, JSON_DECODE_INT_AS_REAL, NULL);
    for (size_t trial = 0; trial < trials(500); trial++) {
        const size_t at = random_below(length);
        const char was = text[at];
        text[at] = "0123456789-.,e a\"["[random_below(18)];
        const char *edited = scratch_file("edited.json", text, length);
        json_auto_t *document = json_load_file(edited, JSON_DECODE_INT_AS_REAL, NULL);
        rt_model *model = NULL;
        const rt_status status = rt_model_load(&model, edited);
        assert_that(status == RT_ERROR_DATA || (status == RT_OK && json_equal(document, original)));
        rt_model_free(model);
        text[at] = was;
    }
}

/* Replaces one value, anywhere below `json`. */
static void forge(json_t *json)
{
    const bool is_array = json_is_array(json);
    size_t place = random_below(is_array ? json_array_size(json) : json_object_size(json));
    void *member = json_object_iter(json);
    for (size_t i = 0; !is_array && i < place; i++)
        member = json_object_iter_next(json, member);
    json_t *child = is_array ? json_array_get(json, place) : json_object_iter_value(member);
    if (json_array_size(child) + json_object_size(child) > 0 && random_below(10) > 0) {
        forge(child);
        return;
    }
    const char *forgeries[] = {"-1",   "0",  "1",  "3",     "70000",   "4294967296",
                               "null", "[]", "{}", "[1e9]", "\"inf\"", "[70000]"};
    json_t *forgery = json_loads(forgeries[random_below(12)], JSON_DECODE_ANY, NULL);
    cr_assert_eq(is_array ? json_array_set_new(json, place, forgery)
                          : json_object_iter_set_new(json, member, forgery),
                 0);
}

Test(model_file, keeps_its_fingerprint_or_is_refused_even_with_a_new_checksum)
{
    print fingerprint;
    const char *path = saved_small_model(&fingerprint), *forged = scratch_path("forged.json");
    for (size_t trial = 0; trial < trials(500); trial++) {
        json_auto_t *document = json_load_file(path, 0, NULL);
        forge(document);
        char checksum[RT_FINGERPRINT_BYTES];
        rt_json_checksum(checksum, document, NULL);
        json_object_set_new(document, "checksum", json_string(checksum));
        cr_assert_eq(json_dump_file(document, forged, JSON_REAL_PRECISION(17)), 0);

        rt_model *model = NULL;
        const rt_status status = rt_model_load(&model, forged);
        if (status == RT_OK)
            assert_same_print(print_of(model), fingerprint);
        else
            assert_that(status == RT_ERROR_DATA);
        rt_model_free(model);
    }
}

Test(model_file, needs_every_member)
{
    print fingerprint;
    const char *path = saved_small_model(&fingerprint), *name = NULL;
    json_auto_t *whole = json_load_file(path, 0, NULL);
    const json_t *value = NULL;
    json_object_foreach(whole, name, value)
    {
        json_auto_t *document = json_copy(whole);
        json_object_del(document, name);
        char checksum[RT_FINGERPRINT_BYTES];
        rt_json_checksum(checksum, document, NULL);
        json_object_set_new(document, "checksum", json_string(checksum));
        rt_model *model = NULL;
        const rt_status status = rt_model_from_json(&model, document, path);
        cr_assert(status == RT_ERROR_DATA || !strcmp(name, "checksum"), "without %s", name);
        rt_model_free(model);
    }
}
