/* Checkpoints have the bytes of a plain save. */
#include "training.h"

#include <stdlib.h>
#include <string.h>

static void assert_holds(const char *path, const rt_model *model)
{
    char *expected = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&expected, &bytes);
    assert_ok(rt_model_write(stream, model));
    fclose(stream);
    char *found = ARRAY(char, bytes + 1);
    assert_that((stream = fopen(path, "rb")));
    assert_that(fread(found, 1, bytes + 1, stream) == bytes && !memcmp(found, expected, bytes));
    fclose(stream);
    free(expected);
}

Test(saver, writes_the_rounds_that_were_done_when_it_was_started)
{
    for_each_trial(8) {
        const problem p = random_problem();
        const rt_context *context = random_context();
        const char *path = scratch_path("model.json");
        rt_model *model = NULL, *started = NULL;
        rt_trainer *trainer = NULL;
        rt_saver *saver = NULL;
        assert_ok(rt_model_create(&model, context, p.table, p.settings));
        assert_ok(rt_trainer_create(&trainer, context, model, p.table));
        assert_ok(rt_saver_create(&saver, model, path));
        while (!rt_model_finished(model)) {
            assert_ok(rt_saver_save(saver));
            assert_holds(path, model);
            rt_model_free(started);
            assert_ok(rt_trainer_step(trainer));
            assert_ok(rt_model_snapshot(&started, model));
            assert_ok(rt_saver_start(saver));
            if (!rt_model_finished(model))
                assert_ok(rt_trainer_step(trainer));
        }
        rt_saver_free(saver);
        assert_holds(path, started);
        rt_model_free(started);
        rt_trainer_free(trainer);
        rt_model_free(model);
    }
}

Test(saver, reports_a_failure_at_its_next_call)
{
    const problem p = random_problem();
    rt_saver *saver = NULL;
    assert_ok(rt_saver_create(&saver, trained(random_context(), p.table, p.settings),
                              scratch_path("no-folder/model.json")));
    assert_ok(rt_saver_start(saver));
    assert_fails(rt_saver_start(saver), RT_ERROR_FILE, "no-folder");
    rt_saver_free(saver);
}
